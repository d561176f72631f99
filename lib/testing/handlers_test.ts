import assert from "node:assert/strict";
import { text, toolResult } from "../core/models/messages.ts";
import { fetchThrough, messagesHandlers } from "./handlers.ts";

const user = (...content) => ({ role: "user", content });
const calls = (...ids) => ({
  role: "assistant",
  content: ids.map((id) => ({ type: "tool_use", id, name: "T", input: {} })),
});
const result = (id) => toolResult(id, "Done.", false);
const go = user(text("Go."));

Deno.test("the handlers refuse what the API would, and keep their turn", async () => {
  const fetch = fetchThrough(messagesHandlers(["The only turn."]));
  const post = (messages) => {
    const body = JSON.stringify({ model: "m", max_tokens: 100, system: [], messages });
    return fetch("http://127.0.0.1/v1/messages", { method: "POST", body });
  };
  for (
    const [messages, why] of [
      [[], /at least one/],
      [[user()], /messages\.0: the content is empty/],
      [[user(text(" \n"))], /blank/],
      [[go, calls("a"), user(toolResult("a", "", true))], /error result is empty/],
      [[go, calls("a")], /a has no tool_result/],
      [[go, calls("a", "b"), user(result("a"))], /messages\.2: the tool_use b has no tool_result/],
      [[user(result("a"))], /a answers no open/],
      [[go, calls("a"), user(result("a"), result("a"))], /a answers no open/],
      [[go, calls("a"), user(text("First."), result("a"))], /must come first/],
      [[go, calls("a"), user(result("a")), calls("a"), user(result("a"))], /not unique/],
    ]
  ) {
    const response = await post(messages);
    assert.equal(response.status, 400);
    assert.match((await response.json()).error.message, why);
  }
  assert.match(await (await post([go, calls("a"), user(result("a"), text("More."))])).text(), /The only turn\./);
});
