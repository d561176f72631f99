import { processIo } from "./lib/cli/process_io.ts";
import { main } from "./lib/cli/program.ts";
import { loggable } from "./lib/core/text/plain.ts";

// Stack traces are never shown, and collecting one slows down every check for a missing file.
Error.stackTraceLimit = 0;

// Left to the runtime, a library's stray error would end the process with the code of a blocked review, no result and
// no clean-up. Whatever depended on it still fails in the ordinary way.
const io = processIo();
for (const type of ["error", "unhandledrejection"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    const cause = (event as PromiseRejectionEvent).reason ?? (event as ErrorEvent).error;
    io.err(`deputy: warning: internal error: ${loggable(String(cause))}\n`);
  });
}

// A read of an idle stdin may still be pending, so the process does not end by itself.
const code = await main(Deno.args, io);
Deno.exit(await io.finish!(code));
