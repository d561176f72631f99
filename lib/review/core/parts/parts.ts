import { Buffer } from "node:buffer";
import { tell } from "../briefs/wording.ts";
import type { FileChange } from "../diff/diff.ts";
import { type DiffLine, type Hunk, isOnNewSide, isOnOldSide, makeHunk, printHunk } from "../diff/hunk.ts";
import { numbered } from "../diff/numbering.ts";
import { isTestFile, related } from "./related.ts";

/** @limit Reviews: A diff is split into parts of {value}. */
export const MAX_PART_BYTES = 200_000;

/** A file's change, or as much of it as fits in one part. */
export interface Piece {
  file: FileChange;
  /** A unified diff, with the file's header. */
  text: string;
  /** Other pieces hold the rest of the file's change. */
  isCut: boolean;
  /** The size of `text` with line numbers. */
  bytes: number;
}

/**
 * Packs changes into parts of at most `limit` bytes with their line numbers, each with source before tests. A folder, a
 * source file with its tests, or a file is split only if it alone is larger.
 */
export function splitIntoParts(files: readonly FileChange[], limit = MAX_PART_BYTES): Piece[][] {
  const pieces = files.flatMap((file): Piece[] =>
    cutFile(file, limit).map((text, _, all) => ({ file, text, isCut: all.length > 1, bytes: shownBytes(text) }))
  );
  const measureGroup = (group: readonly Piece[]): number => group.reduce((sum, { bytes }) => sum + bytes, 0);
  const fits = (group: readonly Piece[]): boolean => measureGroup(group) <= limit;
  if (pieces.length && fits(pieces)) return [putTestsLast(pieces)];
  const groups = related(pieces, ({ file }) => file.path).flatMap((subjects) =>
    fits(subjects.flat())
      ? [subjects.flat()]
      : subjects.flatMap((subject) => fits(subject) ? [subject] : subject.map((piece) => [piece]))
  );
  return pack(groups, measureGroup, limit).map((part) => putTestsLast(part.flat()));
}

function putTestsLast(pieces: readonly Piece[]): Piece[] {
  return [false, true].flatMap((isTest) => pieces.filter(({ file }) => isTestFile(file.path) === isTest));
}

function shownBytes(diff: string): number {
  return Buffer.byteLength(numbered(diff));
}

export function joinPieces(pieces: readonly Piece[]): string {
  return pieces.map(({ text }) => text).join("");
}

function pack<Item>(items: readonly Item[], measureGroup: (item: Item) => number, limit: number): Item[][] {
  const packs: Item[][] = [];
  let current: Item[] = [];
  let room = 0;
  for (const item of items) {
    const size = measureGroup(item);
    if (size > room) {
      packs.push(current = []);
      room = limit;
    }
    current.push(item);
    room -= size;
  }
  return packs;
}

/** The most that its number adds to a line. */
const MAX_NUMBER_BYTES = 24;

function cutFile(file: FileChange, limit: number): string[] {
  const header = `${[...file.header, ...file.binary ? [tell("binaryFile")] : []].join("\n")}\n`;
  const room = Math.max(limit - Buffer.byteLength(header), limit / 2);
  // Most files are far from the limit, and need no measuring.
  const count = file.hunks.reduce((sum, { lines }) => sum + lines.length + 1, 0);
  const whole = file.hunks.map(printHunk).join("");
  if (Buffer.byteLength(whole) + count * MAX_NUMBER_BYTES <= room) return [header + whole];
  const bodies = pack(file.hunks.flatMap((hunk) => cutHunk(hunk, room)), shownBytes, room);
  return bodies.map((hunks) => header + hunks.join(""));
}

/** Room for a `@@` line. */
const HUNK_HEADER_BYTES = 64;

/** Cuts a hunk into hunks that fit, each with its true line numbers. */
function cutHunk(hunk: Hunk, room: number): string[] {
  const whole = printHunk(hunk);
  if (shownBytes(whole) <= room) return [whole];
  const last = hunk.lines.at(-1);
  const numberBytes = String(Math.max(last?.oldLine ?? 0, last?.newLine ?? 0)).length + 1;
  const lines = hunk.lines.flatMap((line) => foldLine(line, room - HUNK_HEADER_BYTES - numberBytes));
  const measure = ({ text }: DiffLine): number => numberBytes + Buffer.byteLength(text) + 2;
  return pack(lines, measure, room - HUNK_HEADER_BYTES).map((some) => printHunk(makeHunk(some)));
}

/** A line longer than a part, as in minified code, goes on in remarks, which count on neither side. */
function foldLine(line: DiffLine, room: number): DiffLine[] {
  if (Buffer.byteLength(line.text) + 1 < room) return [line];
  // A character takes up to 4 bytes, and 4 characters' worth is kept free for the prefix.
  const pieces = line.text.match(new RegExp(`[^]{1,${Math.max(1, Math.floor(room / 4) - 4)}}`, "gu")) ?? [];
  const next = { oldLine: line.oldLine + Number(isOnOldSide(line)), newLine: line.newLine + Number(isOnNewSide(line)) };
  return pieces.map((text, i) => i ? { kind: "remark", text: ` continued: ${text}`, ...next } : { ...line, text });
}
