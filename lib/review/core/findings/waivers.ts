import { closest } from "../../../core/text/spelling.ts";
import type { ReviewFinding, Waiver } from "./findings.ts";

/** Where a project keeps its waivers, from its root. */
export const WAIVER_FILE = ".claude/review-waivers.yaml";

/** Whether its last day, in UTC, was over at `time`, which is in milliseconds since 1970. */
export function isExpired({ expires }: Waiver, time: number): boolean {
  return expires !== undefined && expires < new Date(time).toISOString().slice(0, "YYYY-MM-DD".length);
}

export function expiryWarning({ id, by, expires }: Waiver): string {
  return `the waiver of ${id} by ${by} expired on ${expires}, and is ignored`;
}

/** An id of which fewer characters were copied could be the start of any. */
const MIN_ID_START_CHARS = 6;

/**
 * A warning for each waiver whose id is mistyped or cut short from that of an `open` finding. Other ids that match nothing
 * are usual, since one file holds the waivers of all changes.
 */
export function typoWarnings(waivers: readonly Waiver[], open: readonly ReviewFinding[]): string[] {
  const ids = open.flatMap(({ id }) => id ?? []);
  return waivers.flatMap(({ id, by }) => {
    const meant = closest(id, ids) ?? ids.find((whole) => id.length >= MIN_ID_START_CHARS && whole.startsWith(id));
    return meant ? `the waiver of ${id} by ${by} matches no finding; did you mean ${meant}?` : [];
  });
}
