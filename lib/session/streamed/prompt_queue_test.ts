import assert from "node:assert/strict";
import { query, replay } from "../../../mod.ts";
import { sleep } from "../../host/timers.ts";
import { fetchThrough, messagesHandlers } from "../../testing/mod.ts";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";

/** Sends each prompt `pauseMs` after the result of the one before, and checks that the run replays. */
async function converse(bench, prompts, options, pauseMs = 0) {
  const seen = { events: [], results: [] };
  let wake;
  async function* send() {
    for (const content of prompts) {
      const answered = new Promise((resolve) => wake = resolve);
      yield { type: "user", message: { role: "user", content } };
      await answered;
      await sleep(pauseMs);
    }
  }
  const base = { cwd: bench.work, env: bench.env, stderr() {}, record: bench.path(`../${crypto.randomUUID()}.jsonl`) };
  try {
    for await (const event of query({ prompt: send(), options: { ...base, ...options } })) {
      seen.events.push(event);
      if (event.type !== "result") continue;
      seen.results.push(event);
      wake();
    }
  } catch (error) {
    seen.thrown = error.message;
  }
  assert.equal(JSON.stringify((await replay(base.record)).events), JSON.stringify(seen.events));
  return seen;
}

const spawn = (subagent_type) => call("Agent", { prompt: "Look.", subagent_type });

Deno.test("each prompt needs each required agent, and the run ends as the last prompt did", async () => {
  using bench = new Workbench();
  bench.write({ ...agentFile("a"), ...agentFile("b") });
  const script = { main: [spawn("a"), spawn("b"), "ONE", spawn("a"), "TWO"], a: ["Seen."], b: ["Seen."] };
  const { results, thrown } = await converse(bench, ["One.", "Two."], { script, requireAgents: ["a, b"] });
  assert.deepEqual(results.map((one) => one.terminal_reason), ["completed", "required_agent_missing"]);
  assert.match(thrown, /exit code 3/);
  assert.equal((await bench.run(script, "--require-agent", "a,b")).code, 0);
  assert.equal((await bench.run(script, "--require-agent", "a,explore")).code, 3);
  assert.equal((await bench.run(script, "--require-agent", "a,")).code, 2);
});

Deno.test("the time limit adds up the time at work, and leaves out the time between prompts", async () => {
  using bench = new Workbench();
  const idle = await converse(bench, ["One.", "Two."], { script: { main: ["ONE", "TWO"] }, timeoutSeconds: 2 }, 2100);
  assert.deepEqual([idle.thrown, ...idle.results.map((one) => one.result)], [undefined, "ONE", "TWO"]);
  const work = call("Bash", { command: "sleep 2" });
  const options = { script: { main: [work, "ONE", work, "TWO"] }, timeoutSeconds: 3.9, allowedTools: ["Bash"] };
  const busy = await converse(bench, ["One.", "Two."], options, 50);
  assert.deepEqual(busy.results.map((one) => one.subtype), ["success", "error_timeout"]);
});

const bash = (command) => ({ Bash: { command } });
const decide = (answer) => ({
  PreToolUse: [{ hooks: [(input) => ({ hookSpecificOutput: { permissionDecision: answer(input) } })] }],
});

Deno.test("a deferred call waits, with those after it, until a resume asks the hook again", async () => {
  using bench = new Workbench();
  const asked = [];
  const guard = (second) =>
    decide(({ tool_input: { command } }) => (asked.push(command), command.includes("two") ? second : "allow"));
  const script = { main: [{ tools: ["one", "two", "three"].map((word) => bash(`echo ${word} >> log`)) }] };
  const outputFormat = { type: "json_schema", schema: { type: "object" } };
  const first = await converse(bench, ["Go.", "Again."], { script, outputFormat, hooks: guard("defer") });
  for (const result of first.results) {
    assert.deepEqual([result.is_error, result.stop_reason, result.structured_output], [
      false,
      "tool_deferred",
      undefined,
    ]);
    assert.equal(result.deferred_tool_use.input.command, "echo two >> log");
  }
  assert.equal(Deno.readTextFileSync(bench.path("log")), "one\n");

  const resume = first.results[0].session_id;
  const second = await converse(bench, [""], { script: { main: ["DONE"] }, resume, hooks: guard("allow") });
  assert.deepEqual([second.results[0].result, second.results[0].deferred_tool_use], ["DONE", undefined]);
  assert.equal(Deno.readTextFileSync(bench.path("log")), "one\ntwo\nthree\n");
  assert.deepEqual(asked.map((command) => command.split(" ")[1]), ["one", "two", "two", "two", "three"]);
});

Deno.test("defer denies for a child, and another hook's denial beats it", async () => {
  using bench = new Workbench();
  const touch = { tools: [bash("touch ran")] };
  const script = { main: [spawn("general-purpose"), touch, "DONE"], "general-purpose": [touch, "Denied."] };
  const defers = decide(({ tool_name }) => tool_name === "Bash" ? "defer" : "allow");
  const denies = decide(({ tool_name, agent_id }) => tool_name === "Bash" && !agent_id ? "deny" : "allow");
  const hooks = { PreToolUse: [...defers.PreToolUse, ...denies.PreToolUse] };
  const { results: [result] } = await converse(bench, ["Go."], { script, hooks });
  assert.deepEqual([result.result, ...result.permission_denials.map((one) => one.agent_id)], ["DONE", "0.1", "0"]);
});

/** Options that send requests to `bodies`, and answer them with `turns`. */
function capture(bench, turns, bodies, env = {}) {
  const answer = fetchThrough(messagesHandlers(turns));
  return {
    env: { ...bench.env, ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_BASE_URL: "http://127.0.0.1:1", ...env },
    fetch: (url, init) => (bodies.push(JSON.parse(init.body)), answer(url, init)),
  };
}

Deno.test("/clear empties the conversation, and its new id can be resumed", async () => {
  using bench = new Workbench();
  const bodies = [];
  const note = ({ source }) => ({ hookSpecificOutput: { additionalContext: `AT-${source}` } });
  const options = { ...capture(bench, ["ONE", "TWO"], bodies), hooks: { SessionStart: [{ hooks: [note] }] } };
  const { events, results } = await converse(bench, ["FIRST", "/clear", "SECOND"], options);
  const { session_id: before, new_conversation_id: after } = events.find(({ type }) => type === "conversation_reset");
  assert.notEqual(before, after);
  assert.deepEqual(results.map((one) => one.session_id), [before, after, after]);
  await converse(bench, ["THIRD"], { ...capture(bench, ["THREE"], bodies), resume: after });
  assert.deepEqual(bodies.map(({ messages }) => JSON.stringify(messages).match(/FIRST|SECOND|THIRD|AT-\w+/g)), [
    ["FIRST", "AT-startup"],
    ["SECOND", "AT-clear"],
    ["SECOND", "AT-clear", "THIRD"],
  ]);
});

Deno.test("thinking and a numeric effort reach the request in the form that the model takes", async () => {
  using bench = new Workbench();
  const send = async (options, env) => {
    const bodies = [];
    await converse(bench, ["Go."], {
      model: "claude-sonnet-4-5",
      ...capture(bench, ["Done."], bodies, env),
      ...options,
    });
    return bodies[0];
  };
  const enabled = (budget_tokens) => ({ type: "enabled", budget_tokens });
  const variable = { MAX_THINKING_TOKENS: "3000" };
  for (
    const [options, env, expected] of [
      [{}, variable, enabled(3000)],
      [{ maxThinkingTokens: 2000 }, variable, enabled(2000)],
      [{ thinking: { type: "enabled", budgetTokens: 99_000 }, maxThinkingTokens: 0 }, {}, enabled(30_976)],
      [{ thinking: { type: "disabled" } }, variable, undefined],
      [{ model: "opus" }, variable, { type: "adaptive" }],
      [{ model: "opus", maxThinkingTokens: 0 }, {}, undefined],
      [{ model: "haiku", maxThinkingTokens: 0 }, {}, { type: "disabled" }],
    ]
  ) assert.deepEqual((await send(options, env)).thinking, expected);
  const agents = { lead: { description: "Leads.", prompt: "You lead.", effort: 30 } };
  assert.equal((await send({ model: "opus", agents, agent: "lead" })).output_config.effort, "medium");
  assert.equal((await send({ model: "opus", effort: 90 })).output_config.effort, "max");
  const flags = [
    "--thinking",
    "adaptive",
    "--thinking-display",
    "omitted",
    "--max-thinking-tokens",
    "0",
    "--effort",
    "9",
  ];
  const { code, stderr } = await bench.run({ main: ["Done."] }, ...flags);
  assert.deepEqual([code, /thinking|effort/.test(stderr)], [0, false]);
});

Deno.test("an output style is named in init, and added to the system prompt", async () => {
  using bench = new Workbench();
  bench.write({ ".claude/output-styles/short.md": "---\nname: Terse\n---\nFEW-WORDS" });
  for (
    const [outputStyle, text, warns] of [["Terse", /FEW-WORDS/], ["Explanatory", /explain/], [
      "Gone",
      /main agent/,
      true,
    ]]
  ) {
    const [bodies, warnings] = [[], []];
    const options = { settings: { outputStyle }, stderr: (line) => warnings.push(line) };
    const { events } = await converse(bench, ["Go."], { ...capture(bench, ["Done."], bodies), ...options });
    assert.deepEqual([events[0].output_style, /no output style/.test(warnings.join())], [outputStyle, !!warns]);
    assert.match(bodies[0].system[0].text, text);
  }
});
