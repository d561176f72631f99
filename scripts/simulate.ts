/** Usage: simulate.ts [COUNT] [FIRST_SEED]. Every 10th seed also gets a second run, and every 200th is crashed at every third line. */
import { simulate, simulateCrashes, simulateNextRun } from "../lib/testing/simulation/simulate.ts";

const [count = 10_000, first = 0] = Deno.args.map(Number);
const endings = new Map<string, number>();
let [agents, most, crashes, failed] = [0, 0, 0, 0];
for (let seed = first; seed < first + count; seed++) {
  try {
    const { result } = await simulate(seed);
    endings.set(result.terminal_reason, (endings.get(result.terminal_reason) ?? 0) + 1);
    [agents, most] = [agents + result.agents.length, Math.max(most, result.agents.length)];
    if (seed % 10 === 0) await simulateNextRun(seed);
    if (seed % 200 === 0) crashes += await simulateCrashes(seed, 3);
  } catch (error) {
    failed++;
    console.log(`seed ${seed}: ${String((error as Error).message).replace(/\s+/g, " ").slice(0, 300)}`);
  }
}
console.log(`${agents} agents, at most ${most} in a run; ${crashes} crashes resumed`);
console.log([...endings].sort((a, b) => b[1] - a[1]).map(([reason, runs]) => `${reason} ${runs}`).join(", "));
console.log(`${count - failed} passed, ${failed} failed`);
Deno.exit(failed ? 1 : 0);
