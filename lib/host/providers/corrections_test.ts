import assert from "node:assert/strict";
import { withCorrections } from "./corrections.ts";
import { responseFailure } from "./failures.ts";

const user = (text) => ({ role: "user", content: [{ type: "text", text }] });
const REQUEST = { model: "m", maxTokens: 32_000, system: "", tools: [], messages: [user("x".repeat(20_000))] };
const RENAME = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.";
const NO_REASONING = "To use function tools, use /v1/responses or set reasoning_effort to 'none'.";

/** `refuse` gives the message of a refusal, or nothing to have the request answered. */
function serve(refuse, status = 400) {
  const sent = [];
  const provider = withCorrections({
    send(request) {
      sent.push(request);
      const message = refuse(request);
      return Promise.resolve(message ? { failure: responseFailure({ status, message }) } : { reply: {} });
    },
  });
  return { sent, send: (request = {}) => provider.send({ ...REQUEST, ...request }) };
}

Deno.test("named fixes add up, and are kept for that model alone", async () => {
  const { sent, send } = serve((r) => !r.renamesLimit ? RENAME : !r.disablesReasoning && NO_REASONING);
  assert.deepEqual([await send(), sent.length], [{ reply: {} }, 3]);
  assert.match((await send({ effort: "high" })).reply.warning, /m refused the effort high/);
  assert.equal(sent.length, 4);
  await send({ model: "other" });
  assert.equal(sent[4].renamesLimit, undefined);
});

Deno.test("requests that are refused side by side are all corrected", async () => {
  const { send } = serve((r) => !r.renamesLimit && RENAME);
  assert.deepEqual(await Promise.all([send(), send()]), [{ reply: {} }, { reply: {} }]);
});

Deno.test("each server's way of naming its output limit lowers the request to it", async () => {
  for (
    const message of [
      "max_tokens is too large: 32000. This model supports at most 8192 completion tokens, whereas you provided 32000.",
      "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens for m",
      "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
      "`max_tokens` must be less than or equal to `8192`, which is less than the `context_window` for this model",
      "The maximum tokens you requested exceeds the model limit of 8192.",
    ]
  ) {
    const { sent, send } = serve((r) => r.maxTokens > 8192 && message);
    await send();
    await send();
    assert.deepEqual(sent.map((r) => r.maxTokens), [32_000, 8192, 8192], message);
  }
});

Deno.test("a window that a refusal names still holds as the prompt grows", async () => {
  for (
    const word of [
      (n, max) =>
        `This model's maximum context length is 16384 tokens (${n} in the messages, ${max} in the completion).`,
      (n) =>
        `'max_tokens' or 'max_completion_tokens' is too large. The maximum context length is 16384 tokens and your request has ${n} input tokens`,
      (n, max) => `input length and \`max_tokens\` exceed context limit: ${n} + ${max} > 16384`,
      () => "This model's maximum context length is 16384 tokens.",
    ]
  ) {
    const { sent, send } = serve(({ messages, maxTokens }) => {
      const tokens = messages[0].content[0].text.length / 4;
      return tokens + maxTokens > 16_384 && word(tokens, maxTokens);
    });
    for (const chars of [20_000, 40_000, 56_000]) {
      assert.ok((await send({ messages: [user("x".repeat(chars))] })).reply);
    }
    assert.deepEqual([sent.length, sent[3].renamesLimit], [4, undefined]);
    assert.equal((await send({ messages: [user("x".repeat(64_000))] })).failure.tooLong, true);
    assert.equal(sent.length, 5);
  }
});

Deno.test("a fix that does not help is not tried again", async () => {
  const lower = ({ maxTokens }) => `max_tokens may be at most ${maxTokens - 1}`;
  for (const refuse of [() => RENAME, () => NO_REASONING, lower]) {
    const { sent, send } = serve(refuse);
    assert.deepEqual([(await send()).failure.status, sent.length], [400, 2]);
  }
});

Deno.test("a failure that names no fix is passed on at once", async () => {
  for (
    const [message, status] of [
      ["'reasoning_effort' does not support 'max'. Supported values are: 'none' and 'low'.", 400],
      ["tools may have at most 128 items", 400],
      ["at most 8000 output tokens a minute", 429],
    ]
  ) {
    const { sent, send } = serve(() => message, status);
    assert.deepEqual([(await send()).failure.status, sent.length], [status, 1]);
  }
});

Deno.test("state that was refused as stale stays out of later requests", async () => {
  const [old, fresh] = ["old", "fresh"].map((api) => ({ role: "assistant", content: [], state: { api } }));
  const { sent, send } = serve((r) => r.messages.includes(old) && "Invalid `signature` in `thinking` block");
  await send({ messages: [old] });
  await send({ messages: [old, fresh] });
  const states = sent.map(({ messages }) => messages.map(({ state }) => state?.api));
  assert.deepEqual(states, [["old"], [undefined], [undefined, "fresh"]]);
});
