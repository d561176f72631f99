import assert from "node:assert/strict";
import { say } from "../text/wording.ts";
import { compacted } from "./compaction.ts";
import { text } from "./messages.ts";

Deno.test("compaction keeps the task word for word, but not the reports that came with it", () => {
  const task = { role: "user", content: [text(say("wake", { type: "scout", report: "Long." })), text("Go on.")] };
  const messages = [
    { role: "user", content: [text("Begin.")] },
    { role: "assistant", content: [text("Begun.")] },
    task,
  ];
  const [, summary] = compacted(messages, messages.length, "The summary.", task);
  assert.deepEqual(summary.content.slice(1), [text("The summary."), text("Go on.")]);
});
