import assert from "node:assert/strict";
import { savesMarkerOverSecret, Secrets } from "../core/secrets/redactor.ts";
import { notingRedactor } from "./redaction_note.ts";
import { call, Workbench } from "../testing/workbench.ts";

const variables = [["DB_PASSWORD", "postgres"], ["A_TOKEN", "Postgres"], ["API_KEY", "plainword"], ["B_KEY", "short"]];
const redactor = new Secrets(variables, ["plainword"]);

Deno.test("a plain word is left alone and named, unless it is a provider's key", () => {
  assert.equal(redactor.redact("postgres Postgres plainword"), "postgres [redacted] [redacted]");
  assert.deepEqual(redactor.plainWordVariables, ["DB_PASSWORD"]);
});

Deno.test("only output that was redacted gets the note", () => {
  const { redact, finish } = notingRedactor(redactor);
  assert.equal(finish(redact("[redacted]")), "[redacted]");
  assert.match(finish(redact("Postgres")), /^\[redacted\]\n\[deputy: .*\]$/);
});

Deno.test("the marker may be saved, but not over a secret", () => {
  const saves = (after) => savesMarkerOverSecret("a=Postgres\n# [redacted]", after, redactor);
  assert.deepEqual(["a=[redacted]", "a=Postgres\nb=[redacted]", "# [redacted]"].map(saves), [true, false, false]);
});

Deno.test("Write and Edit refuse to save the marker over a secret", async () => {
  using w = new Workbench();
  const original = "token=dummy-0123456789\nname=a\n";
  w.env.SERVICE_TOKEN = "dummy-0123456789";
  w.write({ "app.cfg": original });
  const main = [
    call("Read", { file_path: "app.cfg" }),
    call("Write", { file_path: "app.cfg", content: "token=[redacted]\nname=b\n" }),
    call("Edit", { file_path: "app.cfg", old_string: "dummy-0123456789", new_string: "[redacted]" }),
    "Done.",
  ];
  const { replies } = await w.run({ main }, "--permission-mode", "acceptEdits");
  assert.deepEqual([replies().map(({ isError }) => isError), w.read("app.cfg")], [[false, true, true], original]);
});
