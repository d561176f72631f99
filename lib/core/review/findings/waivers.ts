import type { Waiver } from "./findings.ts";

/** Where a project keeps its waivers, from its root. */
export const WAIVER_FILE = ".claude/review-waivers.yaml";

/** Whether its last day, in UTC, was over at `time`, which is in milliseconds since 1970. */
export function isExpired({ expires }: Waiver, time: number): boolean {
  return expires !== undefined && expires < new Date(time).toISOString().slice(0, "YYYY-MM-DD".length);
}

export function expiryWarning({ id, by, expires }: Waiver): string {
  return `the waiver of ${id} by ${by} expired on ${expires}, and is ignored`;
}
