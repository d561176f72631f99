import assert from "node:assert/strict";
import { simulate, simulateCrashes, simulateNextRun } from "../testing/simulation/simulate.ts";
import { drawWorkflowScenario } from "../testing/simulation/workflows.ts";

async function forSeeds(first, count, check) {
  const results = [];
  for (let seed = first; seed < first + count; seed++) {
    results.push(await check(seed).catch((cause) => Promise.reject(new Error(`seed ${seed}`, { cause }))));
  }
  return results;
}

Deno.test("over 1,000 seeds the budget, limits and rules hold, nothing deadlocks, and every run replays", async () => {
  const runs = await forSeeds(0, 1000, (seed) => simulate(seed).then(({ result }) => result));
  const endings = new Set(runs.map((result) => result.terminal_reason));
  for (const ending of ["completed", "budget_exhausted", "signal", "timeout", "api_error", "reviewer_incomplete"]) {
    assert.ok(endings.has(ending), `no seed ends in ${ending}`);
  }
  assert.ok(runs.some((result) => result.agents.length > 25));
  assert.ok(runs.some((result) => result.agents.some((row) => row.status === "expired")));
});

Deno.test("some seeds fill their contexts, and complete after a compaction", async () => {
  const runs = await forSeeds(0, 40, simulate);
  const hasCompacted = ({ events }) => events.some(({ subtype }) => subtype === "compact_boundary");
  assert.ok(runs.some((run) => hasCompacted(run) && run.result.terminal_reason === "completed"));
});

Deno.test("a run killed after a line, or inside one, resumes to a result and repeats no write", async () => {
  const crashes = await forSeeds(1, 6, (seed) => simulateCrashes(seed, 3));
  assert.ok(crashes.reduce((sum, count) => sum + count) > 300);
});

Deno.test("a second run goes on from whatever the first one left", async () => {
  const runs = await forSeeds(0, 60, simulateNextRun);
  assert.ok(runs.some(({ start }) => start.earlier.length > 5));
});

Deno.test("a seeded workflow replays, resumes after a kill, and never completes with a dead agent", async () => {
  const runs = await forSeeds(0, 80, (seed) => simulate(seed, drawWorkflowScenario));
  const endings = new Set(runs.map(({ result }) => result.terminal_reason));
  for (const ending of ["completed", "workflow_agent_failed", "workflow_script_failed", "budget_exhausted"]) {
    assert.ok(endings.has(ending), `no seed ends in ${ending}`);
  }
  await forSeeds(0, 4, (seed) => simulateCrashes(seed, 31, drawWorkflowScenario));
});
