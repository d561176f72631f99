import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { Secrets } from "./redactor.ts";
import { StreamRedactor } from "./stream_redactor.ts";

Deno.test("however a text is split, it is redacted as the whole would be", async () => {
  // One secret starts another, one ends as another starts, and one repeats itself.
  const secrets = ["abcdefgh", "abcdefgh-1234", "1234-xyz", "abababab"];
  const redactor = new Secrets([], secrets);
  const words = fc.array(fc.constantFrom(...secrets, "ab", "abc", "-", "-xyz", "1234", " "));
  const property = fc.property(words, fc.array(fc.integer({ min: 1, max: 9 })), (parts, sizes) => {
    const [text, stream] = [parts.join(""), new StreamRedactor(redactor)];
    let [at, shown] = [0, ""];
    for (const size of [...sizes, text.length]) shown += stream.add(text.slice(at, at += size));
    assert.equal(shown + stream.end(), redactor.redact(text));
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

Deno.test("only what may start a secret is held back", () => {
  const stream = new StreamRedactor(new Secrets([], ["sk-12345678"]));
  assert.deepEqual([stream.add("Hello, "), stream.add("a sk-1"), stream.add("9."), stream.end()], [
    "Hello, ",
    "a ",
    "sk-19.",
    "",
  ]);
});
