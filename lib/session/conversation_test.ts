// The model's turns here are scripted, and served to the real SDK by an API that checks signatures and size.
import assert from "node:assert/strict";
import { collectEvents } from "../testing/collect_events.ts";
import { conversationProblem } from "../testing/conversation_rules.ts";
import { call, Workbench } from "../testing/workbench.ts";
import { Conversation } from "./conversation.ts";

const text = (text) => ({ type: "text", text });
const use = (name, input, id = crypto.randomUUID()) => ({ type: "tool_use", id, name, input });
const blocksOf = (body, type) => body.messages.flatMap(({ content }) => content).filter((b) => b.type === type);
const bare = (blocks) =>
  blocks.filter(({ type }) => type !== "thinking").map(({ cache_control: _, ...block }) => block);
const refusal = (message) =>
  Response.json({ type: "error", error: { type: "invalid_request_error", message } }, { status: 400 });
const STALE = "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";

function signatureOf({ system, tools, messages }, count) {
  const prefix = JSON.stringify([system, tools, messages.slice(0, count).map(({ content }) => bare(content))]);
  return String([...prefix].reduce((hash, char) => (hash * 31 + char.charCodeAt(0)) | 0, 7));
}

function streamOf(content, stop_reason) {
  const events = [
    { type: "message_start", message: { id: "m", model: "m", usage: { input_tokens: 10, output_tokens: 1 } } },
    ...content.map((content_block, index) => ({ type: "content_block_start", index, content_block })),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ];
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** A turn is a list of blocks, `{content, stop}`, or a `Response`. */
async function serve(
  w,
  turns,
  { maxBytes = Infinity, maxSummaryBytes = maxBytes, badSummaries = [], prompt = "The task.", ...options } = {},
) {
  const [requests, summaries, refused] = [[], [], []];
  const fetch = async (input, init) => {
    const json = await new Request(input, init).text();
    const body = JSON.parse(json);
    const isStale = body.messages.some(({ content }, i) =>
      content.some((b) => b.signature && b.signature !== signatureOf(body, i))
    );
    const isTooLong = json.length > (body.tool_choice ? maxSummaryBytes : maxBytes);
    const problem = conversationProblem(body.messages) || (isStale && STALE) || (isTooLong && "prompt is too long");
    if (problem) return refused.push(problem), refusal(problem);
    if (body.tool_choice && badSummaries.length) return streamOf([], badSummaries.shift());
    if (body.tool_choice?.type === "none") return summaries.push(body), streamOf([text("THE-NOTES")], "end_turn");
    const turn = turns[requests.push(body) - 1];
    if (turn instanceof Response) return turn;
    const { content = turn, stop = content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn" } = turn;
    return streamOf([
      { type: "thinking", thinking: "", signature: signatureOf(body, body.messages.length) },
      ...content,
    ], stop);
  };
  const env = { ...w.env, ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_BASE_URL: "http://127.0.0.1:1" };
  const events = await collectEvents(prompt, {
    cwd: w.work,
    env,
    fetch,
    permissionMode: "acceptEdits",
    ...options,
  });
  return { requests, summaries, refused, events, result: events.at(-1) };
}

const DONE = [text("Done.")];
const writes = (count, chars) =>
  Array.from({ length: count }, (_, i) => [use("Write", { file_path: `f${i}`, content: "x".repeat(chars) })]);

Deno.test("thinking outlives a resume that changes nothing, and goes before one that does", async () => {
  using w = new Workbench();
  const resume = (await serve(w, [DONE])).result.session_id;
  const same = await serve(w, [DONE], { resume });
  w.write({ "CLAUDE.md": "A new rule.\n" });
  const changed = await serve(w, [DONE], { resume });
  assert.deepEqual(
    [same, changed].map(({ requests, refused }) => [blocksOf(requests[0], "thinking").length, refused]),
    [[1, []], [0, []]],
  );
});

Deno.test("a refusal of stale thinking is recovered from once", async () => {
  using w = new Workbench();
  const glob = () => [use("Glob", { pattern: "*" })];
  const once = await serve(w, [glob(), refusal(STALE), DONE]);
  assert.deepEqual([once.result.exit_code, blocksOf(once.requests[2], "thinking")], [0, []]);
  assert.equal((await serve(w, [glob(), refusal(STALE), refusal(STALE)])).result.exit_code, 5);
});

Deno.test("blocks that the API would refuse do not go back to it", async () => {
  using w = new Workbench();
  const first = [
    { type: "text" },
    text("half \ud83d"),
    use("Glob", "ls", "a_1"),
    use("Glob", '{"pattern":"*"}', "a_1"),
  ];
  const { requests: [, body], result } = await serve(w, [first, DONE]);
  assert.equal(result.exit_code, 0);
  assert.deepEqual(blocksOf(body, "tool_use").map(({ id, input }) => [id, input]), [["a_1", {}], ["a_1_2", {
    pattern: "*",
  }]]);
  assert.deepEqual(blocksOf(body, "tool_result").map(({ is_error }) => !!is_error), [true, false]);
  assert.equal(blocksOf(body, "text").at(-1).text, "half \ufffd");
});

Deno.test("an unfinished response is asked for again once", async () => {
  using w = new Workbench();
  for (const stop of ["tool_use", "content_filter"]) {
    const half = { content: [text("First I will")], stop };
    const again = await serve(w, [half, DONE], { maxTurns: 1 });
    assert.deepEqual([again.result.result, again.requests[1]], ["Done.", again.requests[0]]);
    assert.equal((await serve(w, [half, half, DONE])).result.exit_code, 3);
  }
});

Deno.test("a number sent as a string is repaired", async () => {
  using w = new Workbench();
  w.write({ a: "one\ntwo\n" });
  const { requests } = await serve(w, [[use("Read", { file_path: "a", offset: "2" })], DONE]);
  assert.match(blocksOf(requests[1], "tool_result")[0].content, /^\s*2\W+two/);
});

Deno.test("compaction keeps the present task, takes no turn, and survives a resume", async () => {
  using w = new Workbench();
  const resume = (await serve(w, [DONE])).result.session_id;
  const limits = { maxBytes: 120_000, maxSummaryBytes: 60_000, maxTurns: 13 };
  const run = await serve(w, [...writes(12, 20_000), DONE], { ...limits, resume, prompt: "The second task." });
  assert.deepEqual([run.result.result, [...new Set(run.refused)]], ["Done.", ["prompt is too long"]]);
  const boundaries = run.events.filter(({ subtype }) => subtype === "compact_boundary");
  assert.ok(boundaries.length > 1 && boundaries.length === run.summaries.length);
  assert.equal(boundaries[0].compact_metadata.trigger, "auto");
  const later = await serve(w, [DONE], { ...limits, resume, prompt: "Go on." });
  assert.deepEqual(later.refused, []);
  assert.match(JSON.stringify(later.requests[0].messages), /The task\..*THE-NOTES.*The second task\..*f11/);
});

Deno.test("one turn that is larger than the context is clipped for its summary", async () => {
  using w = new Workbench();
  const { result, summaries } = await serve(w, [...writes(1, 300_000), DONE], { maxBytes: 100_000 });
  assert.deepEqual([result.result, summaries.length], ["Done.", 1]);
});

Deno.test("one turn that is too long from many short strings is summarized from an excerpt", async () => {
  using w = new Workbench();
  const turn = [use("Glob", { pattern: Array(30_000).fill("*.ts") })];
  const { result, summaries } = await serve(w, [turn, DONE], { maxBytes: 100_000 });
  assert.deepEqual([result.result, summaries.length], ["Done.", 1]);
});

Deno.test("a response with no summary is followed by a shorter request, but not without end", async () => {
  using w = new Workbench();
  const run = (badSummaries) => serve(w, [...writes(8, 20_000), DONE], { maxBytes: 120_000, badSummaries });
  assert.equal((await run(["model_context_window_exceeded", "refusal"])).result.result, "Done.");
  const silences = Array(10).fill("end_turn");
  assert.deepEqual([(await run(silences)).result.exit_code, silences.length], [5, 6]);
});

Deno.test("a scripted run compacts ahead of time, asks PreCompact, and replays", async () => {
  using w = new Workbench();
  const main = [...writes(10, 12_000).map(([{ input }]) => call("Write", input)), "Done."];
  const run = (command, ...flags) => {
    const prices = { tiny: { input: 1, output: 1, contextWindow: 30_000, maxTokens: 4000 } };
    const hooks = { PreCompact: [{ matcher: "auto", hooks: [{ type: "command", command }] }] };
    return w.run(
      { main },
      "--model",
      "tiny",
      "--permission-mode",
      "acceptEdits",
      "--settings",
      JSON.stringify({ hooks, deputy: { prices } }),
      ...flags,
    );
  };
  const compacts = ({ events }) => events.some(({ subtype }) => subtype === "compact_boundary");
  const allowed = await run('grep -q \'"trigger":"auto"\' && touch fired', "--record", "../r");
  assert.deepEqual([allowed.result.result, allowed.result.num_turns, compacts(allowed), w.has("fired"), w.has("f9")], [
    "Done.",
    11,
    true,
    true,
    true,
  ]);
  assert.equal((await w.cli(["replay", "../r"])).stdout, allowed.stdout);
  assert.equal(compacts(await run("exit 2")), false);
});

Deno.test("images are limited whether they were stored, inherited, added or brought back by compaction", () => {
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
  const recorder = { note() {} };
  const leftIn = (conversation) => {
    conversation.limitImages();
    return blocksOf(conversation, "image").length;
  };
  const stored = new Conversation("0", recorder, [{ role: "user", content: Array(21).fill(image) }]);
  const fork = new Conversation("0.1", recorder);
  fork.inherit(stored, true);
  assert.deepEqual([leftIn(stored), leftIn(fork)], [20, 20]);
  stored.addUserMessage([image]);
  stored.addUserMessage([text("Go on.")]);
  assert.equal(leftIn(stored), 10);
  stored.addUserMessage(Array(21).fill(image), true);
  assert.equal(leftIn(stored), 20);
  stored.compact(stored.messages.length, "A summary.");
  assert.equal(leftIn(stored), 20);
});
