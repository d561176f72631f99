import { BadInput, messageOf } from "../core/bad_input.ts";
import type { ModelRequest } from "../core/runs/effects.ts";
import type { Env } from "../core/settings/merge.ts";
import { causeOf, statOf, writeAll } from "../host/files.ts";
import { Outlet, type Stream } from "./outlet.ts";
import { exitCodeOf, onStop, stops } from "./stop.ts";

/** A command's view of its process. `deputy test` gives each case one of its own. */
export interface Io {
  env: Env;
  cwd: string;
  out(text: string): void;
  err(text: string): void;
  /** Resolves once there is room for more output. Await it between writes to keep memory bounded. */
  drained(): Promise<void>;
  /** Waits until all output is written, and gives the exit code: `code`, unless a stop cut the output short. */
  finish?(code: number): Promise<number>;
  /** Empty on a terminal, or when nothing has come within `patienceMs`. */
  readStdin(patienceMs?: number): Promise<string>;
  /** Stdin as it comes. Absent where all of it is there from the start. */
  streamStdin?(): AsyncIterable<string>;
  /** It owns the process's signals and terminal. */
  isProcess: boolean;
  /** Why stdout could not be written, unless the reader merely left. */
  fault?: string;
  /** For tests: the `fetch` that carries one model request. */
  fetchFor?(request: ModelRequest): typeof fetch;
  /** For tests: the `fetch` that carries requests to GitHub or GitLab. */
  forgeFetch?: typeof fetch;
}

const MAX_STDIN_BYTES = 256 * 2 ** 20;
const RETRY_MS = 10;
const O_NONBLOCK = 0o4000;

/** After a signal or the time limit, a reader that takes nothing for this long is given up. */
const STALL_MS = 1000;

type Writable = Parameters<typeof writeAll>[0] & Stream;

export function processIo(): Io {
  const [stdout, stderr] = [statOf("/dev/fd/1"), statOf("/dev/fd/2")];
  const out = new Outlet();
  // One queue keeps the order of `2>&1`. Two keep a stalled stderr from holding up the result.
  const err = stdout?.ino === stderr?.ino && stdout?.dev === stderr?.dev ? out : new Outlet();
  let finishing: Promise<number | undefined> | undefined;
  const io: Io = {
    env: Deno.env.toObject(),
    cwd: Deno.cwd(),
    out: writer(1, stdout?.isFile ? undefined : out, (cause) => io.fault = cause),
    err: writer(2, stderr?.isFile ? undefined : err),
    drained: async () => void await Promise.all([out.drained(), err.drained()]),
    // Once the reader is given up, it is not waited for again.
    finish: async (code) => await finishing ?? await (finishing = flush(out, err)) ?? code,
    readStdin,
    streamStdin,
    isProcess: true,
  };
  return io;
}

/** Writes until the first failure, and drops the rest. A file cannot stall, so it needs no `outlet`. */
function writer(descriptor: 1 | 2, outlet?: Outlet, onFault?: (cause: string) => void): (text: string) => void {
  let stream: Writable | undefined;
  let isBroken = false;
  const onError = (error: unknown): void => {
    isBroken = true;
    if (!(error instanceof Deno.errors.BrokenPipe)) onFault?.(causeOf(error));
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
  if (!stops.length && await Promise.race([written, new Promise<false>((resolve) => onStop(() => resolve(false)))])) {
    return undefined;
  }
  const progress = (): number => out.progress + err.progress;
  for (let seen = -1; progress() > seen;) {
    seen = progress();
    if (await Promise.race([written, new Promise((resolve) => setTimeout(resolve, STALL_MS))])) return undefined;
    if (stops.filter((stop) => stop !== "timeout").length > 1) break;
  }
  return exitCodeOf(stops[0]!);
}

/**
 * A parent may hand over a pipe that does not block. When that is full, the runtime does not say how much of a write
 * went through, so none can be retried. Linux can open the same pipe afresh, and then it blocks.
 */
function blockingStream(descriptor: 1 | 2): Writable {
  try {
    const [, flags = "0"] = /^flags:\s*(\d+)/m.exec(Deno.readTextFileSync(`/proc/self/fdinfo/${descriptor}`)) ?? [];
    if (parseInt(flags, 8) & O_NONBLOCK) return Deno.openSync(`/proc/self/fd/${descriptor}`, { append: true });
  } catch {
    // It is a socket, or this is not Linux. A write that would block is then a fault.
  }
  return descriptor === 1 ? Deno.stdout : Deno.stderr;
}

async function readStdin(patienceMs?: number): Promise<string> {
  if (Deno.stdin.isTerminal()) return "";
  const buffer = new Uint8Array(64 * 1024);
  const read = (): Promise<number | null> => readChunk(buffer);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const silence = new Promise<null>((resolve) =>
    timer = patienceMs === undefined ? undefined : setTimeout(() => resolve(null), patienceMs)
  );
  let size = await Promise.race([read(), silence]);
  clearTimeout(timer);
  const decoder = new TextDecoder();
  let [text, total] = ["", 0];
  for (; size !== null; size = await read()) {
    if ((total += size) > MAX_STDIN_BYTES) throw new BadInput("stdin is larger than the limit of 256 MiB");
    text += decoder.decode(buffer.subarray(0, size), { stream: true });
  }
  return text + decoder.decode();
}

async function* streamStdin(): AsyncGenerator<string> {
  const [buffer, decoder] = [new Uint8Array(64 * 1024), new TextDecoder()];
  for (let size; (size = await readChunk(buffer)) !== null;) {
    yield decoder.decode(buffer.subarray(0, size), { stream: true });
  }
}

/** A failed read must not pass for the end of a prompt or a patch. */
async function readChunk(buffer: Uint8Array): Promise<number | null> {
  for (;; await new Promise((resolve) => setTimeout(resolve, RETRY_MS))) {
    try {
      return await Deno.stdin.read(buffer);
    } catch (error) {
      // nohup leaves a stdin that is not open for reading.
      if (/bad file descriptor/i.test(messageOf(error))) return null;
      if ((error as Error).name !== "WouldBlock") throw new BadInput(`stdin cannot be read: ${causeOf(error)}`);
    }
  }
}
