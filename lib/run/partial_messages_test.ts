import assert from "node:assert/strict";
import { main } from "../cli/program.ts";
import { chunkFrame } from "../testing/cloud_handlers.ts";
import { agentFile, call, scripted, until, Workbench } from "../testing/workbench.ts";

const SECRET = "tok-0123456789";
const PIECES = ["Here ", "is tok-01", "234", "56789 and tok"];
const INPUT_PIECES = ['{"pattern":"tok-0123', '456789"}'];
const delta = (index, delta) => ({ type: "content_block_delta", index, delta });

const MESSAGES_EVENTS = [
  { type: "message_start", message: { id: "m", model: "m", usage: { input_tokens: 10, output_tokens: 1 } } },
  { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
  ...PIECES.map((text) => delta(0, { type: "text_delta", text })),
  { type: "content_block_stop", index: 0 },
  { type: "content_block_start", index: 1, content_block: { type: "tool_use", id: "call", name: "Glob", input: {} } },
  ...INPUT_PIECES.map((partial_json) => delta(1, { type: "input_json_delta", partial_json })),
  { type: "content_block_stop", index: 1 },
  { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 5 } },
  { type: "message_stop" },
];
const CHAT_CHUNKS = [
  { delta: { role: "assistant" } },
  { delta: { content: "" } },
  ...PIECES.map((content) => ({ delta: { content } })),
  { delta: { tool_calls: [{ index: 0, id: "call", function: { name: "Glob" } }] } },
  ...INPUT_PIECES.map((piece) => ({ delta: { tool_calls: [{ index: 0, function: { arguments: piece } }] } })),
  { finish_reason: "tool_calls" },
].map((choice) => ({ id: "m", model: "m", choices: [choice] }));

const bytesOf = (text) => new TextEncoder().encode(text);
const SSE = MESSAGES_EVENTS.map((event) => bytesOf(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`));
const FRAMES = {
  anthropic: SSE,
  foundry: SSE,
  vertex: SSE,
  bedrock: MESSAGES_EVENTS.map((event) => chunkFrame(JSON.stringify(event))),
  openai: CHAT_CHUNKS.map((chunk) => bytesOf(`data: ${JSON.stringify(chunk)}\n\n`)),
};
const PLACES = { vertex: { region: "r", project: "p" }, bedrock: { region: "r" } };

const streamedIn = (events) => events.filter(({ type }) => type === "stream_event");
const joined = (events, key) => events.map(({ event }) => event.delta?.[key] ?? "").join("");

for (const [kind, frames] of Object.entries(FRAMES)) {
  Deno.test(`${kind}: a response is shown while it arrives, without a secret that its deltas split`, async () => {
    using w = new Workbench();
    const ran = { code: 0, stdout: "", stderr: "" };
    // The rest of the response comes only once its first word has been printed.
    async function* body() {
      yield* frames.slice(0, 4);
      await until(() => ran.stdout.includes("Here "));
      yield* frames.slice(4);
    }
    const headers = { "content-type": kind === "bedrock" ? "application/vnd.amazon.eventstream" : "text/event-stream" };
    const provider = { kind, baseURL: "http://127.0.0.1:1/v1", apiKeyEnv: "DUMMY_KEY" };
    const entry = kind in PLACES ? { ...provider, ...PLACES[kind], apiKeyEnv: undefined, skipAuth: true } : provider;
    const settings = JSON.stringify({ deputy: { providers: { anthropic: entry } } });
    const flags = ["--output-format", "stream-json", "--include-partial-messages", "--max-turns", "1"];
    await main(["-p", "Hi.", ...flags, "--settings", settings], {
      env: { ...w.env, DUMMY_KEY: "dummy-key-1", DEPLOY_TOKEN: SECRET },
      cwd: w.work,
      fetchFor: () => () => Promise.resolve(new Response(ReadableStream.from(body()), { headers })),
      readStdin: () => Promise.resolve(new Uint8Array()),
      out: (text) => void (ran.stdout += text),
      err: (text) => void (ran.stderr += text),
    });
    const { events, result } = scripted(ran);
    assert.equal(result?.subtype, "error_max_turns", ran.stderr);
    const streamed = streamedIn(events);
    assert.equal(joined(streamed, "text"), "Here is [redacted] and tok");
    assert.equal(joined(streamed, "partial_json"), '{"pattern":"[redacted]"}');
    const block = "content_block_start (content_block_delta )+content_block_stop";
    const order = new RegExp(`^message_start ${block} ${block} message_delta message_stop$`);
    assert.match(streamed.map(({ event }) => event.type).join(" "), order);
    assert.ok(events.indexOf(streamed.at(-1)) < events.findIndex(({ type }) => type === "assistant"));
  });
}

Deno.test("a child's stream events name its call; the journal and the replay have all but them", async () => {
  using w = new Workbench();
  w.write(agentFile("helper"));
  const spawn = call("Agent", { description: "d", prompt: "Go.", subagent_type: "helper" });
  const script = { main: [spawn, "Done."], helper: ["Helped."] };
  const { events } = await w.run(script, "--include-partial-messages", "--record", "../r");
  const from = (callId) => streamedIn(events).filter((event) => event.parent_tool_use_id === callId);
  const { tool_use_id } = events.find(({ subtype }) => subtype === "task_started");
  assert.deepEqual([joined(from(tool_use_id), "text"), joined(from(null), "text")], ["Helped.", "Done."]);
  assert.doesNotMatch(w.read("../r"), /stream_event|text_delta/);
  const replayed = scripted(await w.cli(["replay", "../r"]));
  assert.deepEqual(replayed.events, events.filter(({ type }) => type !== "stream_event"));
});
