/** Ends `deno task test` by saying why the tests that start a sandbox were skipped, if they were. */
import { probeSandbox } from "../lib/host/sandbox/probe.ts";

for (const [needsNetwork, what] of [[false, "a sandbox"], [true, "a sandbox with a domain list"]] as const) {
  const probe = await probeSandbox({ needsNetwork }, Deno.env.toObject());
  if (probe.ok) continue;
  console.log(`Skipped the tests that start ${what}: ${probe.cause}. To run them, ${probe.fix}.`);
  break;
}
