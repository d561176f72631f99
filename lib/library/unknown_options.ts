import { BadInput } from "../core/bad_input.ts";
import { findRestriction } from "../core/support/restricting_keys.ts";
import { closest } from "../core/text/spelling.ts";

const RESTRICTING_OPTIONS = ["deny", "ask"];

/** For functions whose callers may pass more than is read. Throws `BadInput` at a key that was meant to restrict. */
export function warnOfUnknown(name: string, given: object, known: string[]): void {
  for (const key of Object.keys(given).filter((key) => !known.includes(key))) {
    const lost = findRestriction(key, RESTRICTING_OPTIONS.filter((option) => known.includes(option)));
    if (lost) throw new BadInput(`${name}: ${key} is not a known option; write ${lost}`);
    const meant = closest(key, known);
    console.warn(
      `deputy: warning: ${name}: ${key} is not a known option, and has no effect${
        meant ? `; did you mean ${meant}?` : ""
      }`,
    );
  }
}
