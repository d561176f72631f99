import { Buffer } from "node:buffer";

const NEWLINE = 10;

/**
 * The whole answers in the output of `git cat-file --batch`: the first `maxBytes` of each blob, and undefined for
 * whatever is missing or no blob. The rest of a blob is never held.
 */
export async function parseBatch(
  output: AsyncIterable<Uint8Array>,
  maxBytes: number,
): Promise<(Uint8Array | undefined)[]> {
  const answers: (Uint8Array | undefined)[] = [];
  let header = "";
  let object: { size: number; read: number; kept?: Buffer } | undefined;
  for await (let chunk of output) {
    while (chunk.length) {
      if (object) {
        // A line break follows the content.
        const taken = Math.min(chunk.length, object.size + 1 - object.read);
        const { kept, read } = object;
        if (kept && read < kept.length) kept.set(chunk.subarray(0, kept.length - read), read);
        chunk = chunk.subarray(taken);
        if ((object.read += taken) <= object.size) continue;
        answers.push(kept);
        object = undefined;
        continue;
      }
      const end = chunk.indexOf(NEWLINE) + 1 || chunk.length;
      header += Buffer.from(chunk.subarray(0, end)).toString("latin1");
      chunk = chunk.subarray(end);
      if (!header.endsWith("\n")) continue;
      const [, type, digits] = /^\w+ (\w+) (\d+)\n/.exec(header) ?? [];
      const size = Number(digits);
      header = "";
      if (!type) answers.push(undefined);
      else object = { size, read: 0, kept: type === "blob" ? Buffer.alloc(Math.min(size, maxBytes)) : undefined };
    }
  }
  return answers;
}
