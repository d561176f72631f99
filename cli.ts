import { processIo } from "./lib/cli/io.ts";
import { main } from "./lib/cli/program.ts";

// No stack is ever shown, and each look for a file that is not there would pay for one.
Error.stackTraceLimit = 0;

// A read of an idle stdin may still be pending, so the process does not end by itself.
Deno.exit(await main(Deno.args, processIo()));
