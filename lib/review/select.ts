import { BadInput } from "../core/bad_input.ts";
import type { FileChange } from "./core/diff/diff.ts";
import { isLockFile } from "./core/parts/lock_files.ts";
import { globMatcher } from "./core/parts/globs.ts";
import type { Skipped } from "./core/job.ts";
import type { Given } from "./core/policy.ts";
import type { JobInputs } from "./make_job.ts";

/** Why a path is not sent, if it is not. */
type Exclusion = (path: string) => string | undefined;

/** Sorts the changed files into those that are cut into parts and those that are only listed. */
export async function selectFiles(inputs: JobInputs): Promise<{ reviewed: FileChange[]; skipped: Skipped[] }> {
  const { change, policy } = inputs;
  const exclusions = [...policy.exclude.map(byGlob), ...policy.skipGenerated ? [await asGenerated(inputs)] : []];
  const excluding: Exclusion = (path) => exclusions.map((exclusion) => exclusion(path)).find(Boolean);
  const skipped: Skipped[] = [];
  const reviewed: FileChange[] = [];
  for (const file of change.files) {
    // Moving a file into an excluded folder must not hide that it left its old one.
    const reason = (excluding(file.oldPath) && excluding(file.path)) || (file.binary && "binary");
    if (reason) skipped.push({ file: file.path, reason });
    else reviewed.push(file);
  }
  return { reviewed, skipped };
}

function byGlob({ value: glob, origin }: Given<string>): Exclusion {
  if (/^(\.?\/)?\/?$/.test(glob)) throw new BadInput(`${origin}: "${glob}" names no files`);
  const fits = globMatcher(glob);
  const reason = `${origin === "--exclude" ? origin : "deputy.review.exclude"} ${glob}`;
  return (path) => fits(path) ? reason : undefined;
}

/** A patch with no trusted ref has only its lock files skipped: the checkout's attributes may be the change's own. */
async function asGenerated(
  { change, request: { sources }, loaded, context }: JobInputs,
): Promise<Exclusion> {
  const { markedGenerated } = await import("./git/generated.ts");
  // git refuses to look up a path outside the repository, which a patch can name.
  const paths = change.files.flatMap(({ path, oldPath }) => [path, oldPath]).filter((path) =>
    !/^\/|(^|\/)\.\.\//.test(path)
  );
  // An eval's export has no commit of the user's checkout.
  const configRef = sources.checkout ? change.base : sources.configRef;
  const marked = configRef ? await markedGenerated(paths, configRef, loaded.root, context.env) : new Set();
  return (path) => isLockFile(path) ? "a lock file" : marked.has(path) ? "linguist-generated" : undefined;
}
