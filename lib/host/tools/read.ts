import type { Fields } from "../../core/data.ts";
import type { ToolOutcome, ToolRequest } from "../../core/runs/effects.ts";
import { decode, StreamDecoder } from "../../core/text/decode.ts";
import type { Redactor } from "../../core/secrets/redactor.ts";
import { tryStat } from "../files.ts";

/** @limit Tools: `Read` returns {value} lines. */
const MAX_LINES = 2000;
const MAX_LINE_CHARS = 2000;
const MAX_OUTPUT_CHARS = 256_000;
const CHUNK_BYTES = 64 * 1024;
/** As in git, a NUL within this many bytes of the start marks a file as binary. */
const BINARY_CHECK_BYTES = 8000;

/** A call of a tool that works on a path: the real path that was approved, or the folder where Bash starts. */
export type PathRequest = ToolRequest & { target: string };

/** Refuses folders, and pipes and devices, which could block for ever. */
export function requireFile(path: string, shown: unknown): Deno.FileInfo {
  const info = tryStat(path);
  if (!info) throw new Error(`${shown} does not exist`);
  if (!info.isFile) throw new Error(`${shown} is ${info.isDirectory ? "a folder; use Glob" : "not a regular file"}`);
  return info;
}

export async function read(
  { input, target }: PathRequest,
  redactor: Redactor,
  signal?: AbortSignal,
): Promise<string | ToolOutcome> {
  requireFile(target, input.file_path);
  try {
    return await readText(target, input, redactor, signal);
  } catch (error) {
    if (error instanceof BinaryFile) return await (await import("./image.ts")).readImage(target);
    throw error;
  }
}

class BinaryFile extends Error {}

async function readText(
  path: string,
  input: Fields,
  redactor: Redactor,
  signal?: AbortSignal,
): Promise<string> {
  const wanted = Number(input.limit) || Infinity;
  const first = Number(input.offset) || 1;
  const last = first + Math.min(wanted, MAX_LINES) - 1;
  const shown: string[] = [];
  let [lineNumber, chars, hasMore] = [0, 0, false];
  await eachLine(path, MAX_LINE_CHARS + redactor.margin + 1, signal, (line) => {
    if (++lineNumber < first) return true;
    hasMore = lineNumber > last || chars > MAX_OUTPUT_CHARS;
    if (hasMore) return false;
    const text = line.length > MAX_LINE_CHARS ? shortenLine(line, redactor) : line;
    chars += text.length;
    shown.push(`${lineNumber}\t${text}`);
    return true;
  });
  if (!shown.length) return lineNumber ? `The file has only ${lineNumber} lines.` : "The file is empty.";
  const isShort = hasMore && shown.length < wanted;
  return shown.join("\n") + (isShort ? `\n[truncated: the file goes on; read on with offset ${lineNumber}]` : "");
}

/** A cut may split a secret, which would then not be recognised. So the line is redacted first, with a margin. */
function shortenLine(line: string, { redact, margin }: Redactor): string {
  const isCut = line.length > MAX_LINE_CHARS + margin;
  const whole = isCut ? redact(line).slice(0, -margin - 1) : redact(line);
  return isCut || whole.length > MAX_LINE_CHARS ? `${whole.slice(0, MAX_LINE_CHARS)} [line truncated]` : whole;
}

/** Gives `take` the first `keep` characters of each line until it returns false. Memory does not grow with the file. */
async function eachLine(
  path: string,
  keep: number,
  signal: AbortSignal | undefined,
  take: (line: string) => boolean,
): Promise<void> {
  const file = Deno.openSync(path);
  try {
    const buffer = new Uint8Array(Math.min(CHUNK_BYTES, file.statSync().size || CHUNK_BYTES));
    const decoder = new StreamDecoder();
    let partialLine = "";
    // Most files end in the first chunk, and reading that in place saves a trip to another thread.
    let size = file.readSync(buffer);
    if (decode(buffer.subarray(0, Math.min(size ?? 0, BINARY_CHECK_BYTES))).includes("\0")) throw new BinaryFile();
    for (; size; size = size < CHUNK_BYTES ? file.readSync(buffer) : await file.read(buffer)) {
      signal?.throwIfAborted();
      const lines = (partialLine + decoder.add(buffer.subarray(0, size))).split("\n");
      partialLine = lines.pop()!.slice(0, keep);
      for (const line of lines) if (!take(line.replace(/\r$/, "").slice(0, keep))) return;
    }
    partialLine += decoder.end();
    if (partialLine) take(partialLine);
  } finally {
    file.close();
  }
}
