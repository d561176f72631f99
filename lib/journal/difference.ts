import { isFields, quote } from "../core/data.ts";
import { isContainer } from "./format.ts";

/** A replay did something other than its recording. The command line exits 7. */
export class Divergence extends Error {
  override name = "Divergence";
}

export interface Difference {
  field: string;
  recorded: string;
  now: string;
}

/** How much of a value is shown, and how much of that comes before the first character that differs. */
const SHOWN_CHARS = 240;
const LEADING_CHARS = 60;

/** `place` is `PATH:LINE`, and `key` is an effect's key or an agent's id. */
export function divergence(place: string, key: string, type: string | undefined, difference: Difference): Divergence {
  const [id, turn] = key.split(":");
  const who = `agent ${type ?? "of unknown type"} (${id})${turn ? `, turn ${turn}` : ""}`;
  const { field, recorded, now } = difference;
  return new Divergence(
    `${place}: the replay diverged in ${who}, at ${field}\n  recorded: ${recorded}\n  now:      ${now}`,
  );
}

/** The first place at which two JSON values differ. Key order and undefined values do not count. */
export function firstDifference(recorded: unknown, now: unknown, field = ""): Difference | undefined {
  if (isSame(recorded, now)) return undefined;
  if (typeof recorded === "string" && typeof now === "string") {
    let at = 0;
    while (recorded[at] === now[at]) at++;
    const excerpt = (text: string): string =>
      at > LEADING_CHARS ? `…${quote(text.slice(at - LEADING_CHARS), SHOWN_CHARS)}` : quote(text, SHOWN_CHARS);
    return { field, recorded: excerpt(recorded), now: excerpt(now) };
  }
  if (Array.isArray(recorded) && Array.isArray(now)) {
    const [before, after] = [recorded, now].map((list) => list.map((item) => item?.name).join(", "));
    if (field === "tools" && before !== after) return { field, recorded: `[${before}]`, now: `[${after}]` };
    for (let i = 0; i < Math.max(recorded.length, now.length); i++) {
      const difference = firstDifference(recorded[i], now[i], `${field}[${i}]`);
      if (difference) return difference;
    }
    return undefined;
  }
  if (isFields(recorded) && isFields(now)) {
    for (const key of new Set([...Object.keys(recorded), ...Object.keys(now)])) {
      const difference = firstDifference(recorded[key], now[key], field ? `${field}.${key}` : key);
      if (difference) return difference;
    }
    return undefined;
  }
  // Numbers that JSON cannot hold, such as Infinity, are stored as null.
  if (recorded === null && typeof now === "number" && !Number.isFinite(now)) return undefined;
  return { field, recorded: quote(recorded, SHOWN_CHARS), now: quote(now, SHOWN_CHARS) };
}

/** The usual case, decided without building any field names. */
function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isContainer(a) || !isContainer(b)) return false;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => isSame(item, b[i]));
  if (Array.isArray(b)) return false;
  let unmatched = 0;
  for (const key in a) {
    const value = a[key];
    if (!isSame(value, b[key])) return false;
    if (value !== undefined) unmatched++;
  }
  for (const key in b) if (b[key] !== undefined) unmatched--;
  return unmatched === 0;
}
