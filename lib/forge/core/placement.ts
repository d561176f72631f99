/** Where in the forge's diff a comment can go. */
import { isOnNewSide, splitAtHunks } from "../../review/core/diff/hunk.ts";
import type { FilePatch } from "./pull_request.ts";

export interface CommentPlace {
  path: string;
  oldPath: string;
  line: number;
  /** The same as `line`, unless the whole range lies in one hunk. */
  endLine: number;
  /** The old number of an unchanged `line`, which GitLab asks for. */
  oldLine?: number;
}

interface ShownLine {
  hunk: number;
  oldLine?: number;
}

/** Finds the place for a range of new lines, if the diff shows the first of them. */
export type Placer = (path: string, line: number, endLine?: number) => CommentPlace | undefined;

export function makePlacer(files: readonly FilePatch[]): Placer {
  const byPath = new Map(files.map((file) => [file.path, { oldPath: file.oldPath, shown: shownLines(file.patch) }]));
  return (path, line, endLine = line) => {
    const file = byPath.get(path);
    const first = file?.shown.get(line);
    if (!file || !first) return undefined;
    const isOneHunk = endLine >= line && file.shown.get(endLine)?.hunk === first.hunk;
    return { path, oldPath: file.oldPath, line, endLine: isOneHunk ? endLine : line, oldLine: first.oldLine };
  };
}

/** The lines that a patch shows of the new file, by their numbers. */
function shownLines(patch: string): Map<number, ShownLine> {
  const hunks = splitAtHunks(patch).filter((piece) => typeof piece !== "string");
  return new Map(
    hunks.flatMap(({ lines }, hunk) =>
      lines.filter(isOnNewSide).map((
        { kind, oldLine, newLine },
      ) => [newLine, { hunk, ...kind === "context" && { oldLine } }])
    ),
  );
}
