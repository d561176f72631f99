/** Usage: simulate.ts [COUNT] [FIRST_SEED] [workflows]. Some seeds also get a second run, and some are crashed. */
import { drawScenario } from "../lib/testing/simulation/scenario.ts";
import { drawWorkflowScenario } from "../lib/testing/simulation/workflows.ts";
import { simulate, simulateCrashes, simulateNextRun } from "../lib/testing/simulation/simulate.ts";

const [count = 10_000, first = 0] = Deno.args.map(Number);
const draw = Deno.args[2] === "workflows" ? drawWorkflowScenario : drawScenario;
/** Which seeds are crashed, and at which lines. */
const [crashEvery, lineStep] = draw === drawScenario ? [200, 3] : [10, 61];
const endings = new Map<string, number>();
let [agents, most, crashes, failed] = [0, 0, 0, 0];
for (let seed = first; seed < first + count; seed++) {
  try {
    const { result } = await simulate(seed, draw);
    endings.set(result.terminal_reason, (endings.get(result.terminal_reason) ?? 0) + 1);
    [agents, most] = [agents + result.agents.length, Math.max(most, result.agents.length)];
    if (seed % 10 === 0 && draw === drawScenario) await simulateNextRun(seed);
    if (seed % crashEvery === 0) crashes += await simulateCrashes(seed, lineStep, draw);
  } catch (error) {
    failed++;
    console.log(`seed ${seed}: ${String((error as Error).message).replace(/\s+/g, " ").slice(0, 300)}`);
  }
}
console.log(`${agents} agents, at most ${most} in a run; ${crashes} crashes resumed`);
console.log([...endings].sort((a, b) => b[1] - a[1]).map(([reason, runs]) => `${reason} ${runs}`).join(", "));
console.log(`${count - failed} passed, ${failed} failed`);
Deno.exit(failed ? 1 : 0);
