// Whole runs against a chat server whose replies are scripted.
import assert from "node:assert/strict";
import { collectEvents } from "../testing/collect_events.ts";
import { Workbench } from "../testing/workbench.ts";

const countTokens = (body) => Math.ceil(JSON.stringify(body).length / 3);

/** A turn is a delta, or the message of a refusal. */
async function serve(w, turns, options = {}) {
  const requests = [];
  const fetch = (_, init) => {
    const turn = turns[requests.push(JSON.parse(init.body)) - 1];
    if (typeof turn === "string") return Promise.resolve(Response.json({ error: { message: turn } }, { status: 400 }));
    const usage = { prompt_tokens: countTokens(requests.at(-1)), completion_tokens: 10 };
    const chunk = { choices: [{ delta: turn, finish_reason: "stop" }], usage };
    return Promise.resolve(new Response(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`));
  };
  const settings = {
    "model-aliases": { local: { provider: "box", model: "small" } },
    deputy: {
      providers: { box: { kind: "openai", baseURL: "http://127.0.0.1:1/v1" } },
      prices: { small: { input: 1, output: 1, contextWindow: 16_384, effort: true } },
    },
  };
  w.write({ ".claude/settings.json": JSON.stringify(settings) });
  const events = await collectEvents("The task.", { cwd: w.work, env: w.env, fetch, model: "local", ...options });
  return { requests, events, result: events.at(-1) };
}

const DONE = { content: "Done." };

Deno.test("a call's id and state outlive a resume with another prompt, and the output fits the window", async () => {
  using w = new Workbench();
  const call = {
    id: "call_1__thought__Cr8B+c2ln/bmF0dXJl==",
    type: "function",
    function: { name: "Glob", arguments: '{"pattern":"*"}' },
    extra_content: { google: { thought_signature: "c2ln" } },
  };
  const first = await serve(w, [{ reasoning_content: "Hm", tool_calls: [call] }, DONE]);
  assert.ok(first.requests.every((body) => body.max_tokens > 8192 && body.max_tokens + countTokens(body) <= 16_384));
  assert.doesNotMatch(JSON.stringify(first.events), /thought_signature/);
  w.write({ "CLAUDE.md": "A new rule.\n" });
  const { requests: [{ messages }] } = await serve(w, [DONE], { resume: first.result.session_id });
  assert.deepEqual(messages[2], { role: "assistant", content: null, tool_calls: [call], reasoning_content: "Hm" });
  assert.equal(messages[3].tool_call_id, call.id);
});

Deno.test("a call that comes as text is never run: it is asked for again, and then fails the run", async () => {
  using w = new Workbench();
  const markup = { content: '<tool_call>{"name": "Glob", "arguments": {"pattern": "*"}}</tool_call>' };
  const again = await serve(w, [markup, DONE]);
  assert.deepEqual([again.result.result, again.requests[1]], ["Done.", again.requests[0]]);
  const { result } = await serve(w, [markup, markup, DONE]);
  assert.equal(result.exit_code, 3);
  assert.match(JSON.stringify(result), /wrote a tool call as text/);
});

Deno.test("a fix that overrides the chosen effort warns", async () => {
  using w = new Workbench();
  const said = [];
  const options = { effort: "high", stderr: (line) => said.push(line) };
  const { requests } = await serve(w, ["set reasoning_effort to 'none'", DONE], options);
  assert.deepEqual(requests.map((body) => body.reasoning_effort), ["high", "none"]);
  assert.match(said.join(), /small refused the effort high/);
});
