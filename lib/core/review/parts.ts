import { Buffer } from "node:buffer";
import type { FileChange, Hunk } from "./diff.ts";

export const MAX_PART_BYTES = 200_000;

/** Packs changes, in order, into diffs of at most `limit` bytes. A file is split only if it alone is larger. */
export function splitIntoParts(files: readonly FileChange[], limit = MAX_PART_BYTES): string[] {
  return pack(files.flatMap((file) => piecesOf(file, limit)), limit);
}

function pack(pieces: Iterable<string>, limit: number): string[] {
  const parts: string[] = [];
  let room = 0;
  for (const piece of pieces) {
    const size = Buffer.byteLength(piece);
    if (size > room) {
      parts.push("");
      room = limit;
    }
    parts[parts.length - 1] += piece;
    room -= size;
  }
  return parts;
}

function piecesOf(file: FileChange, limit: number): string[] {
  const header = `${file.header.join("\n")}\n`;
  const room = Math.max(limit - Buffer.byteLength(header), limit / 2);
  const bodies = pack(file.hunks.flatMap((hunk) => cutHunk(hunk, room)), room);
  return bodies.length ? bodies.map((body) => header + body) : [header];
}

/** Room for a `@@` line. */
const HUNK_HEADER_BYTES = 64;

/** Cuts a hunk into hunks that fit, each with its true line numbers. */
function cutHunk({ oldStart, newStart, lines }: Hunk, room: number): string[] {
  const whole = `${lines.join("\n")}\n`;
  if (Buffer.byteLength(whole) <= room) return [whole];
  const hunks: string[] = [];
  let [body, size, oldCount, newCount] = ["", 0, 0, 0];
  const close = (): void => {
    if (body) hunks.push(`@@ -${oldStart},${oldCount} +${newStart},${newCount} @@\n${body}`);
    [oldStart, newStart] = [oldStart + oldCount, newStart + newCount];
    [body, size, oldCount, newCount] = ["", 0, 0, 0];
  };
  for (const line of lines.slice(1).flatMap((line) => foldLine(line, room - HUNK_HEADER_BYTES))) {
    const bytes = Buffer.byteLength(line) + 1;
    if (size + bytes > room - HUNK_HEADER_BYTES) close();
    [body, size] = [`${body}${line}\n`, size + bytes];
    if (!/^[+\\]/.test(line)) oldCount++;
    if (!/^[-\\]/.test(line)) newCount++;
  }
  close();
  return hunks;
}

/** A line longer than a part, as in minified code, goes on in `\` lines, which count on neither side. */
function foldLine(line: string, room: number): string[] {
  if (Buffer.byteLength(line) < room) return [line];
  // A character takes up to 4 bytes, and 4 characters' worth is kept free for the prefix.
  const pieces = line.match(new RegExp(`[^]{1,${Math.max(1, Math.floor(room / 4) - 4)}}`, "gu"))!;
  return pieces.map((piece, i) => i ? `\\ continued: ${piece}` : piece);
}
