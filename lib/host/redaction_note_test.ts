import assert from "node:assert/strict";
import { growingRedactor, plainWordVariables, savesMarkerOverSecret } from "../core/text/redact.ts";
import { notingRedactor } from "./redaction_note.ts";

const variables = [["DB_PASSWORD", "postgres"], ["A_TOKEN", "Postgres"], ["API_KEY", "plainword"], ["B_KEY", "short"]];
const redactor = growingRedactor(variables, ["plainword"]);

Deno.test("a plain word is left alone and named, unless it is a provider's key", () => {
  assert.equal(redactor.redact("postgres Postgres plainword"), "postgres [redacted] [redacted]");
  assert.deepEqual(plainWordVariables(variables, redactor), ["DB_PASSWORD"]);
});

Deno.test("only output that was redacted gets the note", () => {
  const { redact, withNote } = notingRedactor(redactor);
  assert.equal(withNote(redact("[redacted]")), "[redacted]");
  assert.match(withNote(redact("Postgres")), /^\[redacted\]\n\[deputy: .*\]$/);
});

Deno.test("the marker may be saved, but not over a secret", () => {
  const saves = (after) => savesMarkerOverSecret("a=Postgres\n# [redacted]", after, redactor);
  assert.deepEqual(["a=[redacted]", "a=Postgres\nb=[redacted]", "# [redacted]"].map(saves), [true, false, false]);
});
