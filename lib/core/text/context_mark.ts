/** Claude Code asks for a model's long context with `[1m]` after its name. The mark is no part of the name. */
export function dropContextMark(name: string): string {
  return name.replace(/\[1m\]$/, "");
}
