import assert from "node:assert/strict";
import { connectionFailure, responseFailure } from "./failures.ts";

const failure = (status, message, headers = {}, more = {}) =>
  responseFailure({ status, message, headers: new Headers(headers), ...more });

Deno.test("each server's way of saying too long is one failure", () => {
  for (
    const message of [
      "prompt is too long: 210000 tokens > 200000 maximum",
      "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000",
      "Input is too long for requested model.",
      "This model's maximum context length is 8192 tokens.",
      "Your input exceeds the context window of this model.",
      "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
      "the request exceeds the available context size, try increasing it",
      "request (9052 tokens) exceeds the available context size (8192 tokens), try increasing it", // llama.cpp 9222
      "litellm.ContextWindowExceededError: too much",
    ]
  ) assert.equal(failure(400, message).tooLong, true, message);
  assert.equal(failure(413, "Anything.").tooLong, true);
  assert.equal(failure(400, "messages: must not be empty").tooLong, undefined);
  assert.equal(failure(429, "too many input tokens a minute").tooLong, undefined);
});

Deno.test("a signature that no longer fits is told from other refusals", () => {
  assert.equal(failure(400, "messages.1.content.0: Invalid `signature` in `thinking` block").staleThinking, true);
  assert.equal(failure(400, "thinking.type: is not supported").staleThinking, undefined);
});

Deno.test("x-should-retry wins over the status, and a spend limit is final", () => {
  assert.deepEqual(
    [
      failure(429, "Slow down."),
      failure(429, "Slow down.", { "x-should-retry": "false" }),
      failure(400, "Not yet.", { "x-should-retry": "true" }),
      failure(429, "No.", {}, { code: "enforced_spend_limit_reached" }),
      failure(429, "No.", {}, { type: "insufficient_quota" }),
    ].map(({ retryable }) => retryable),
    [true, false, true, false, false],
  );
});

Deno.test("the request id survives a message that is cut", () => {
  assert.match(failure(500, "x".repeat(9000), { "request-id": "req_1" }).message, /x \(request-id req_1\)$/);
});

Deno.test("a certificate error is final and names the fix; a host's name is not one", () => {
  const bad = connectionFailure(new TypeError("fetch failed", { cause: new Error("invalid peer certificate") }));
  assert.equal(bad.retryable, false);
  assert.match(bad.message, /NODE_EXTRA_CA_CERTS or SSL_CERT_FILE/);
  assert.equal(connectionFailure(new Error("url (https://certificate.example/): refused")).retryable, true);
});
