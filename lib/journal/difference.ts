import { isFields, quote } from "../core/data.ts";

export interface Difference {
  field: string;
  recorded: string;
  now: string;
}

const SHOWN = 240;
const LEAD = 60;

/** The first place at which two JSON values differ. Key order and undefined values do not count. */
export function firstDifference(recorded: unknown, now: unknown, field = ""): Difference | undefined {
  if (recorded === now) return undefined;
  if (typeof recorded === "string" && typeof now === "string") {
    let at = 0;
    while (recorded[at] === now[at]) at++;
    const excerpt = (text: string): string =>
      at > LEAD ? `…${quote(text.slice(at - LEAD), SHOWN)}` : quote(text, SHOWN);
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
  const [before, after] = [quote(recorded, SHOWN), quote(now, SHOWN)];
  return before === after && typeof recorded !== "object" ? undefined : { field, recorded: before, now: after };
}
