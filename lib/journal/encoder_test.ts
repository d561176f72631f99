import assert from "node:assert/strict";
import { LineEncoder } from "./encoder.ts";

Deno.test("a long text is written once, and is told from one that differs in a lone surrogate", () => {
  const encoder = new LineEncoder({ job: {}, earlier: [] });
  encoder.skip("{}");
  const [one, other] = ["\ud800", "\ud801"].map((start) => start.padEnd(20_000, "x"));
  const stored = [one, other, one].map((text) => JSON.parse(encoder.encode({ type: "notice", notice: { text } })));
  assert.deepEqual(stored.map(({ notice }) => notice.text), [one, other, { $at: [2, "notice", "text"] }]);
});

Deno.test("a reference takes the place of a value under any key, and the line itself is left as it was", () => {
  const encoder = new LineEncoder({ job: {}, earlier: [] });
  encoder.skip("{}");
  const long = "x".repeat(100);
  const json = JSON.stringify({ type: "notice", notice: { list: [1, long, long], ["__proto__"]: long } });
  const line = JSON.parse(json);
  const first = '{"$at":[2,"notice","list",1]}';
  assert.equal(
    encoder.encode(line),
    `{"type":"notice","notice":{"list":[1,"${long}",${first}],"__proto__":${first}},"n":2}\n`,
  );
  assert.equal(JSON.stringify(line), json);
});
