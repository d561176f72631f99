import assert from "node:assert/strict";
import { planContinuation } from "../core/runs/next_run.ts";
import { worstCase } from "../core/models/budget.ts";
import { PRICES } from "../core/models/prices.ts";
import { fc } from "../testing/mod.ts";
import { Budget } from "./budget.ts";
import { readResumableHistory } from "../journal/history.ts";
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
  const fromHistory = await play({
    ...scenario,
    start: planContinuation(await readResumableHistory(openMemoryJournal(left))),
  });
  const onceMore = await play({ ...scenario, start: planContinuation(fromHistory.history) });
  for (const { result } of [await play(scenario, left), fromHistory, onceMore]) {
    assert.deepEqual([result.exit_code, result.total_cost_usd], [4, 0]);
    assert.match(result.errors[0], /needed \$0\.0\d+, and \$0\.0000 was left; \$0\.2000 is held/);
  }
});

Deno.test("a response with no usage is charged, with a warning", async () => {
  const isUncounted = ({ outcome }) => outcome.reply && !Object.keys(outcome.reply.usage).length;
  for (let seed = 0; seed < 100; seed++) {
    const { performed, journal } = await play({ ...drawScenario(seed), faultRate: 0.3 });
    if (!performed.some(isUncounted)) continue;
    assert.match(journal, /came without its usage/);
    const lines = journal.trimEnd().split("\n").map((text) => JSON.parse(text));
    assert.ok(lines.every(({ type, cost }) => type !== "charge" || cost > 0));
    return;
  }
  assert.fail("no seed had a response without usage");
});

Deno.test("a larger cap never lets fewer requests run at once, and their worst cases fit the cap", async () => {
  const countAdmitted = async (cap, needs, working) => {
    const [budget, costs] = [new Budget(cap, () => working), []];
    for (const need of needs) {
      let answer = "wait";
      budget.reserve(need, true, new AbortController().signal).then((given) => answer = given);
      await Promise.resolve();
      if (typeof answer === "string") break;
      costs.push(worstCase(need, answer.maxTokens));
    }
    assert.ok(costs.reduce((sum, cost) => sum + cost, 0) <= cap);
    return costs.length;
  };
  const need = fc.record({
    facts: fc.constantFrom(...Object.values(PRICES)),
    promptTokens: fc.integer({ min: 1, max: 60_000 }),
    maxTokens: fc.constantFrom(100, 32_000, 64_000),
    wasCutOff: fc.boolean(),
  });
  const money = fc.nat(3000).map((mills) => mills * 1e6);
  await fc.assert(
    fc.asyncProperty(fc.array(need), money, money, fc.nat(12), async (needs, cap, more, working) => {
      assert.ok(await countAdmitted(cap + more, needs, working) >= await countAdmitted(cap, needs, working));
    }),
    { seed: 5, numRuns: 2000 },
  );
  const reviewers = Array(3).fill({ facts: PRICES["claude-opus-5-6"], promptTokens: 9000, maxTokens: 64_000 });
  for (const cap of [6e8, 1e9, 15e8]) assert.equal(await countAdmitted(cap, reviewers, 3), 3);
});
