import type { FileChange } from "./diff.ts";
import { type KnownLines, lineDigest } from "./ids.ts";
import type { Reported } from "./verdict.ts";

/** The lines that a diff shows of one file: those of its new side, or of the old one when it is deleted. */
export interface ShownFile {
  path: string;
  isDeleted?: true;
  lines: KnownLines;
  /** The numbers of those that the change wrote, or deleted with their file. */
  changed: number[];
}

export function shownFile({ path, header, hunks }: FileChange): ShownFile {
  const isDeleted = header.some((line) => /^(deleted file mode |\+\+\+ \/dev\/null(\t|$))/.test(line));
  const [ownSign, otherSign] = isDeleted ? ["-", "+"] : ["+", "-"];
  const lines: [number, string][] = [];
  const changed: number[] = [];
  for (const hunk of hunks) {
    let number = isDeleted ? hunk.oldStart : hunk.newStart;
    for (const text of hunk.lines.slice(1)) {
      if (text[0] === otherSign || text[0] === "\\") continue;
      if (text[0] === ownSign) changed.push(number);
      lines.push([number++, lineDigest(text.slice(1))]);
    }
  }
  return { path, lines, changed, ...isDeleted && { isDeleted } };
}

/** Whether the diff shows the finding's line on its new side, which is where a forge puts comments. */
export function isInDiff({ file, line }: Reported, shown: readonly ShownFile[]): boolean {
  return shown.some(({ path, isDeleted, lines }) => path === file && !isDeleted && lines.some(([at]) => at === line));
}

export function isOnChangedLine(
  { file, line, end_line = line }: Pick<Reported, "file" | "line" | "end_line">,
  shown: readonly ShownFile[],
): boolean {
  const last = Math.max(line, end_line);
  return shown.some(({ path, changed }) => path === file && changed.some((at) => line <= at && at <= last));
}

/**
 * The version of a file that a finding at `line` speaks of: the first of its whole `versions` that the diff agrees with.
 * When there is none, as for a patch that is not applied, it is the lines of the diff itself.
 */
export function reviewedLines(versions: readonly KnownLines[], shown: readonly ShownFile[], line: number): KnownLines {
  const withLine = shown.filter(({ lines }) => lines.some(([at]) => at === line));
  const agrees = (version: KnownLines): boolean =>
    (withLine.length ? withLine : shown).some(({ lines }) =>
      lines.every(([at, digest]) => version[at - 1]?.[1] === digest)
    );
  const longEnough = versions.filter((version) => version.length >= line);
  return longEnough.find(agrees) ?? withLine.at(-1)?.lines ?? longEnough[0] ?? [];
}
