/** Usage: simulate_histories.ts [COUNT] [FIRST_SEED]. Holds the review from push to push to its property. */
import { simulateHistory } from "../lib/testing/simulation/histories.ts";

const [count = 2000, first = 0] = Deno.args.map(Number);
let [passed, blocked, failed] = [0, 0, 0];
for (let seed = first; seed < first + count; seed++) {
  try {
    const outcome = await simulateHistory(seed);
    [passed, blocked] = [passed + outcome.passed, blocked + outcome.blocked];
  } catch (error) {
    failed++;
    console.log(`seed ${seed}: ${error instanceof Error ? error.message : error}`);
  }
}
console.log(`${passed} pushes passed and ${blocked} blocked; ${count - failed} histories held, ${failed} did not`);
Deno.exit(failed ? 1 : 0);
