import { REDACTED, type Redactor } from "../core/secrets/redactor.ts";
import { say } from "../core/text/wording.ts";

/** A redactor for one tool call. `finish` redacts the call's output, and ends it with a note if a secret was hidden. */
export function notingRedactor(redactor: Redactor): Redactor & { finish(output: string): string } {
  let hasHidden = false;
  const redact = (text: string): string => {
    const redacted = redactor.redact(text);
    hasHidden ||= redacted !== text;
    return redacted;
  };
  return {
    margin: redactor.margin,
    redact,
    finish(output): string {
      const text = redact(output).toWellFormed();
      return hasHidden && text.includes(REDACTED) ? `${text}\n${say("outputRedacted")}` : text;
    },
  };
}
