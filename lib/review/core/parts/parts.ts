import { Buffer } from "node:buffer";
import type { FileChange, Hunk } from "../diff/diff.ts";
import { numbered } from "../diff/numbering.ts";
import { related } from "./related.ts";

export const MAX_PART_BYTES = 200_000;

/** A file's change, or as much of it as fits in one part. */
export interface Piece {
  file: FileChange;
  /** A unified diff, with the file's header. */
  text: string;
  /** `text` with its hunks widened, where that fits in a part. */
  widened?: string;
}

/**
 * Packs changes into parts of at most `limit` bytes, as a brief shows them: widened and numbered. A folder, a source
 * file with its tests, or a file is split only if it alone is larger.
 */
export function splitIntoParts(
  files: readonly FileChange[],
  limit = MAX_PART_BYTES,
  widen: (file: FileChange) => string | undefined = () => undefined,
): Piece[][] {
  const sizes = new Map(files.flatMap((file): [Piece, number][] => {
    const texts = piecesOf(file, limit);
    const widened = texts.length === 1 ? widen(file) : undefined;
    const size = widened ? shownBytes(widened) : Infinity;
    return size <= limit
      ? [[{ file, text: texts[0]!, widened }, size]]
      : texts.map((text) => [{ file, text }, shownBytes(text)]);
  }));
  const pieces = [...sizes.keys()];
  const sizeOf = (group: readonly Piece[]): number => group.reduce((sum, piece) => sum + sizes.get(piece)!, 0);
  const fits = (group: readonly Piece[]): boolean => sizeOf(group) <= limit;
  if (pieces.length && fits(pieces)) return [pieces];
  const groups = related(pieces, ({ file }) => file.path).flatMap((subjects) =>
    fits(subjects.flat())
      ? [subjects.flat()]
      : subjects.flatMap((subject) => fits(subject) ? [subject] : subject.map((piece) => [piece]))
  );
  return pack(groups, sizeOf, limit).map((part) => part.flat());
}

function shownBytes(diff: string): number {
  return Buffer.byteLength(numbered(diff));
}

export function diffOf(pieces: readonly Piece[]): string {
  return pieces.map(({ text }) => text).join("");
}

function pack<Item>(items: readonly Item[], sizeOf: (item: Item) => number, limit: number): Item[][] {
  const packs: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const size = sizeOf(item);
    if (size > room) {
      packs.push([]);
      room = limit;
    }
    packs.at(-1)!.push(item);
    room -= size;
  }
  return packs;
}

/** The most that its number adds to a line. */
const MAX_NUMBER_BYTES = 24;

function piecesOf(file: FileChange, limit: number): string[] {
  const header = `${file.header.join("\n")}\n`;
  const room = Math.max(limit - Buffer.byteLength(header), limit / 2);
  // Most files are far from the limit, and need no measuring.
  const lines = file.hunks.flatMap((hunk) => hunk.lines);
  const whole = [...lines, ""].join("\n");
  if (Buffer.byteLength(whole) + lines.length * MAX_NUMBER_BYTES <= room) return [header + whole];
  const bodies = pack(file.hunks.flatMap((hunk) => cutHunk(hunk, room)), shownBytes, room);
  return bodies.map((hunks) => header + hunks.join(""));
}

/** Room for a `@@` line. */
const HUNK_HEADER_BYTES = 64;

/** Cuts a hunk into hunks that fit, each with its true line numbers. */
function cutHunk({ oldStart, newStart, lines }: Hunk, room: number): string[] {
  const whole = `${lines.join("\n")}\n`;
  if (shownBytes(whole) <= room) return [whole];
  const numberBytes = String(Math.max(oldStart, newStart) + lines.length).length + 1;
  const hunks: string[] = [];
  let [body, size, oldCount, newCount] = ["", 0, 0, 0];
  const close = (): void => {
    if (body) hunks.push(`@@ -${oldStart},${oldCount} +${newStart},${newCount} @@\n${body}`);
    [oldStart, newStart] = [oldStart + oldCount, newStart + newCount];
    [body, size, oldCount, newCount] = ["", 0, 0, 0];
  };
  for (const line of lines.slice(1).flatMap((line) => foldLine(line, room - HUNK_HEADER_BYTES - numberBytes))) {
    const bytes = numberBytes + Buffer.byteLength(line) + 1;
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
