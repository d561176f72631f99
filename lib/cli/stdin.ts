import { Buffer } from "node:buffer";
import { BadInput, getErrorMessage } from "../core/bad_input.ts";
import { describeSystemError, tryStat } from "../host/files.ts";
import { sleep } from "../host/timers.ts";

const MAX_STDIN_BYTES = 256 * 2 ** 20;
const CHUNK_BYTES = 64 * 1024;
/** How long to wait before reading again from a stdin that does not block. */
const RETRY_MS = 10;
/** How long stdin may take before the user is told, or an optional socket is given up. */
const PATIENCE_MS = 3000;

/**
 * All of stdin, and nothing from a terminal. With `isOptional`, a socket that stays silent counts as empty: Node's
 * `spawn` gives every child one, whether or not the parent means to write.
 */
export async function readStdin(notify: (text: string) => void, isOptional = false): Promise<Uint8Array> {
  if (Deno.stdin.isTerminal()) return new Uint8Array();
  const chunks: Uint8Array[] = [];
  const readAll = async (): Promise<void> => {
    let total = 0;
    for await (const chunk of streamStdin()) {
      if ((total += chunk.length) > MAX_STDIN_BYTES) throw new BadInput("stdin is larger than the limit of 256 MiB");
      chunks.push(chunk);
    }
  };
  const idle = Promise.withResolvers<void>();
  const timer = setTimeout(() => {
    if (isOptional && !chunks.length && tryStat("/dev/fd/0")?.isSocket) idle.resolve();
    else notify("waiting for stdin to end; if there is no input, add </dev/null");
  }, PATIENCE_MS);
  await Promise.race([readAll(), idle.promise]).finally(() => clearTimeout(timer));
  return Buffer.concat(chunks);
}

export async function* streamStdin(): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(CHUNK_BYTES);
  for (let size; (size = await readChunk(buffer)) !== null;) yield buffer.slice(0, size);
}

/** A failed read must not pass for the end of a prompt or a patch. */
async function readChunk(buffer: Uint8Array): Promise<number | null> {
  while (true) {
    try {
      return await Deno.stdin.read(buffer);
    } catch (error) {
      // nohup leaves a stdin that is not open for reading.
      if (/bad file descriptor/i.test(getErrorMessage(error))) return null;
      const wouldBlock = error instanceof Error && error.name === "WouldBlock";
      if (!wouldBlock) throw new BadInput(`stdin cannot be read: ${describeSystemError(error)}`);
    }
    await sleep(RETRY_MS);
  }
}
