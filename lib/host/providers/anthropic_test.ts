import assert from "node:assert/strict";
import { http } from "npm:msw@3.0.13";
import { fetchThrough, messagesHandlers, toSse } from "../../testing/handlers.ts";
import { scripted, Workbench } from "../../testing/workbench.ts";
import { createProvider } from "./anthropic.ts";
import { resolveEndpoint } from "./endpoint.ts";

const ENDPOINT = { kind: "anthropic", baseURL: "http://127.0.0.1:1", apiKey: "dummy-key", headers: {} };
const over = (fetch, silenceMs = 60_000) => createProvider({ ...ENDPOINT, silenceMs }, fetch);
const says = (role, text) => ({ role, content: [{ type: "text", text }] });
const REQUEST = {
  ...{ agent: { id: "0", type: "main" }, sequence: 0, provider: "anthropic", model: "m", maxTokens: 100 },
  ...{ thinking: false, system: "Be brief.", tools: [], messages: [says("user", "Hello")] },
};
const STREAM = { headers: { "content-type": "text/event-stream" } };

const sse = (...events) => events.flat().map((one) => `event: ${one.type}\ndata: ${JSON.stringify(one)}\n\n`).join("");
const START = { type: "message_start", message: { id: "msg_1", model: "m", usage: { input_tokens: 7 } } };
const block = (index, content_block, ...deltas) => [
  { type: "content_block_start", index, content_block },
  ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
  { type: "content_block_stop", index },
];
const text = (index, words) => block(index, { type: "text", text: "" }, { type: "text_delta", text: words });
const tool = (index, ...pieces) =>
  block(
    index,
    { type: "tool_use", id: `toolu_${index}`, name: "Read", input: {} },
    ...pieces.map((partial_json) => ({ type: "input_json_delta", partial_json })),
  );
const end = (stop_reason) => [
  { type: "message_delta", delta: { stop_reason }, usage: { input_tokens: null, output_tokens: 3 } },
  { type: "message_stop" },
];

const play = (...events) => over(fetchThrough(messagesHandlers([{ sse: sse(...events) }]))).send(REQUEST);
const answeredBy = (resolver, silenceMs?) => over(fetchThrough([http.post("*/v1/messages", resolver)]), silenceMs);

/** A body that sends `start`, and then nothing until the request is given up. */
function stalling(start, signal, onIdle = () => {}) {
  return new ReadableStream({
    start(controller) {
      controller.enqueue(new TextEncoder().encode(start));
      signal.addEventListener("abort", () => controller.error(signal.reason));
    },
    pull: onIdle,
  }, { highWaterMark: 0 });
}

Deno.test("thinking, redacted thinking, citations and unknown blocks are kept whole and in order", async () => {
  const { reply } = await play(
    START,
    { type: "ping" },
    block(
      0,
      { type: "thinking", thinking: "", signature: "" },
      { type: "thinking_delta", thinking: "Let me " },
      { type: "thinking_delta", thinking: "see." },
      { type: "signature_delta", signature: "c2ln" },
    ),
    block(1, { type: "redacted_thinking", data: "opaque" }),
    { type: "novel_event" },
    block(2, { type: "novelty", depth: { a: 1 }, note: null }, { type: "novelty_delta", note: "new" }),
    block(3, { type: "text", text: "" }, { type: "citations_delta", citation: { n: 1 } }, {
      type: "text_delta",
      text: "Hi",
    }),
    end("end_turn"),
  );
  assert.deepEqual(reply.content, [
    { type: "thinking", thinking: "Let me see.", signature: "c2ln" },
    { type: "redacted_thinking", data: "opaque" },
    { type: "novelty", depth: { a: 1 }, note: "new" },
    { type: "text", text: "Hi", citations: [{ n: 1 }] },
  ]);
  assert.deepEqual(reply.usage, { input_tokens: 7, output_tokens: 3 });
});

Deno.test("tool input may come in fragments, empty or not at all", async () => {
  const { reply } = await play(START, tool(0, "", '{"pa', 'th": "a\\', 'nb"}'), tool(1, ""), tool(2), end("tool_use"));
  assert.deepEqual(reply.content.map(({ input }) => input), [{ path: "a\nb" }, {}, {}]);
});

Deno.test("a stream may be split at any byte", async () => {
  const bytes = new TextEncoder().encode(sse(START, text(0, "żółw 🐢"), end("end_turn")));
  const body = ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte)));
  const { reply } = await answeredBy(() => new Response(body, STREAM)).send(REQUEST);
  assert.equal(reply.content[0].text, "żółw 🐢");
});

Deno.test("half a tool input is a failure, unless the response says that it was cut off", async () => {
  assert.equal((await play(START, tool(0, '{"pa'), end("max_tokens"))).reply.stop_reason, "max_tokens");
  assert.match((await play(START, tool(0, '{"pa'), end("tool_use"))).failure.message, /not valid JSON/);
});

Deno.test("a stream cut before its stop reason is worth retrying, and says what it had cost", async () => {
  const events = [START, ...text(0, "Hello")];
  for (let count = 0; count <= events.length; count++) {
    assert.equal((await play(events.slice(0, count))).failure.retryable, true);
  }
  const { failure } = await play(events);
  assert.deepEqual([failure.usage, failure.receivedBytes], [{ input_tokens: 7 }, 5]);
});

Deno.test("a connection that breaks after the last event keeps its response", async () => {
  async function* body() {
    yield new TextEncoder().encode(sse(START, text(0, "Whole"), end("end_turn")));
    throw new Error("connection reset");
  }
  const provider = over(
    () => Promise.resolve(new Response(ReadableStream.from(body()), STREAM)),
  );
  assert.equal((await provider.send(REQUEST)).reply.content[0].text, "Whole");
});

Deno.test("a connection that stays open after the last event is not waited for", async () => {
  const controller = new AbortController();
  const body = stalling(sse(START, text(0, "Whole"), end("end_turn")), controller.signal);
  const { reply } = await over(() => Promise.resolve(new Response(body, STREAM))).send(
    REQUEST,
  );
  controller.abort();
  assert.equal(reply.content[0].text, "Whole");
});

Deno.test("an error in the stream is retried by its type", async () => {
  const cases = { overloaded_error: true, api_error: true, invalid_request_error: false, billing_error: false };
  for (const [type, retryable] of Object.entries(cases)) {
    const { failure } = await play(START, text(0, "So"), { type: "error", error: { type, message: "No." } });
    assert.deepEqual([failure.message, failure.retryable], [`${type}: No.`, retryable]);
  }
});

Deno.test("statuses are retried or not, and the SDK never retries by itself", async () => {
  for (const status of [400, 401, 403, 404, 408, 409, 413, 429, 500, 503, 529]) {
    let count = 0;
    const { failure } = await answeredBy(() => {
      count++;
      return Response.json({ type: "error", error: { type: "some_error", message: "Why." } }, { status });
    }).send(REQUEST);
    assert.equal(failure.message, `${status} some_error: Why.`);
    assert.deepEqual([failure.retryable, count], [[408, 409, 429, 500, 503, 529].includes(status), 1]);
  }
});

Deno.test("an error body of any shape gives a short message", async () => {
  for (const body of ["<html>Bad gateway</html>".repeat(99), '{"error":"Bad gateway"}', '{"error":null}', "null", ""]) {
    const { failure } = await answeredBy(() => new Response(body, { status: 502 })).send(REQUEST);
    assert.match(failure.message, /^502.{0,497}$/);
    assert.equal(failure.retryable, true);
  }
});

Deno.test("retry-after is read as seconds, milliseconds or a date", async () => {
  const waitFor = async (headers) =>
    (await answeredBy(() => new Response("", { status: 429, headers })).send(REQUEST)).failure.retryAfterMs;
  assert.equal(await waitFor({ "retry-after": "2" }), 2000);
  assert.equal(await waitFor({ "retry-after": "2", "retry-after-ms": "150" }), 150);
  assert.equal(await waitFor({ "retry-after": new Date(0).toUTCString() }), 0);
  assert.ok(await waitFor({ "retry-after": new Date(Date.now() + 600_000).toUTCString() }) > 500_000);
  assert.equal(await waitFor({ "retry-after": "soon" }), undefined);
});

Deno.test("silence is given up on: before the headers, in the stream and in an error's body", async () => {
  const silences = [
    (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
    (_, { signal }) => Promise.resolve(new Response(stalling(sse(START), signal), STREAM)),
    (_, { signal }) => Promise.resolve(new Response(stalling("{", signal), { status: 500 })),
  ];
  for (const fetch of silences) {
    const { failure } = await over(fetch, 30).send(REQUEST);
    assert.equal(failure.retryable, true);
    assert.match(failure.message, /went silent|^500/);
  }
});

Deno.test("an abort in mid-stream is a cancellation", async () => {
  const controller = new AbortController();
  const fetch = (_, { signal }) =>
    Promise.resolve(new Response(stalling(sse(START), signal, () => controller.abort()), STREAM));
  assert.deepEqual(await over(fetch).send(REQUEST, controller.signal), { cancelled: true });
});

Deno.test("a connection that fails is worth retrying", async () => {
  const { failure } = await over(() => Promise.reject(new TypeError("refused"))).send(
    REQUEST,
  );
  assert.deepEqual(failure, { message: "cannot connect: refused", retryable: true });
});

Deno.test("cache breakpoints stand after the system prompt and on the last two user messages", async () => {
  const messages = ["user", "assistant", "user", "assistant", "user"].map((role) => says(role, role));
  let body;
  const handlers = messagesHandlers((sent) => (body = sent, "Done."));
  await over(fetchThrough(handlers)).send({ ...REQUEST, messages });
  assert.deepEqual(body.messages.map(({ content }) => "cache_control" in content[0]), [
    false,
    false,
    true,
    false,
    true,
  ]);
  assert.ok(body.system.at(-1).cache_control);
  assert.doesNotMatch(JSON.stringify(messages), /cache_control/);
});

Deno.test("a missing or malformed key or endpoint is named", () => {
  const providers = { other: { baseURL: "http://127.0.0.1:1", apiKeyEnv: "OTHER" } };
  assert.throws(
    () => resolveEndpoint("anthropic", { providers, providerEnv: { ANTHROPIC_API_KEY: " " } }),
    /no key.*a run with --script/,
  );
  assert.throws(() => resolveEndpoint("other", { providers, providerEnv: { ANTHROPIC_API_KEY: "k" } }), /set OTHER/);
  assert.throws(() => resolveEndpoint("third", { providers, providerEnv: {} }), /not in deputy.providers/);
  assert.throws(() => resolveEndpoint("other", { providers, providerEnv: { OTHER: "a\nb" } }), /OTHER has a character/);
  assert.throws(
    () =>
      resolveEndpoint("anthropic", { providers: {}, providerEnv: { ANTHROPIC_API_KEY: "k", ANTHROPIC_BASE_URL: "x" } }),
    /http\(s\)/,
  );
});

/** Runs deputy against a loopback API that gives `responses` in turn. */
async function overHttp(responses, setUp) {
  using bench = new Workbench();
  const requests = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { url, headers } = request;
    const keys = [...headers.values()].filter((value) => /(dummy|other)-/.test(value));
    requests.push({ path: new URL(url).pathname, keys, body: await request.json() });
    return responses[requests.length - 1];
  });
  bench.env.ANTHROPIC_BASE_URL = `http://127.0.0.1:${server.addr.port}`;
  const args = ["-p", "The task.", "--output-format", "stream-json", ...setUp(bench.env) ?? []];
  return { ...scripted(await bench.spawn(args).done), requests };
}

const done = () =>
  new Response(
    toSse({ ...says("assistant", "Done."), id: "m", model: "m", stop_reason: "end_turn", usage: {} }),
    STREAM,
  );

Deno.test("process: failures are retried, and thinking goes back unchanged", async () => {
  const kept = [{ type: "thinking", thinking: "Hm.", signature: "c2ln" }, { type: "novelty", depth: { a: [1] } }];
  const { code, requests } = await overHttp([
    new Response("", { status: 529, headers: { "retry-after": "0" } }),
    new Response(sse(START, text(0, "Cut")), STREAM),
    new Response(
      sse(START, block(0, kept[0]), block(1, kept[1]), tool(2, '{"file_path":"a"}'), end("tool_use")),
      STREAM,
    ),
    done(),
  ], (env) => void (env.ANTHROPIC_API_KEY = "dummy-key"));
  assert.equal(code, 0);
  assert.deepEqual(requests[3].body.messages[1].content.slice(0, 2), kept);
  assert.deepEqual(requests[0].keys, ["Bearer dummy-key", "dummy-key"]);
});

Deno.test("process: a token goes as a bearer, and is redacted from an error that repeats it", async () => {
  const { code, requests, stdout, stderr } = await overHttp(
    [Response.json({ error: { message: "dummy-token is wrong" } }, { status: 401 })],
    (env) => void (env.ANTHROPIC_AUTH_TOKEN = "dummy-token"),
  );
  assert.deepEqual([code, requests.map(({ keys }) => keys)], [5, [["Bearer dummy-token"]]]);
  assert.doesNotMatch(stdout + stderr, /dummy-token/);
});

Deno.test("process: another provider gets its own key and no other", async () => {
  const { code, requests: [{ path, keys, body }] } = await overHttp([done()], (env) => {
    Object.assign(env, { ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_AUTH_TOKEN: "dummy-token", OTHER: "other-key" });
    const providers = { other: { baseURL: `${env.ANTHROPIC_BASE_URL}/other/`, apiKeyEnv: "OTHER" } };
    const aliases = { sonnet: { provider: "other", model: "glm-5" } };
    return ["--settings", JSON.stringify({ "model-aliases": aliases, deputy: { providers } })];
  });
  assert.deepEqual([code, path, keys, body.model], [
    0,
    "/other/v1/messages",
    ["Bearer other-key", "other-key"],
    "glm-5",
  ]);
});
