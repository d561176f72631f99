/** The `Io` of this process. A reader that stalls or leaves can neither hang nor crash it. */
import { describeSystemError, readLoosely, tryStat, writeAll } from "../host/files.ts";
import { Outlet, type Stream } from "./outlet.ts";
import { onStop, pickExitCode, stopForClosedStdout, stops } from "./stop.ts";
import type { Io } from "./io.ts";
import { readStdin, streamStdin } from "./stdin.ts";

const O_NONBLOCK = 0o4000;

/** After a signal or the time limit, a reader that takes nothing for this long is given up. */
const STALL_MS = 1000;

const READER_POLL_MS = 250;

type Writable = Parameters<typeof writeAll>[0] & Stream;

export function processIo(): Io {
  const [stdout, stderr] = [tryStat("/dev/fd/1"), tryStat("/dev/fd/2")];
  const out = new Outlet();
  // One queue keeps the order of `2>&1`. Two keep a stalled stderr from holding up the result.
  const err = stdout?.ino === stderr?.ino && stdout?.dev === stderr?.dev ? out : new Outlet();
  let finishing: Promise<number | undefined> | undefined;
  const io: Io = {
    env: Deno.env.toObject(),
    cwd: Deno.cwd(),
    out: writer(1, stdout?.isFile ? undefined : out, (error) => {
      if (error instanceof Deno.errors.BrokenPipe) stopForClosedStdout();
      else io.fault = describeSystemError(error);
    }),
    err: writer(2, stderr?.isFile ? undefined : err),
    drained: async () => void await Promise.all([out.drained(), err.drained()]),
    // Once the reader is given up, it is not waited for again.
    finish: async (code) => await finishing ?? await (finishing = flush(out, err)) ?? code,
    readStdin: (isOptional) => readStdin((text) => io.err(`deputy: ${text}\n`), isOptional),
    streamStdin,
    isProcess: true,
  };
  if (Deno.build.os === "linux" && (stdout?.isFifo || stdout?.isSocket)) watchReader();
  return io;
}

/** Most formats write nothing until the end, so only `poll` can tell that stdout's reader has left before then. */
function watchReader(): void {
  let isClosed: (() => boolean) | undefined;
  const timer = setInterval(() => {
    try {
      if ((isClosed ??= openPoll())()) stopForClosedStdout();
    } catch {
      // This runtime may not call the C library. The next write tells.
      clearInterval(timer);
    }
  }, READER_POLL_MS);
}

function openPoll(): () => boolean {
  const { symbols } = Deno.dlopen("libc.so.6", { poll: { parameters: ["buffer", "u32", "i32"], result: "i32" } });
  // A `pollfd` for stdout that asks for no event. Errors and hang-ups are reported all the same.
  return () => symbols.poll(new Int32Array([1, 0]), 1, 0) > 0;
}

/** Writes until the first failure, and drops the rest. A file cannot stall, so it needs no `outlet`. */
function writer(descriptor: 1 | 2, outlet?: Outlet, onFailure?: (error: unknown) => void): (text: string) => void {
  let stream: Writable | undefined;
  let isBroken = false;
  const onError = (error: unknown): void => {
    isBroken = true;
    onFailure?.(error);
  };
  return (text) => {
    if (isBroken) return;
    stream ??= blockingStream(descriptor);
    if (outlet) return outlet.add({ stream, text, onError });
    try {
      writeAll(stream, text);
    } catch (error) {
      onError(error);
    }
  };
}

/** Waits for both readers. Gives the first stop's exit code if it gave up: at a stall, or at a second signal. */
async function flush(out: Outlet, err: Outlet): Promise<number | undefined> {
  const written = Promise.all([out.drained(0), err.drained(0)]).then(() => true);
  if (!stops.length) {
    const stopped = new Promise<false>((resolve) => onStop(() => resolve(false)));
    if (await Promise.race([written, stopped])) return undefined;
  }
  const progress = (): number => out.progress + err.progress;
  for (let seen = -1; progress() > seen;) {
    seen = progress();
    if (await Promise.race([written, new Promise((resolve) => setTimeout(resolve, STALL_MS))])) return undefined;
    if (stops.filter((stop) => stop !== "timeout").length > 1) break;
  }
  return pickExitCode(stops[0]!);
}

/**
 * A parent may hand over a pipe that does not block. When that is full, the runtime does not say how much of a write
 * went through, so none can be retried. Linux can open the same pipe afresh, and then it blocks.
 */
function blockingStream(descriptor: 1 | 2): Writable {
  try {
    const [, flags = "0"] = /^flags:\s*(\d+)/m.exec(readLoosely(`/proc/self/fdinfo/${descriptor}`)) ?? [];
    if (parseInt(flags, 8) & O_NONBLOCK) return Deno.openSync(`/proc/self/fd/${descriptor}`, { append: true });
  } catch {
    // It is a socket, or this is not Linux. A write that would block is then a fault.
  }
  return descriptor === 1 ? Deno.stdout : Deno.stderr;
}
