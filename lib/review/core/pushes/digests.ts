/** Digests that tell whether a file, a piece or a whole change is the same as at the last push, line numbers aside. */
import type { Piece } from "../parts/parts.ts";
import { HUNK_HEADER, printLine } from "../diff/hunk.ts";
import type { FileChange } from "../diff/diff.ts";
import { compareText } from "../../../core/data.ts";
import { digestText } from "../../../core/text/digest.ts";

export function digestValues(...values: unknown[]): string {
  return digestText(JSON.stringify(values), 16);
}

/** The order of `digests` makes no difference. */
export function digestSet(digests: readonly string[]): string {
  return digestValues(digests.toSorted(compareText));
}

/** A **view** is a change as one reviewer meets it: the diff and its guidelines, the reviewer, its model and the threshold. */
export function digestView(setup: string, change: string): string {
  return digestValues(setup, change);
}

/** The digest of each path's diff. A series of patches may name a path more than once. */
export function digestFiles(files: readonly FileChange[]): Map<string, string> {
  const digests = new Map<string, string>();
  for (const { path, header, hunks, binary } of files) {
    // Blob names, similarity and timestamps change with the base, where the diff does not.
    const steady = header.filter((line) => binary || !/^((dis)?similarity )?index /.test(line))
      .map((line) => line.replace(/\t.*$/s, ""));
    const lines = hunks.map(({ header, lines }) => [header.replace(HUNK_HEADER, "@@"), ...lines.map(printLine)]);
    digests.set(path, digestValues(steady, digestValues(digests.get(path), lines)));
  }
  return digests;
}

/** A piece, with a key that changes with any of its file's diff and with that file's guidelines. */
export type KeyedPiece = Piece & { key: string };

export function addKeys(
  parts: readonly (readonly Piece[])[],
  digests: ReadonlyMap<string, string>,
  guidelines: ReadonlyMap<FileChange, string>,
): KeyedPiece[][] {
  const counts = new Map<string, number>();
  return parts.map((part) =>
    part.map((piece) => {
      const { file, text } = piece;
      const count = (counts.get(file.path) ?? 0) + 1;
      counts.set(file.path, count);
      // Longer line numbers can move the cut between two pieces.
      return {
        ...piece,
        key: digestValues(digests.get(file.path), guidelines.get(file), count, text.split("\n").length),
      };
    })
  );
}
