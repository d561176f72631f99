import { BadInput } from "../../../core/bad_input.ts";
import { type Definition, locateField } from "../../../core/definitions/definition.ts";
import type { FileChange } from "../diff/diff.ts";
import { pathsMatcher } from "./globs.ts";
import type { Skipped } from "../job.ts";

type Names = Pick<FileChange, "path" | "oldPath">;

/** How the reviewers' `paths` fall on a whole change. */
export interface ReviewerCoverage {
  /** A renamed file is covered by either of its names. */
  covers(reviewer: string, file: Names): boolean;
  /** The files that no reviewer covers. */
  uncovered: Skipped[];
  /** The reviewers whose `paths` match none of the files. */
  notNeeded: string[];
}

export function matchReviewers(reviewers: readonly Definition[], files: readonly Names[]): ReviewerCoverage {
  const broken = reviewers.find(({ lines, paths }) => lines.paths && !paths);
  if (broken) throw new BadInput(`${locateField(broken, "paths")}: a reviewer's paths must be a list of globs`);
  const matchers = new Map(reviewers.map(({ name, paths = [] }) => [name, pathsMatcher(paths)]));
  const covers = (reviewer: string, { path, oldPath }: Names): boolean =>
    [path, oldPath].some((name) => matchers.get(reviewer)!(name));
  const uncovered = files.filter((file) => !reviewers.some(({ name }) => covers(name, file))).map(({ path }) => path);
  return {
    covers,
    uncovered: [...new Set(uncovered)].map((file) => ({ file, reason: "no reviewer's paths match it" })),
    notNeeded: reviewers.filter(({ name, paths }) => paths?.length && !files.some((file) => covers(name, file)))
      .map(({ name }) => name),
  };
}
