import type { Block } from "./messages.ts";

const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

export function isThinking({ type }: Block): boolean {
  return type === "thinking" || type === "redacted_thinking";
}

/** Tells one prefix from another. A collision costs only a refused request, which is recovered from. */
export function fingerprintPrefix(value: unknown): string {
  const json = JSON.stringify(value);
  let hash = FNV_OFFSET;
  for (let i = 0; i < json.length; i++) hash = Math.imul(hash ^ json.charCodeAt(i), FNV_PRIME);
  return (hash >>> 0).toString(16);
}
