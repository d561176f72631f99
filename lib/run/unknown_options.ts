import { closest } from "../core/text/spelling.ts";

/** For the functions of the first release, whose callers may pass more than is read. Newer ones throw. */
export function warnOfUnknown(
  name: string,
  given: object,
  known: string[],
  warn: (text: string) => void = (text) => console.warn(`deputy: warning: ${text}`),
): void {
  for (const key of Object.keys(given).filter((key) => !known.includes(key))) {
    const meant = closest(key, known);
    warn(`${name}: ${key} is not a known option, and has no effect${meant ? `; did you mean ${meant}?` : ""}`);
  }
}
