import assert from "node:assert/strict";
import { query, replay } from "../../../mod.ts";
import { sleep } from "../../host/timers.ts";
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
