// Knowing a file, a piece and a line again after a push.

import { createHash } from "node:crypto";
import type { FileChange } from "../diff/diff.ts";
import { isOnNewSide, printLine } from "../diff/hunk.ts";
import { type KnownLines, lineOfId } from "../findings/ids.ts";
import type { Piece } from "../parts/parts.ts";
import { type Fingerprint, isOpen, type KeptFinding } from "./progress.ts";

export function digestOf(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 16);
}

function withoutLineNumbers(line: string): string {
  return line.replace(/^@@ -[\d,]+ \+[\d,]+ @@/, "@@");
}

/** One for each path, though a series of patches may name it more than once. */
export function fingerprintsOf(files: readonly FileChange[]): Fingerprint[] {
  const fingerprints = new Map<string, Fingerprint>();
  for (const { path, oldPath, header, hunks, binary } of files) {
    const earlier = fingerprints.get(path);
    // Blob names, similarity and timestamps change with the base, where the diff does not.
    const steady = header.filter((line) => binary || !/^((dis)?similarity )?index /.test(line))
      .map((line) => line.replace(/\t.*$/s, ""));
    const content = digestOf(
      earlier?.digest,
      hunks.map(({ header, lines }) => [withoutLineNumbers(header), ...lines.map(printLine)]),
    );
    fingerprints.set(path, {
      path,
      ...oldPath !== path && { old_path: oldPath },
      digest: digestOf(steady, content),
      ...hunks.length > 0 && { content },
      starts: hunks.map(({ lines }) => lines.find(isOnNewSide)?.newLine ?? 0),
    });
  }
  return [...fingerprints.values()];
}

/** A key for each piece. It changes with any of its file's diff, and with what `guidelinesOf` gives for that file. */
export function pieceKeys(
  pieces: readonly Piece[],
  fingerprints: readonly Fingerprint[],
  guidelinesOf: (file: FileChange) => unknown,
): Map<Piece, string> {
  const digests = new Map(fingerprints.map(({ path, digest }) => [path, digest]));
  const counts = new Map<string, number>();
  return new Map(pieces.map((piece) => {
    const { path } = piece.file;
    counts.set(path, (counts.get(path) ?? 0) + 1);
    // Longer line numbers can move the cut between two pieces.
    const length = piece.text.split("\n").length;
    return [piece, digestOf(digests.get(path), guidelinesOf(piece.file), counts.get(path), length)];
  }));
}

/** The change at the last review, and now. */
export class Push {
  private readonly before: Map<string, Fingerprint>;
  private readonly after: Map<string, Fingerprint>;
  /** The files that were no part of the change before. */
  private readonly entered: Fingerprint[];

  /** `linesOf` gives today's lines of a file, in the version that a finding at `line` would speak of. */
  constructor(
    before: readonly Fingerprint[],
    after: readonly Fingerprint[],
    private readonly linesOf: (path: string, line: number) => KnownLines,
    private readonly reviewers: readonly string[],
  ) {
    this.before = new Map(before.map((file) => [file.path, file]));
    this.after = new Map(after.map((file) => [file.path, file]));
    this.entered = after.filter(({ path }) => !this.before.has(path));
  }

  /** The file of the change that was at `path`, under whatever name. */
  successorOf(path: string): Fingerprint | undefined {
    const was = this.before.get(path);
    return this.after.get(path) ??
      this.entered.find((file) => (file.old_path ?? file.path) === (was?.old_path ?? path)) ??
      this.entered.find(({ content }) => content && content === was?.content);
  }

  /**
   * The finding at its new file and line, or `fixed` if its file has left the change. One that does not count is
   * forgotten once its line is gone.
   */
  follow(finding: KeptFinding): KeptFinding | undefined {
    const was = this.before.get(finding.file);
    const now = this.successorOf(finding.file) ?? (finding.outside ? undefined : this.newHomeOf(finding));
    // With none of the old change left, neither is whatever it did to files outside it.
    if (!now && (!finding.outside || this.isAllGone())) {
      return isOpen(finding) ? { ...finding, status: "fixed", due: undefined } : undefined;
    }
    const file = now?.path ?? finding.file;
    const isSame = was?.digest === now?.digest;
    const guess = was && now && isSame ? shifted(finding.line, was.starts, now.starts) : finding.line;
    const lines = this.linesOf(file, guess);
    const isInPlace = isSame && lines.some(([at, digest]) => at === guess && digest === finding.anchor);
    const found = isInPlace ? guess : this.lineOf(finding, lines, guess);
    const line = found ?? (isSame ? guess : Math.min(guess, lines.at(-1)?.[0] ?? guess));
    const { end_line, anchor = lines.find(([at]) => at === found)?.[1] } = finding;
    const moved = {
      ...finding,
      file,
      line,
      anchor,
      end_line: end_line && Math.max(line, end_line + line - finding.line),
    };
    if (isSame) return moved;
    if (!found && !isOpen(finding)) return undefined;
    // A suggestion must not replace lines other than those that it was written for.
    const isIntact = found && (end_line ?? finding.line) === finding.line;
    return { ...moved, due: true, ...!isIntact && { end_line: undefined, suggestion: undefined } };
  }

  /** The line with the text that the finding was anchored to: where its id says, or else the nearest to `guess`. */
  private lineOf({ id, file, anchor }: KeptFinding, lines: KnownLines, guess: number): number | undefined {
    // The id of a merged finding may be made from another reviewer's name.
    const [named] = this.reviewers.flatMap((reviewer) => lineOfId(id, reviewer, file, lines) ?? []);
    const alike = lines.filter(([, digest]) => digest === anchor).map(([line]) => line);
    return named ?? alike.sort((a, b) => Math.abs(a - guess) - Math.abs(b - guess))[0];
  }

  private isAllGone(): boolean {
    return [...this.before.keys()].every((path) => !this.successorOf(path));
  }

  /** No diff shows the renaming of a file that the change itself added. If it was edited too, the line tells. */
  private newHomeOf(finding: KeptFinding): Fingerprint | undefined {
    return this.entered.find(({ path }) => this.lineOf(finding, this.linesOf(path, finding.line), finding.line));
  }
}

/** A line moves with the last hunk that starts at or before it. */
function shifted(line: number, before: readonly number[], after: readonly number[]): number {
  const hunk = before.findLastIndex((start) => start <= line);
  return hunk < 0 ? line : Math.max(1, line + (after[hunk] ?? before[hunk]!) - before[hunk]!);
}
