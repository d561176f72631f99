import assert from "node:assert/strict";
import { toSse } from "../testing/handlers.ts";
import { scripted, Workbench } from "../testing/workbench.ts";

const STREAM = { headers: { "content-type": "text/event-stream" } };
const REPLY = { id: "msg_1", model: "m", stop_reason: "end_turn", usage: { input_tokens: 5, output_tokens: 1 } };

function refusal(status, message, headers = {}) {
  const body = { type: "error", error: { type: "rate_limit_error", message } };
  return Response.json(body, { status, headers: { "request-id": "req_42", ...headers } });
}

/** Runs against a loopback server that sends `first`, and after that a scripted answer. */
async function runAfter(first, ...flags) {
  let requests = 0;
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    await request.text();
    return requests++ ? new Response(toSse({ ...REPLY, content: [{ type: "text", text: "Done." }] }), STREAM) : first;
  });
  using bench = new Workbench();
  bench.env.ANTHROPIC_API_KEY = "dummy-key";
  bench.env.ANTHROPIC_BASE_URL = `http://127.0.0.1:${server.addr.port}`;
  const { code, result } = scripted(await bench.cli(["-p", "The task.", "--output-format", "stream-json", ...flags]));
  return { code, requests, error: result.errors?.[0] };
}

for (
  const [name, first, exitCode] of [
    ["x-should-retry: false", () => refusal(529, "No.", { "x-should-retry": "false" }), 5],
    ["a spend limit", () => refusal(429, "You have reached your spend limit."), 5],
    ["a retry-after past the time limit", () => refusal(429, "Slow down.", { "retry-after": "120" }), 6],
  ]
) {
  Deno.test(`${name} is exit ${exitCode} after one request, with the request id`, async () => {
    const { code, requests, error } = await runAfter(first(), "--timeout", "60");
    assert.deepEqual([code, requests], [exitCode, 1]);
    assert.match(error, /request-id req_42/);
  });
}

Deno.test("x-should-retry: true has a 400 retried", async () => {
  const { code, requests } = await runAfter(refusal(400, "Again.", { "x-should-retry": "true", "retry-after": "0" }));
  assert.deepEqual([code, requests], [0, 2]);
});

for (const status of [429, 529]) {
  Deno.test(`a prompt hook's timeout also ends its wait after a ${status}`, async () => {
    const hook = { type: "prompt", prompt: "Safe?", timeout: 0.5, onFailure: "block" };
    const settings = JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [hook] }] } });
    const began = performance.now();
    const first = refusal(status, "Later.", { "retry-after": "15" });
    const { code, requests, error } = await runAfter(first, "--settings", settings);
    assert.deepEqual([code, requests], [3, 1], error);
    assert.ok(performance.now() - began < 10_000);
  });
}
