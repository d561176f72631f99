import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { openProvider } from "./providers.ts";

const text = (text) => ({ type: "text", text });
const user = (...content) => ({ role: "user", content });
const assistant = (...content) => ({ role: "assistant", content });
const use = (id, input = {}, name = "Read") => ({ type: "tool_use", id, name, input });
const result = (id, content, more = {}) => ({ type: "tool_result", tool_use_id: id, content, ...more });
const READ = { name: "Read", description: "Reads.", input_schema: { type: "object" } };
const REQUEST = {
  provider: "box",
  model: "small",
  maxTokens: 50,
  system: "Be brief.",
  tools: [],
  messages: [user(text("Hi"))],
};

const delta = (delta) => ({ choices: [{ index: 0, delta }] });
const call = (index, id, name, json) => delta({ tool_calls: [{ index, id, function: { name, arguments: json } }] });
const end = (finish_reason) => ({ choices: [{ index: 0, delta: {}, finish_reason }] });
const event = (chunk) => `data: ${JSON.stringify(chunk)}\n\n`;
const sse = (...chunks) => () => new Response(`${chunks.map(event).join("")}data: [DONE]\n\n`);
const streamed = (write) => () =>
  new Response(new ReadableStream({ start: write }).pipeThrough(new TextEncoderStream()));

async function send(respond, request = {}, endpoint = {}, signal = undefined) {
  const sent = [];
  const target = { kind: "openai", baseURL: "http://127.0.0.1/v1", headers: {}, silenceMs: 60_000, ...endpoint };
  const provider = await openProvider(target, async (url, init) => {
    sent.push({ url: String(url), headers: init.headers, body: JSON.parse(init.body) });
    return await respond(init);
  });
  return { ...await provider.send({ ...REQUEST, ...request }, signal), ...sent[0], count: sent.length };
}

Deno.test("a conversation becomes chat messages, without another provider's thinking", async () => {
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
  const part = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
  const { url, body } = await send(sse(end("stop")), {
    tools: [READ],
    toolChoice: "none",
    effort: "high",
    messages: [
      user(text("Look"), image),
      assistant({ type: "thinking", thinking: "Hm", signature: "signed" }, use("a", { n: 1 }), use("b", "{broken")),
      user(result("a", [text("a.png"), image]), result("b", "no", { is_error: true }), text("Go on")),
    ],
  });
  const called = (id, json) => ({ id, type: "function", function: { name: "Read", arguments: json } });
  const parameters = { type: "object", properties: {} };
  assert.equal(url, "http://127.0.0.1/v1/chat/completions");
  assert.deepEqual(body, {
    model: "small",
    max_tokens: 50,
    stream: true,
    stream_options: { include_usage: true },
    reasoning_effort: "high",
    tools: [{ type: "function", function: { name: "Read", description: "Reads.", parameters } }],
    tool_choice: "none",
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: [text("Look"), part] },
      { role: "assistant", content: null, tool_calls: [called("a", '{"n":1}'), called("b", "{}")] },
      { role: "tool", tool_call_id: "a", content: "a.png" },
      { role: "tool", tool_call_id: "b", content: "Error: no" },
      { role: "user", content: [text("Attached to the result of the tool call a:"), part, text("Go on")] },
    ],
  });
});

Deno.test("the limit is renamed only when the server asks, and no tool_choice goes without tools", async () => {
  const refusal = () => Response.json({ error: { message: "Use 'max_completion_tokens' instead." } }, { status: 400 });
  const respond = ({ body }) => "max_completion_tokens" in JSON.parse(body) ? sse(end("stop"))() : refusal();
  const { body, reply, count } = await send(respond, { model: "gpt-5", toolChoice: "none" });
  assert.deepEqual([body.max_tokens, body.tool_choice, reply.stop_reason, count], [50, undefined, "end_turn", 2]);
});

Deno.test("a server tool or an unknown block is refused before anything is sent", async () => {
  for (
    const [request, pattern] of [
      [{ tools: [{ type: "web_search_20250305", name: "web_search" }] }, /web_search runs inside/],
      [{ messages: [user({ type: "search_result" })] }, /search_result cannot be sent/],
    ]
  ) {
    const { failure, count } = await send(sse(end("stop")), request);
    assert.match(failure.message, pattern);
    assert.deepEqual([failure.retryable, count], [false, 0]);
  }
});

Deno.test("only the endpoint's key is sent, whatever the process's variables hold", async () => {
  const env = { OPENAI_API_KEY: "dummy-other", OPENAI_ORG_ID: "org", OPENAI_CUSTOM_HEADERS: "x-team: made-up" };
  const before = Deno.env.toObject();
  for (const [name, value] of Object.entries(env)) Deno.env.set(name, value);
  try {
    const json = { "content-type": "application/json" };
    assert.deepEqual((await send(sse(end("stop")))).headers, json);
    const keyed = await send(sse(end("stop")), {}, { apiKey: "dummy-key" });
    assert.deepEqual(keyed.headers, { ...json, authorization: "Bearer dummy-key" });
  } finally {
    for (const name in env) name in before ? Deno.env.set(name, before[name]) : Deno.env.delete(name);
  }
});

Deno.test("interleaved calls are joined, and cached tokens are counted once", async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 60 } };
  const { reply } = await send(sse(
    delta({ content: "Reading." }),
    call(0, "a", "Read", '{"n"'),
    call(1, "b", "Read", ""),
    call(0, undefined, undefined, ":1}"),
    end("stop"),
    { choices: [], usage },
  ));
  assert.deepEqual([reply.content, reply.stop_reason], [[text("Reading."), use("a", { n: 1 }), use("b")], "tool_use"]);
  const expected = { input_tokens: 40, cache_read_input_tokens: 60, cache_creation_input_tokens: 0, output_tokens: 7 };
  assert.deepEqual(reply.usage, expected);
});

Deno.test("calls with one index, and with missing or repeated ids, stay apart", async () => {
  const messages = [user(text("Hi")), assistant(use("old")), user(result("old", "done"))];
  const calls = ["old", "new", "new", undefined].map((id, n) => call(0, id, "Read", `{"n":${n}}`));
  const { reply } = await send(sse(...calls, end("tool_calls")), { messages });
  assert.deepEqual(reply.content.map(({ input }) => input.n), [0, 1, 2, 3]);
  assert.equal(new Set(["old", "", ...reply.content.map(({ id }) => id)]).size, 6);
  assert.equal(reply.content[1].id, "new");
});

Deno.test("malformed arguments stay a string, unless the response was cut", async () => {
  for (const [reason, input] of [["tool_calls", '{"n":'], ["length", {}]]) {
    assert.deepEqual((await send(sse(call(0, "a", "Read", '{"n":'), end(reason)))).reply.content, [use("a", input)]);
  }
});

Deno.test("finish reasons are translated, and an unknown one is passed on", async () => {
  const reasons = { stop: "end_turn", length: "max_tokens", content_filter: "refusal", abort: "abort" };
  for (const [given, expected] of Object.entries(reasons)) {
    assert.equal((await send(sse(delta({ content: "Hi" }), end(given)))).reply.stop_reason, expected);
  }
  const { reply } = await send(sse(delta({ refusal: "I will" }), delta({ refusal: " not." }), end("stop")));
  assert.deepEqual([reply.stop_reason, reply.stop_details], ["refusal", { explanation: "I will not." }]);
});

/** The message that a reply of `chunks` becomes in the next request, which goes to `provider`. */
async function sendBack(chunks, provider = "box") {
  const { reply: { content, state } } = await send(sse(...chunks, end("stop")));
  const { body } = await send(sse(end("stop")), { provider, messages: [{ role: "assistant", content, state }] });
  return body.messages[1];
}

Deno.test("a server's own fields go back as they came, and only to it", async () => {
  const plain = { role: "assistant", content: "Yes" };
  for (
    const fields of [
      { reasoning_content: "Hm" },
      { reasoning_content: "" },
      { reasoning: "Hm", reasoning_details: [{ type: "reasoning.encrypted", data: "c2ln" }] },
      { extra_content: { google: { thought_signature: "c2ln" } } },
    ]
  ) {
    const chunks = [delta(fields), delta({ content: "Yes", reasoning_content: null })];
    assert.deepEqual([await sendBack(chunks), await sendBack(chunks, "other")], [{ ...plain, ...fields }, plain]);
  }
});

Deno.test("a call's id and signature go to no other provider", async () => {
  const signed = { id: "c__thought__a+b/c=", function: { name: "Read" }, extra_content: { google: {} } };
  const { tool_calls: [{ id, extra_content }] } = await sendBack([delta({ tool_calls: [signed] })], "other");
  assert.match(id, /^call_[\da-f]+$/);
  assert.equal(extra_content, undefined);
});

Deno.test("the pieces of a reasoning detail are joined under their signature", async () => {
  const piece = (more) => ({ type: "reasoning.text", index: 0, ...more });
  const sealed = { type: "reasoning.encrypted", index: 0, data: "AA" };
  const pieces = [
    piece({ text: "Let", signature: "" }),
    piece({ text: " me" }),
    piece({ signature: "s" }),
    sealed,
    sealed,
  ];
  const { reasoning_details } = await sendBack(pieces.map((one) => delta({ reasoning_details: [one] })));
  assert.deepEqual(reasoning_details, [piece({ text: "Let me", signature: "s" }), sealed, sealed]);
});

Deno.test("content in chunks is text and thinking, and goes back in chunks", async () => {
  const thinking = (said) => ({ type: "thinking", thinking: [text(said)] });
  const chunks = [[thinking("H")], [thinking("m"), text("Ye"), { type: "reference" }], "s"].map((content) =>
    delta({ content })
  );
  assert.deepEqual((await sendBack(chunks)).content, [thinking("Hm"), text("Yes")]);
  assert.equal((await sendBack(chunks, "other")).content, "Yes");
});

Deno.test("long tool names are sent short and distinct, and a call gets its full name back", async () => {
  const tools = ["a", "b"].map((middle) => ({ ...READ, name: `mcp__${"x".repeat(30)}${middle}${"y".repeat(60)}` }));
  const messages = [assistant(use("old", {}, tools[1].name))];
  const { body } = await send(sse(end("stop")), { tools, messages });
  const [first, second] = body.tools.map((tool) => tool.function.name);
  assert.deepEqual([first.length, first === second, body.messages[1].tool_calls[0].function.name], [64, false, second]);
  const { reply } = await send(sse(call(0, "a", second, "{}"), end("tool_calls")), { tools });
  assert.equal(reply.content[0].name, tools[1].name);
});

Deno.test("a stream with no finish reason is a failure that counts what came", async () => {
  const { failure } = await send(sse(delta({ content: "Approved" })));
  assert.deepEqual([failure.retryable, failure.receivedBytes], [true, 8]);
});

Deno.test("silence is a failure, before the headers or after them", async () => {
  const mute = ({ signal }) => new Promise((_, reject) => signal.onabort = () => reject(signal.reason));
  for (const respond of [mute, streamed((stream) => stream.enqueue(event(delta({ content: "Hi" }))))]) {
    const { failure } = await send(respond, {}, { silenceMs: 30 });
    assert.deepEqual([failure.message, failure.abandoned], ["the provider went silent", true]);
  }
});

Deno.test("comments keep a stream alive, and a break after the finish reason loses nothing", async () => {
  const slow = streamed(async (stream) => {
    for (let i = 0; i < 12; i++) stream.enqueue(await delay(50, ": working\n\n"));
    stream.enqueue(event(end("stop")));
    stream.error(await delay(50, new Error("reset")));
  });
  assert.equal((await send(slow, {}, { silenceMs: 500 })).reply.stop_reason, "end_turn");
});

Deno.test("an abort in the middle of a stream is a cancellation", async () => {
  const controller = new AbortController();
  const respond = streamed(async (stream) => {
    stream.enqueue(event(delta({ content: "Hi" })));
    controller.abort(await delay(20));
  });
  assert.equal((await send(respond, {}, {}, controller.signal)).cancelled, true);
});

Deno.test("errors are typed, in a response or in a stream, and never retried here", async () => {
  const tooLong = { code: 400, type: "exceed_context_size_error", message: "exceeds the available context size" };
  const refuse = (status, body) => () => Response.json(body, { status, headers: { "x-request-id": "req_1" } });
  for (const respond of [refuse(400, { error: tooLong }), refuse(400, tooLong), sse({ error: tooLong })]) {
    assert.equal((await send(respond)).failure.tooLong, true);
  }
  const { failure, count } = await send(refuse(429, { error: { message: "Slow down", type: null, code: null } }));
  assert.deepEqual([failure.message, failure.retryable, count], ["429: Slow down (request-id req_1)", true, 1]);
  const broken = await send(() => Promise.reject(new TypeError("refused")));
  assert.match(broken.failure.message, /cannot connect: refused/);
});
