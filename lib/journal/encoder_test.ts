import assert from "node:assert/strict";
import { LineEncoder } from "./encoder.ts";

Deno.test("a long text is written once, and is told from one that differs in a lone surrogate", () => {
  const encoder = new LineEncoder({ job: {}, earlier: [] });
  encoder.skip("{}");
  const [one, other] = ["\ud800", "\ud801"].map((start) => start.padEnd(20_000, "x"));
  const stored = [one, other, one].map((text) => JSON.parse(encoder.encode({ type: "notice", notice: { text } })));
  assert.deepEqual(stored.map(({ notice }) => notice.text), [one, other, { $at: [2, "notice", "text"] }]);
});
