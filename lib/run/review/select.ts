// @ts-types="npm:@types/picomatch@4.0.3"
import picomatch from "npm:picomatch@4.0.7";
import { BadInput } from "../../core/bad_input.ts";
import type { FileChange } from "../../core/review/diff.ts";
import type { Skipped } from "../../core/review/job.ts";
import type { Given, ReviewPolicy } from "../../core/review/policy.ts";

/** Sorts the changed files into those that are cut into parts and those that are only listed. */
export function selectFiles(
  files: readonly FileChange[],
  policy: ReviewPolicy,
): { reviewed: FileChange[]; skipped: Skipped[] } {
  const excluding = exclusionsOf(policy.exclude);
  const reasonFor = (file: FileChange): string | undefined => {
    // Moving a file into an excluded folder must not hide that it left its old one.
    const glob = excluding(file.oldPath) && excluding(file.path);
    return glob ? `--exclude ${glob}` : file.binary ? "binary" : undefined;
  };
  const skipped: Skipped[] = [];
  const reviewed: FileChange[] = [];
  for (const file of files) {
    const reason = reasonFor(file);
    if (reason) skipped.push({ file: file.path, reason });
    else reviewed.push(file);
  }
  return { reviewed, skipped };
}

/** Finds the first glob that covers a path. One with no slash matches at any depth, and a folder covers its files. */
function exclusionsOf(globs: readonly Given<string>[]): (path: string) => string | undefined {
  const matchers = globs.map(({ value: glob, origin }) => {
    const bare = glob.replace(/^\.?\//, "").replace(/\/$/, "");
    if (!bare) throw new BadInput(`${origin}: "${glob}" names no files`);
    const pattern = /\/./.test(glob) ? bare : `**/${bare}`;
    return { glob, fits: picomatch([pattern, `${pattern}/**`], { dot: true, nonegate: true }) };
  });
  return (path) => matchers.find(({ fits }) => fits(path))?.glob;
}
