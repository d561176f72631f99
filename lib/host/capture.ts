import { Buffer } from "node:buffer";
import { decode } from "../core/text/decode.ts";
import type { Redactor } from "../core/secrets/redactor.ts";
import { raceAbort, timeLimit } from "./abort.ts";

/** UTF-8 takes at most this many bytes for one UTF-16 unit. */
const MAX_BYTES_PER_CHAR = 3;
/** `drain` ends once the pipe has been quiet this long, or after this many such waits. */
const DRAIN_QUIET_MS = 100;
const MAX_DRAIN_ROUNDS = 10;
const CHUNK_BYTES = 64 * 1024;
/** Room for the line that marks a cut, and for an exit code. */
const MARK_CHARS = 160;

/** Reads a stream to its end through one reused buffer, or until `onChunk` returns false. */
export async function eachChunk(
  stream: ReadableStream<Uint8Array>,
  onChunk: (chunk: Uint8Array) => boolean | void,
): Promise<void> {
  const reader = stream.getReader({ mode: "byob" });
  for (let buffer = new ArrayBuffer(CHUNK_BYTES);;) {
    const { value, done } = await reader.read(new Uint8Array(buffer));
    if (done) return;
    if (onChunk(value) === false) return await reader.cancel();
    buffer = value.buffer;
  }
}

/** Keeps the start and the end of an output of any length. */
export class Capture {
  bytes = 0;
  readonly ended: Promise<void>;
  private readonly head: Uint8Array[] = [];
  private tail?: Uint8Array;
  private headBytes = 0;
  private readonly bytesPerEnd: number;

  /** `limit` is in characters. */
  constructor(stream: ReadableStream<Uint8Array>, private readonly limit: number, private readonly redactor: Redactor) {
    this.bytesPerEnd = MAX_BYTES_PER_CHAR * (limit + redactor.margin);
    this.ended = eachChunk(stream, (chunk) => this.add(chunk)).catch(() => {});
  }

  private add(chunk: Uint8Array): void {
    this.bytes += chunk.length;
    if (this.headBytes < this.bytesPerEnd) {
      this.head.push(chunk.slice());
      this.headBytes += chunk.length;
      return;
    }
    const tail = this.tail ??= new Uint8Array(this.bytesPerEnd);
    const last = chunk.subarray(-tail.length);
    tail.copyWithin(0, last.length).set(last, tail.length - last.length);
  }

  /** Waits for what a process that has exited left in the pipe, but not for a background job that holds it open. */
  async drain(quietMs = DRAIN_QUIET_MS): Promise<void> {
    for (let round = 0, seen = -1; round < MAX_DRAIN_ROUNDS && seen !== this.bytes; round++) {
      seen = this.bytes;
      if (await raceAbort(this.ended.then(() => true), timeLimit(quietMs), () => false)) return;
    }
  }

  text(): string {
    const { redact, margin } = this.redactor;
    const head = Buffer.concat(this.head);
    const bytesAfterHead = this.bytes - this.headBytes;
    const tail = this.tail?.subarray(Math.max(0, this.bytesPerEnd - bytesAfterHead)) ?? new Uint8Array();
    if (bytesAfterHead <= this.bytesPerEnd) return cutMiddle(redact(decode(Buffer.concat([head, tail]))), this.limit);
    // The two bytes before the tail are the mark of UTF-16, if the output has one.
    const markedTail = Buffer.concat([head.subarray(0, 2), tail.subarray(tail.length % 2)]);
    // Half a secret may lie at either edge of the gap.
    const [start, end] = [redact(decode(head)).slice(0, -margin - 1), redact(decode(markedTail)).slice(margin + 3)];
    return joinEnds(start, end, this.limit, `${this.bytes} bytes`);
  }
}

export function cutMiddle(text: string, limit: number): string {
  return text.length <= limit ? text : joinEnds(text, text, limit, `${text.length} characters`);
}

function joinEnds(start: string, end: string, limit: number, size: string): string {
  const half = (limit - MARK_CHARS) >> 1;
  return `${start.slice(0, half)}\n[output truncated: the middle of ${size} was cut]\n${end.slice(-half)}`
    .toWellFormed();
}
