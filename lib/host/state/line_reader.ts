import { BadInput } from "../../core/bad_input.ts";
import { decode } from "../../core/text/decode.ts";
import { describeSystemError, tryStat } from "../files.ts";

const CHUNK_BYTES = 256 * 1024;
/** Near the longest string that the runtime can hold. */
const MAX_LINE_BYTES = 500 * 2 ** 20;
const NEWLINE = 10;

/** Reads a file of any size line by line. It keeps no handle open, and sees what is appended meanwhile. */
export class LineReader {
  /** The offset at which each line starts, including the next one to be read. */
  private readonly starts = [0];
  private nextStart = 0;
  /** Bytes of the file from `bufferStart` on. */
  private buffer: Uint8Array = new Uint8Array();
  private bufferStart = 0;

  constructor(private readonly path: string) {}

  /** Undefined when no whole line is left. */
  next(): string | undefined {
    const start = this.nextStart;
    let end = this.buffer.indexOf(NEWLINE, start - this.bufferStart);
    for (let wanted = CHUNK_BYTES; end < 0; wanted *= 4) {
      this.buffer = readRange(this.path, start, Math.min(wanted, MAX_LINE_BYTES));
      this.bufferStart = start;
      end = this.buffer.indexOf(NEWLINE);
      if (end < 0 && this.buffer.length === MAX_LINE_BYTES) {
        throw new BadInput(`${this.path}:${this.starts.length}: this line is longer than the limit of 500 MiB`);
      }
      if (end < 0 && this.buffer.length < wanted) return undefined;
    }
    this.nextStart = this.bufferStart + end + 1;
    this.starts.push(this.nextStart);
    return decodeLine(this.buffer.subarray(start - this.bufferStart, end));
  }

  /** What follows the last line break, once `next` has given undefined. */
  rest(): string {
    return decodeLine(this.buffer.subarray(this.nextStart - this.bufferStart));
  }

  lineAt(number: number): string {
    const [start, next] = [this.starts[number - 1], this.starts[number]];
    if (start === undefined || next === undefined) throw new RangeError(`line ${number} has not been read yet`);
    return decodeLine(readRange(this.path, start, next - start - 1));
  }
}

/** The last line of a file that is not blank, with the offsets of its start and its end. */
export function readLastLine(path: string): { text: string; start: number; end: number } {
  const size = tryStat(path)?.size ?? 0;
  for (let wanted = CHUNK_BYTES;; wanted *= 4) {
    const from = Math.max(0, size - Math.min(wanted, MAX_LINE_BYTES));
    const bytes = readRange(path, from, size - from);
    const end = bytes.findLastIndex((byte) => byte > 0x20) + 1;
    const start = end && bytes.lastIndexOf(NEWLINE, end - 1) + 1;
    if (start || !from || wanted >= MAX_LINE_BYTES) {
      return { text: decodeLine(bytes.subarray(start, end)), start: from + start, end: from + end };
    }
  }
}

function decodeLine(bytes: Uint8Array): string {
  const text = decode(bytes);
  return text.endsWith("\r") ? text.slice(0, -1) : text;
}

/** Fewer bytes come back only at the end of the file. */
export function readRange(path: string, offset: number, length: number): Uint8Array {
  let file: Deno.FsFile | undefined;
  try {
    file = Deno.openSync(path);
    const bytes = new Uint8Array(Math.max(0, Math.min(length, file.statSync().size - offset)));
    file.seekSync(offset, Deno.SeekMode.Start);
    let filled = 0;
    for (let size; filled < bytes.length && (size = file.readSync(bytes.subarray(filled)));) filled += size;
    return bytes.subarray(0, filled);
  } catch (error) {
    throw new BadInput(`${path}: cannot be read: ${describeSystemError(error)}`);
  } finally {
    file?.close();
  }
}
