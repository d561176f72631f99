import type { Reported } from "../findings/findings.ts";
import type { FileChange } from "./diff.ts";
import { type KnownLines, lineDigests } from "../findings/ids.ts";
import { type DiffLine, isChanged, isOnNewSide, isOnOldSide } from "./hunk.ts";

/** Consecutive lines of a file, both ends included. */
type Range = [first: number, last: number];

/**
 * The lines that a diff shows of one file: those of its new side, or of the old one when it is deleted. A job holds this
 * for the whole change, and is copied and stored, so it has one entry for each hunk and none for each line.
 */
export interface ShownFile {
  path: string;
  isDeleted?: true;
  /** `digests` has the `lineDigest` of each line in the range, with spaces between them. */
  hunks: { range: Range; digests: string }[];
  /** The lines that the change wrote, or deleted with their file. */
  changed: Range[];
}

export function shownFile({ path, header, hunks }: FileChange): ShownFile {
  const isDeleted = header.some((line) => /^(deleted file mode |\+\+\+ \/dev\/null(\t|$))/.test(line));
  const file: ShownFile = { path, hunks: [], changed: [], ...isDeleted && { isDeleted } };
  const getNumber = (line: DiffLine): number => isDeleted ? line.oldLine : line.newLine;
  for (const hunk of hunks) {
    const lines = hunk.lines.filter(isDeleted ? isOnOldSide : isOnNewSide);
    if (!lines[0]) continue;
    const first = getNumber(lines[0]);
    file.hunks.push({
      range: [first, first + lines.length - 1],
      digests: lineDigests(lines.map(({ text }) => text)).join(" "),
    });
    for (const line of lines.filter(isChanged)) addLine(file.changed, getNumber(line));
  }
  return file;
}

function addLine(ranges: Range[], line: number): void {
  const latest = ranges.at(-1);
  if (latest?.[1] === line - 1) latest[1] = line;
  else ranges.push([line, line]);
}

export function linesOfShown({ hunks }: ShownFile): KnownLines {
  return hunks.flatMap(({ range: [first], digests }) =>
    digests.split(" ").map((digest, i) => [first + i, digest] as const)
  );
}

function hunkWith({ hunks }: ShownFile, line: number): ShownFile["hunks"][number] | undefined {
  return hunks.find(({ range: [first, last] }) => first <= line && line <= last);
}

/** What the diff shows, by path. A path has several entries when the work tree has undone a commit. */
export type ShownFiles = ReadonlyMap<string, readonly ShownFile[]>;

export function indexShown(shown: readonly ShownFile[]): ShownFiles {
  return Map.groupBy(shown, ({ path }) => path);
}

/** Whether the diff shows the finding's line on its new side, which is where a forge puts comments. */
export function isInDiff({ file, line }: Pick<Reported, "file" | "line">, shown: ShownFiles): boolean {
  return !!shown.get(file)?.some((one) => !one.isDeleted && hunkWith(one, line));
}

export function isOnChangedLine(
  { file, line, end_line = line }: Pick<Reported, "file" | "line" | "end_line">,
  shown: ShownFiles,
): boolean {
  const end = Math.max(line, end_line);
  return !!shown.get(file)?.some(({ changed }) => changed.some(([first, last]) => line <= last && first <= end));
}

/** Whether a whole version of a file has the lines that the diff shows. */
export function agreesWith(version: KnownLines, diff: ShownFile): boolean {
  return linesOfShown(diff).every(([at, digest]) => version[at - 1]?.[1] === digest);
}

/**
 * The version of a file that a finding at `line` speaks of: the first of its whole `versions` that the diff agrees with.
 * When there is none, as for a patch that is not applied, it is the lines of the diff itself.
 */
export function reviewedLines(versions: readonly KnownLines[], shown: readonly ShownFile[], line: number): KnownLines {
  const withLine = shown.filter((file) => hunkWith(file, line));
  const diffs = withLine.length ? withLine : shown;
  const longEnough = versions.filter((version) => version.length >= line);
  const agreeing = longEnough.find((version) => diffs.some((diff) => agreesWith(version, diff)));
  return agreeing ?? (withLine.length ? withLine.slice(-1).flatMap(linesOfShown) : longEnough[0] ?? []);
}
