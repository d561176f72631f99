import assert from "node:assert/strict";
import { text, toolResult } from "./messages.ts";
import { elide } from "./elide.ts";

const LONG = "x".repeat(100);
const MESSAGES = [[text(LONG)], [toolResult("a", "ok"), toolResult("b", LONG)], [toolResult("c", LONG)], [
  toolResult("d", LONG),
]]
  .map((content) => ({ role: "user", content }));
const gone = (messages) =>
  messages.flatMap(({ content }) => content).filter((b) => b.content === "gone").map((b) => b.tool_use_id);

Deno.test("the oldest long results go first, and no more than needed", () => {
  assert.deepEqual([1, 97, 1000].map((chars) => gone(elide(MESSAGES, chars, "gone", 1))), [["b"], ["b", "c"], [
    "b",
    "c",
  ]]);
  assert.equal(elide(MESSAGES, 1, "gone", 3), undefined);
  assert.deepEqual(gone(MESSAGES), []);
});
