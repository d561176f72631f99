import { REDACTED, type Redactor } from "../core/text/redact.ts";
import { say } from "../core/text/wording.ts";

/** A redactor for one tool call. `withNote` ends the call's output with a note, if a secret was hidden in it. */
export function notingRedactor(redactor: Redactor): Redactor & { withNote(output: string): string } {
  let hasHidden = false;
  return {
    margin: redactor.margin,
    redact(text): string {
      const redacted = redactor.redact(text);
      hasHidden ||= redacted !== text;
      return redacted;
    },
    withNote: (output) => hasHidden && output.includes(REDACTED) ? `${output}\n${say("outputRedacted")}` : output,
  };
}
