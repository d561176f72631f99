import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { Shelf } from "./shelf.ts";
import { Transcripts } from "./transcripts.ts";

Deno.test("a transcript is whole and in order, though its messages had left memory", () => {
  using w = new Workbench();
  const shelf = new Shelf(w.work);
  const messages = [..."abcde"].map((letter) => ({
    role: "user",
    content: [{ type: "text", text: "\ud800".padEnd(2 ** 21, letter) }],
  }));
  const earlier = [{ id: "0", history: messages.slice(0, 1) }];
  const transcripts = new Transcripts({ sessionId: "s", folder: w.work, earlier }, shelf);
  for (const [i, message] of messages.slice(1).entries()) {
    transcripts.add("0", message);
    if (i % 2) transcripts.flush();
  }
  shelf.close();
  const written = w.read("agents/0.jsonl").trimEnd().split("\n").map((line) => JSON.parse(line).message);
  assert.ok(JSON.stringify(written) === JSON.stringify(messages));
});
