import assert from "node:assert/strict";
import { shortenGrepResults } from "./grep_results.ts";
import { toolResult } from "./messages.ts";

function send(output, name = "Grep", input = { output_mode: "content" }) {
  const messages = [
    { role: "assistant", content: [{ type: "tool_use", id: "a", name, input }] },
    { role: "user", content: [toolResult("a", output, false)] },
  ];
  const sent = shortenGrepResults(messages)[1].content[0].content;
  assert.equal(messages[1].content[0].content, output);
  return sent;
}

Deno.test("a model is sent each path of a search once", () => {
  assert.equal(
    send("a-1-b.md-2-at 10:30:00\na-1-b.md:3:x\nb.ts:1:x\nc.ts:1:x\nc.ts:9:y\n[truncated]"),
    "a-1-b.md\n2-at 10:30:00\n3:x\nb.ts:1:x\nc.ts\n1:x\n9:y\n[truncated]",
  );
});

Deno.test("other output that looks the same is sent as it is", () => {
  const output = "a:1:x\na:2:y";
  assert.equal(send(output, "Bash"), output);
  assert.equal(send(output, "Grep", { output_mode: "content", "-n": false }), output);
});
