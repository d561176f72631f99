import assert from "node:assert/strict";
import { isToolResult } from "../core/models/messages.ts";
import { quietScenario } from "../testing/simulation/scenario.ts";
import { play } from "../testing/simulation/simulate.ts";
import { call } from "../testing/workbench.ts";

const MINUTE = 60_000;
const spawn = (type, more = {}) => call("Agent", { prompt: "Do it.", subagent_type: type, ...more });
const send = (delayMs = 0) => ({ ...call("SendMessage", { to: "0.1", message: "More." }), delayMs });
const replies = ({ saved }) => saved[0].history.flatMap(({ content }) => content.filter(isToolResult));
const statuses = ({ result }) => result.agents.map((row) => row.status);

Deno.test("an ephemeral is reaped after 15 minutes, and not before", async () => {
  const after = (delayMs) =>
    play(quietScenario({ main: [spawn("explore"), "Done."], explore: [{ text: "Found.", delayMs }] }));
  assert.deepEqual(statuses(await after(15 * MINUTE - 1)), ["completed", "completed"]);
  const late = await after(16 * MINUTE);
  assert.deepEqual(statuses(late), ["completed", "expired"]);
  assert.match(replies(late)[0].content, /ephemeral child hit its TTL; re-spawn it/);
  assert.equal(late.result.duration_ms, 15 * MINUTE);
});

for (
  const [lane, background, minutes, words] of [["foreground", false, 30, "30 minutes"], [
    "background",
    true,
    120,
    "2 hours",
  ]]
) {
  Deno.test(`a child that reported in the ${lane} is released after ${words}`, async () => {
    const after = (ms) => {
      const main = [
        spawn("reader", { run_in_background: background }),
        ...background ? ["Waiting."] : [],
        send(ms),
        "Waiting.",
        "Done.",
      ];
      return play(quietScenario({ main, reader: [{ text: "First.", delayMs: 5 }, { text: "Second.", delayMs: 5 }] }));
    };
    const inTime = await after(minutes * MINUTE - 1);
    assert.equal(inTime.result.agents[1].turns, 2);
    assert.ok(JSON.stringify(inTime.saved[0].history).includes(`auto-released after ${words} of inactivity`));
    assert.match(replies(await after(minutes * MINUTE)).at(-1).content, /was released/);
  });
}

Deno.test("idle time adds up over runs, and keeps no run alive", async () => {
  const first = await play(
    quietScenario({ main: [spawn("reader"), { text: "Done.", delayMs: 20 * MINUTE }], reader: ["First."] }),
  );
  assert.equal(first.result.duration_ms, 20 * MINUTE);
  const next = (ms) =>
    play(quietScenario({ main: [send(ms), "Done.", "Done."], reader: ["Second."] }, [], first.saved));
  assert.equal(replies(await next(9 * MINUTE)).at(-1).is_error, undefined);
  assert.match(replies(await next(10 * MINUTE)).at(-1).content, /was released/);
});

Deno.test("Ctrl+B moves a foreground wait to the background, but not an ephemeral's", async () => {
  const slow = [{ text: "REPORT", delayMs: 9000 }];
  const key = [{ at: 1000, input: { type: "background" } }];
  const durable = await play(quietScenario({ main: [spawn("reader"), "Waiting.", "Done."], reader: slow }, key));
  assert.match(replies(durable)[0].content, /^Running in the background/);
  assert.equal(JSON.stringify(durable.saved[0].history).match(/REPORT/g).length, 1);
  const oneShot = await play(quietScenario({ main: [spawn("explore"), "Done."], explore: slow }, key));
  assert.match(replies(oneShot)[0].content, /REPORT/);
});

Deno.test("a person's message reaches a running child between its turns", async () => {
  const order = { at: 500, input: { type: "send", ticket: "t", agent: "0.1", message: "STEER" } };
  const reader = [{ text: "Unsteered.", delayMs: 1000 }, "Steered."];
  const run = await play(quietScenario({ main: [spawn("reader"), "Done."], reader }, [order]));
  assert.deepEqual(run.saved[1].history.map(({ role }) => role), ["user", "assistant", "user", "assistant"]);
  assert.match(replies(run)[0].content, /Steered\./);
});

Deno.test("the run's time limit stops every agent, and the result says so", async () => {
  const scenario = quietScenario({ main: [spawn("reader")], reader: [{ text: "Late.", delayMs: 61 * MINUTE }] });
  scenario.start.options.timeoutSeconds = 3600;
  const { result } = await play(scenario);
  assert.deepEqual([result.exit_code, result.subtype, statuses({ result })], [4, "error_timeout", [
    "stopped",
    "stopped",
  ]]);
});
