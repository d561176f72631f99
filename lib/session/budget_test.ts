import assert from "node:assert/strict";
import { planContinuation } from "../core/runs/next_run.ts";
import { readHistory } from "../journal/history.ts";
import { openMemoryJournal } from "../testing/simulation/memory_journal.ts";
import { drawScenario, quietScenario } from "../testing/simulation/scenario.ts";
import { play } from "../testing/simulation/simulate.ts";

function capped(maxBudgetUsd, script) {
  const scenario = quietScenario(script);
  return { ...scenario, start: { ...scenario.start, options: { ...scenario.start.options, maxBudgetUsd } } };
}

function upToFirstRequest(journal) {
  return journal.slice(0, journal.indexOf("\n", journal.indexOf('"kind":"model"')) + 1);
}

Deno.test("a request in flight at a kill keeps its reservation, which is not in the total", async () => {
  const scenario = capped(0.2, { main: ["Done."] });
  const whole = await play(scenario);
  assert.equal(whole.result.exit_code, 0);
  const left = upToFirstRequest(whole.journal);
  const fromHistory = await play({ ...scenario, start: planContinuation(await readHistory(openMemoryJournal(left))) });
  const onceMore = await play({ ...scenario, start: planContinuation(fromHistory.history) });
  for (const { result } of [await play(scenario, left), fromHistory, onceMore]) {
    assert.deepEqual([result.exit_code, result.total_cost_usd], [4, 0]);
    assert.match(result.errors[0], /needed \$0\.0\d+, and \$0\.0000 was left; \$0\.2000 is held/);
  }
});

Deno.test("a response with no usage is charged, with a warning", async () => {
  const isUncounted = ({ outcome }) => outcome.reply && !Object.keys(outcome.reply.usage).length;
  for (let seed = 0; seed < 100; seed++) {
    const { performed, journal, history } = await play({ ...drawScenario(seed), faultRate: 0.3 });
    if (!performed.some(isUncounted)) continue;
    assert.match(journal, /came without its usage/);
    assert.ok(history.agents.every(({ charges }) => charges.every(({ cost }) => cost > 0)));
    return;
  }
  assert.fail("no seed had a response without usage");
});
