import { processIo } from "./lib/cli/io.ts";
import { main } from "./lib/cli/program.ts";

// A read of an idle stdin may still be pending, so the process does not end by itself.
Deno.exit(await main(Deno.args, processIo()));
