import assert from "node:assert/strict";
import { resolveEndpoint } from "./endpoint.ts";
import { openProvider } from "./providers.ts";

const text = (text) => ({ type: "text", text });
const user = (...content) => ({ role: "user", content });
const use = (id, input = {}, name = "Read") => ({ type: "tool_use", id, name, input });
const result = (id, content) => ({ type: "tool_result", tool_use_id: id, content });
const READ = { name: "Read", description: "Reads.", input_schema: { type: "object" } };
const REQUEST = { provider: "box", model: "m", maxTokens: 50, system: "", tools: [], messages: [user(text("Hi"))] };

const thought = (id, more) => ({ type: "reasoning", id, summary: [], encrypted_content: `sealed ${id}`, ...more });
const message = (text, more) => (
  { type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text }], ...more }
);
const call = (id, json = "{}", name = "Read") => (
  { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: json }
);
const CREATED = { type: "response.created", response: { id: "resp_1", model: "m-1", output: [] } };
const delta = (kind, delta, output_index = 0) => ({ type: `response.${kind}.delta`, delta, output_index });
const done = (item) => ({ type: "response.output_item.done", item });
const end = (status, more) => ({ type: `response.${status}`, response: { ...CREATED.response, status, ...more } });
const sse = (...events) => () =>
  new Response([CREATED, ...events].map((one) => `event: ${one.type}\ndata: ${JSON.stringify(one)}\n\n`).join(""));
const answer = (...items) => sse(...items.map(done), end("completed"));

async function send(respond, request = {}, watcher = undefined, settings = { api: "responses" }) {
  const sent = {};
  const providers = { box: { kind: "openai", baseURL: "http://127.0.0.1/v1", ...settings } };
  const provider = await openProvider(resolveEndpoint("box", { providers, providerEnv: {} }), (url, init) => {
    Object.assign(sent, { url: String(url), body: JSON.parse(init.body) });
    return Promise.resolve(respond(sent.body));
  });
  return { ...await provider.send({ ...REQUEST, ...request }, undefined, watcher), ...sent };
}

/** The items in which a response of `items` goes back, after `change` has had its message. */
async function sendBack(items, change = (message) => message, request = {}) {
  const { reply: { content, state } } = await send(answer(...items));
  const stored = JSON.parse(JSON.stringify({ role: "assistant", content, state }));
  return (await send(answer(), { messages: [change(stored)], ...request })).body.input;
}

Deno.test("OpenAI's own address gets the Responses API, and any other chat, unless `api` says otherwise", async () => {
  for (
    const [baseURL, api, path] of [
      ["https://api.openai.com/v1", undefined, "responses"],
      ["https://eu.api.openai.com/v1", undefined, "responses"],
      ["https://api.openai.com/v1", "chat", "chat/completions"],
      ["https://api.openai.com.example.com/v1", undefined, "chat/completions"],
      ["http://127.0.0.1/v1", undefined, "chat/completions"],
      ["http://127.0.0.1/v1", "responses", "responses"],
    ]
  ) assert.equal((await send(answer(), {}, undefined, { baseURL, api })).url, `${baseURL}/${path}`);
});

Deno.test("a conversation becomes input items, which are not stored", async () => {
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
  const pdf = { type: "document", source: { type: "base64", media_type: "application/pdf", data: "BBBB" } };
  const { body } = await send(answer(), {
    system: "Be brief.",
    tools: [READ],
    toolChoice: "none",
    effort: "high",
    messages: [
      user(pdf),
      { role: "assistant", content: [{ type: "thinking", thinking: "Hm", signature: "s" }, text("So"), use("a")] },
      user(result("a", [text("a.png"), image])),
    ],
  });
  const parameters = { type: "object", properties: {} };
  const parts = (...content) => ({ type: "message", role: "user", content });
  assert.deepEqual(body, {
    model: "m",
    max_output_tokens: 50,
    stream: true,
    store: false,
    include: ["reasoning.encrypted_content"],
    reasoning: { effort: "high" },
    tools: [{ type: "function", name: "Read", description: "Reads.", parameters, strict: false }],
    tool_choice: "none",
    instructions: "Be brief.",
    input: [
      parts({ type: "input_file", filename: "document.pdf", file_data: "data:application/pdf;base64,BBBB" }),
      { type: "message", role: "assistant", content: "So" },
      { type: "function_call", call_id: "a", name: "Read", arguments: "{}" },
      { type: "function_call_output", call_id: "a", output: "a.png" },
      parts(
        { type: "input_text", text: "Attached to the result of the tool call a:" },
        { type: "input_image", image_url: "data:image/png;base64,AAAA", detail: "auto" },
      ),
    ],
  });
});

Deno.test("a response goes back as it came, with its reasoning, phases and order", async () => {
  const items = [
    thought("rs_1", { summary: [{ type: "summary_text", text: "Hm" }] }),
    message("Looking.\n", { phase: "commentary" }),
    call("a", '{"n":1}'),
    thought("rs_2"),
    call("b__thought__c2ln/bmF0+dXJl=="),
    message("Done.", { id: "msg_2", phase: "final_answer" }),
  ];
  assert.deepEqual(await sendBack(items), items);
});

Deno.test("reasoning stays behind if it is another provider's, is hollow, or has lost what followed it", async () => {
  const bare = [{ type: "message", role: "assistant", content: "Hi" }];
  const withoutCalls = (message) => ({ ...message, content: message.content.slice(0, -1) });
  assert.deepEqual(await sendBack([thought("rs_1"), message("Hi")], undefined, { provider: "other" }), bare);
  assert.deepEqual(await sendBack([thought("rs_1", { encrypted_content: null }), message("Hi")]), bare);
  assert.deepEqual(await sendBack([message("Hi"), thought("rs_1"), call("a")], withoutCalls), bare);
  assert.deepEqual(await sendBack([message("Hi"), thought("rs_1")]), [message("Hi")]);
});

Deno.test("a long tool name is shortened on the way out, and whole on the way in", async () => {
  const name = `mcp__${"server".repeat(12)}__search`;
  const tools = [{ ...READ, name }];
  const { reply, body } = await send(({ tools }) => answer(call("a", "{}", tools[0].name))(), { tools });
  assert.deepEqual([body.tools[0].name.length, reply.content], [64, [use("a", {}, name)]]);
  const again = await send(answer(), { tools, messages: [{ role: "assistant", ...reply }] });
  assert.equal(again.body.input[0].name, body.tools[0].name);
});

Deno.test("text and reasoning are shown as they come, and cached tokens are counted once", async () => {
  const pieces = [];
  const usage = { input_tokens: 100, input_tokens_details: { cached_tokens: 60, cache_write_tokens: 9 } };
  const respond = sse(
    delta("reasoning_summary_text", "Hm"),
    ...[delta("output_text", "O", 1), delta("output_text", "ne", 1), delta("output_text", "Two", 2)],
    ...[message("One"), message("Two"), call("a", '{"n":1}')].map(done),
    end("completed", { usage: { ...usage, output_tokens: 7, total_tokens: 107 } }),
  );
  const { reply } = await send(respond, {}, { piece: ({ type, text }) => pieces.push(`${type} ${text}`) });
  assert.deepEqual(pieces, ["thinking Hm", "text O", "text ne", "text \n\nTwo"]);
  assert.deepEqual([reply.id, reply.model, reply.stop_reason], ["resp_1", "m-1", "tool_use"]);
  assert.deepEqual(reply.content, [text("One\n\nTwo"), use("a", { n: 1 })]);
  const expected = { input_tokens: 31, cache_read_input_tokens: 60, cache_creation_input_tokens: 9, output_tokens: 7 };
  assert.deepEqual(reply.usage, expected);
});

Deno.test("an incomplete or refused response is no answer", async () => {
  const reasons = { max_output_tokens: "max_tokens", content_filter: "refusal", max_messages: "max_tokens" };
  for (const [reason, expected] of Object.entries(reasons)) {
    const { reply } = await send(sse(end("incomplete", { incomplete_details: { reason }, output: [call("a", "{")] })));
    assert.deepEqual([reply.stop_reason, reply.content], [expected, [use("a")]]);
  }
  const { reply } = await send(answer(message("", { content: [{ type: "refusal", refusal: "I will not." }] })));
  assert.deepEqual([reply.stop_reason, reply.stop_details], ["refusal", { explanation: "I will not." }]);
});

Deno.test("a stream that stops early is a failure that counts what came", async () => {
  const events = [delta("output_text", "Approved"), done(message("Approved")), delta("function_call_arguments", "{")];
  const { failure } = await send(sse(...events));
  assert.deepEqual([failure.retryable, failure.receivedBytes], [true, 9]);
});

Deno.test("a failed response is retried unless its request is at fault, and its usage counts", async () => {
  const usage = { input_tokens: 100, output_tokens: 7 };
  const fail = async (code) => (await send(sse(end("failed", { error: { code, message: "No." }, usage })))).failure;
  const broken = await fail("server_error");
  assert.deepEqual([broken.message, broken.retryable, broken.usage.input_tokens], ["server_error: No.", true, 100]);
  assert.equal((await fail("rate_limit_exceeded")).rateLimited, true);
  assert.equal((await fail("context_length_exceeded")).tooLong, true);
  for (const code of ["invalid_prompt", "image_too_large", "bio_policy", "insufficient_quota"]) {
    assert.equal((await fail(code)).retryable, false, code);
  }
  for (const [code, retryable] of [["server_error", true], ["invalid_prompt", false]]) {
    const { failure } = await send(sse({ type: "error", code, message: "No." }));
    assert.deepEqual([failure.message, failure.retryable], ["error: No.", retryable]);
  }
});

Deno.test("a refusal that names its fix is corrected, and reasoning that cannot be read is left out", async () => {
  const refuse = (message, code) => Response.json({ error: { message, code } }, { status: 400 });
  const respond = ({ max_output_tokens, input }) => {
    if (max_output_tokens > 20) return refuse("Invalid 'max_output_tokens': expected a value <= 20, but got 50.");
    return input[0].type === "reasoning" ? refuse("Unreadable.", "invalid_encrypted_content") : answer(message("Ok"))();
  };
  const first = await send(answer(thought("rs_1"), message("Hi")));
  const { reply, body } = await send(respond, { messages: [{ role: "assistant", ...first.reply }] });
  assert.deepEqual([reply.content, body.max_output_tokens, body.input.length], [[text("Ok")], 20, 1]);
});
