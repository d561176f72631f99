export const MODES = ["default", "dontAsk", "acceptEdits", "plan", "bypassPermissions"] as const;
export type Mode = typeof MODES[number];

/** A mode by its name in any case. `manual` is another name of `default`. */
export function parseMode(name: string): Mode | undefined {
  const wanted = name.toLowerCase() === "manual" ? "default" : name.toLowerCase();
  return MODES.find((mode) => mode.toLowerCase() === wanted);
}

/** A child's mode. It is never `bypassPermissions` unless its parent's is. */
export function childMode(parent: Mode, wanted: Mode | undefined): Mode {
  if (parent === "acceptEdits" || parent === "bypassPermissions") return parent;
  return wanted === undefined || wanted === "bypassPermissions" ? parent : wanted;
}
