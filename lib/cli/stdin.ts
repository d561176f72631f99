import { BadInput, messageOf } from "../core/bad_input.ts";
import { causeOf } from "../host/files.ts";
import { sleep } from "../host/timers.ts";

const MAX_STDIN_BYTES = 256 * 2 ** 20;
const CHUNK_BYTES = 64 * 1024;
/** How long to wait before reading again from a stdin that does not block. */
const RETRY_MS = 10;

/** All of stdin. Empty on a terminal, or when nothing has come within `patienceMs`. */
export async function readStdin(patienceMs?: number): Promise<string> {
  if (Deno.stdin.isTerminal()) return "";
  const buffer = new Uint8Array(CHUNK_BYTES);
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

export async function* streamStdin(): AsyncGenerator<string> {
  const [buffer, decoder] = [new Uint8Array(CHUNK_BYTES), new TextDecoder()];
  for (let size; (size = await readChunk(buffer)) !== null;) {
    yield decoder.decode(buffer.subarray(0, size), { stream: true });
  }
}

/** A failed read must not pass for the end of a prompt or a patch. */
async function readChunk(buffer: Uint8Array): Promise<number | null> {
  while (true) {
    try {
      return await Deno.stdin.read(buffer);
    } catch (error) {
      // nohup leaves a stdin that is not open for reading.
      if (/bad file descriptor/i.test(messageOf(error))) return null;
      if ((error as Error).name !== "WouldBlock") throw new BadInput(`stdin cannot be read: ${causeOf(error)}`);
    }
    await sleep(RETRY_MS);
  }
}
