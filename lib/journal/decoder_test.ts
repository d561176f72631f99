import assert from "node:assert/strict";
import { LineDecoder } from "./decoder.ts";
import { LineEncoder } from "./encoder.ts";

Deno.test("a reference to an old line reads that line again, and not all that it refers to", () => {
  const encoder = new LineEncoder({ job: {}, earlier: [] });
  encoder.skip("{}");
  const messages = Array.from({ length: 12 }, (_, i) => ({ text: String(i).padEnd(2 ** 20, "x"), own: { $at: [i] } }));
  const lines = [
    ...messages.map((message, i) => ({
      type: "context",
      agent: "0",
      messages: [message, ...messages.slice(i - 1, i)],
    })),
    { type: "message", agent: "0", message: messages[5] },
  ];
  const texts = lines.map((line) => encoder.encode(line).trimEnd());
  const reread = [];
  const decoder = new LineDecoder("run.jsonl", {}, {}, (number) => (reread.push(number), texts[number - 2]));
  assert.deepEqual(texts.map((text, i) => decoder.decode(text, i + 2)), lines);
  assert.deepEqual(reread, [7]);
});
