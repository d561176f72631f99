/** A pass accounts for every changed file. This is the one place that says how. */
import { executionFailure } from "../../core/runs/failure.ts";
import { tell } from "./briefs/wording.ts";
import type { Failure } from "../../core/runs/history.ts";
import { isLfsPointer } from "./diff/content.ts";
import type { FileChange } from "./diff/diff.ts";
import type { Skipped } from "./job.ts";

/** A changed path that has no diff to show. */
export interface Undiffed extends Skipped {
  kind: "no-text" | "excluded" | "unreadable";
}

export interface Coverage {
  /** What reviewers are given. A file that has no text is among them, by its name, so that it too gets a verdict. */
  sent: FileChange[];
  /** What the trusted policy or a flag leaves out. */
  excluded: FileChange[];
  /** The files whose text no reviewer sees in full, and why. */
  skipped: Skipped[];
  /** What is neither reviewed, nor excluded, nor without text. While there is any, the review cannot pass. */
  unreadable: Skipped[];
}

export interface Exclusions {
  /** Why a path is excluded, if it is. */
  findReason(path: string): string | undefined;
  /** What must be read of a file although it is excluded. */
  findRemainder(file: FileChange): FileChange | undefined;
}

export function sortChange(
  files: readonly FileChange[],
  undiffed: readonly Undiffed[],
  exclusions: Exclusions,
): Coverage {
  const coverage: Coverage = { sent: [], excluded: [], skipped: [], unreadable: [] };
  const [diffed, listed] = [new Set(files.map(({ path }) => path)), new Set(undiffed.map(({ file }) => file))];
  for (const file of files) {
    // Moving a file into an excluded folder must not hide that it left its old one.
    const exclusion = exclusions.findReason(file.oldPath) && exclusions.findReason(file.path);
    const remainder = exclusion ? exclusions.findRemainder(file) : file;
    if (remainder) coverage.sent.push(remainder);
    if (exclusion) coverage.excluded.push(file);
    const reason = exclusion
      ? `${exclusion}${remainder ? ": only the lines that name a new host are reviewed" : ""}`
      : !listed.has(file.path) && explainNoText(file);
    if (reason) coverage.skipped.push({ file: file.path, reason });
  }
  for (const { file, reason, kind } of undiffed) {
    const isExcluded = kind === "excluded" || !!exclusions.findReason(file.replace(/\/$/, ""));
    coverage[kind === "unreadable" && !isExcluded ? "unreadable" : "skipped"].push({ file, reason });
    if (kind === "no-text" && !isExcluded && !diffed.has(file)) coverage.sent.push(makeEmptyChange(file, reason));
  }
  return coverage;
}

function explainNoText(file: FileChange): string | undefined {
  return file.binary ? "binary" : isLfsPointer(file) ? "in Git LFS: only its pointer is reviewed" : undefined;
}

function makeEmptyChange(path: string, reason: string): FileChange {
  return { path, oldPath: path, header: [`# ${JSON.stringify(path)}: ${reason}`], hunks: [], binary: false, extent: 1 };
}

declare module "../../core/runs/terminal_reason.ts" {
  interface JobTerminalReasons {
    change_unreadable: "review";
  }
}

/** The failure, exit 3, that unreadable files cause. */
export function explainUnreadable(unreadable: readonly Skipped[]): Failure | undefined {
  const lines = unreadable.map(({ file, reason }) => tell("unreadable", { file, reason }));
  return lines.length ? executionFailure("change_unreadable", lines.join("\n")) : undefined;
}
