import type { Secrets } from "../../core/secrets/redactor.ts";
import { StreamRedactor } from "../../core/secrets/stream_redactor.ts";
import { eachChunk } from "../capture.ts";
import { StreamDecoder } from "../../core/text/decode.ts";

const MAX_LOG_BYTES = 64 * 2 ** 20;

/** Appends a background command's output to its log, redacted. Output past the limit is dropped, and the log says so. */
export async function writeLog(output: ReadableStream<Uint8Array>, path: string, secrets: Secrets): Promise<void> {
  const [decoder, redactor] = [new StreamDecoder(), new StreamRedactor(secrets)];
  let room = MAX_LOG_BYTES;
  const append = (text: string): void => {
    try {
      if (text) Deno.writeTextFileSync(path, text, { append: true, create: false });
    } catch {
      // The disk is full, or the session is gone. The command must still be read, or it would block.
      room = 0;
    }
  };
  await eachChunk(output, (chunk) => {
    if (room <= 0) return;
    room -= chunk.length;
    append(redactor.add(decoder.add(chunk)));
    if (room <= 0) append(`\n[log truncated: the rest is past the limit of ${MAX_LOG_BYTES / 2 ** 20} MiB]\n`);
  });
  if (room > 0) append(redactor.add(decoder.end()) + redactor.end());
}
