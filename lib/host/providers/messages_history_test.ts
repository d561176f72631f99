import assert from "node:assert/strict";
import { prepareHistory } from "./messages_history.ts";

const user = (text) => ({ role: "user", content: [{ type: "text", text }] });
const REQUEST = { provider: "a", model: "m", system: "s", tools: [], messages: [user("Hi")] };
const CONTENT = [{ type: "thinking", thinking: "Hm", signature: "c2ln" }, { type: "text", text: "Yes" }];

Deno.test("thinking goes back only to its provider, and after the prefix that it was signed for", () => {
  const answer = { role: "assistant", ...prepareHistory(REQUEST).sign({ content: CONTENT }) };
  const resend = (change, first = user("Hi")) =>
    prepareHistory({ ...REQUEST, ...change, messages: [first, answer] }).messages[1].content;
  assert.deepEqual(resend({}), CONTENT);
  for (const change of [{ provider: "b" }, { model: "n" }, { system: "t" }, { tools: [{ name: "Read" }] }]) {
    assert.deepEqual(resend(change), CONTENT.slice(1));
  }
  assert.deepEqual(resend({}, user("Elided")), CONTENT.slice(1));
});

Deno.test("an id that the API refuses, or that may hold another provider's state, is replaced with its result's", () => {
  const long = `call_1__thought__${"A".repeat(60)}`;
  const sendIds = (id, state) =>
    prepareHistory({
      ...REQUEST,
      messages: [
        { role: "assistant", content: [{ type: "tool_use", id }], state },
        { role: "user", content: [{ type: "tool_result", tool_use_id: id }] },
      ],
    }).messages.map(({ content: [block] }) => block.id ?? block.tool_use_id);
  assert.deepEqual(sendIds(long), [long, long]);
  for (const [call, result] of [sendIds("functions.Read:0"), sendIds(long, { provider: "b", api: "chat", data: {} })]) {
    assert.match(call, /^call_[\da-f]{1,8}$/);
    assert.equal(result, call);
  }
});
