import { digestText } from "../../../core/text/digest.ts";

/** The lines that are known of one version of a file: pairs of a line's number and its `lineDigest`, in order. */
export type KnownLines = readonly (readonly [line: number, digest: string])[];

/** Names a line without its number. It holds no text, so storing it gives no secret away. */
export interface Anchor {
  digest: string;
  /** Which of the file's lines with this text it is, from 1. */
  occurrence: number;
}

/** For a line whose text cannot be had, as in a file that was removed during the run. */
export function unknownAnchor(line: number): Anchor {
  return { digest: "", occurrence: line };
}

/** Too many for a change to search out a line whose finding has the id of a waived one. */
const HEX_DIGITS = 15;

function shortHash(text: string): string {
  return digestText(text, HEX_DIGITS);
}

/** Indentation and line ends make no difference. */
export function lineDigest(text: string): string {
  return shortHash(text.trim());
}

/** Code repeats many of its lines, such as blank ones and closing brackets, and each is hashed only once. */
export function lineDigests(lines: readonly string[]): string[] {
  const known = new Map<string, string>();
  return lines.map((line) => {
    const digest = known.get(line) ?? lineDigest(line);
    known.set(line, digest);
    return digest;
  });
}

export function linesOfText(text: string): KnownLines {
  return lineDigests(text.replace(/\n$/, "").split("\n")).map((digest, i) => [i + 1, digest]);
}

/** The anchor of each line, by its number. */
export function makeAnchors(lines: KnownLines): Map<number, Anchor> {
  const counts = new Map<string, number>();
  return new Map(lines.map(([line, digest]) => {
    const occurrence = (counts.get(digest) ?? 0) + 1;
    counts.set(digest, occurrence);
    return [line, { digest, occurrence }];
  }));
}

/**
 * An id holds no line number, so that a waiver still fits when its line moves. It starts with a letter, so that YAML
 * never reads it as a number.
 */
export function findingId(reviewer: string, path: string, { digest, occurrence }: Anchor): string {
  return `f${shortHash(JSON.stringify([reviewer, path, digest, occurrence]))}`;
}

/** The id of a graver finding on the line of the waived one `id`. */
export function deriveFindingId(id: string, severity: string): string {
  return `f${shortHash(JSON.stringify([id, severity]))}`;
}
