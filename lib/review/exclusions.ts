import { BadInput } from "../core/bad_input.ts";
import { readBlobIds } from "./core/diff/content.ts";
import { Git } from "../host/git/git.ts";
import type { Exclusions } from "./core/coverage.ts";
import { findNewHosts, isLockFile } from "./core/parts/lock_files.ts";
import { globMatcher } from "./core/parts/globs.ts";
import type { Given } from "./core/policy.ts";
import type { JobInputs } from "./make_job.ts";

/** Why a path is not sent, if it is not. */
type Exclusion = (path: string) => string | undefined;

/** What the trusted policy and the flags leave out of a review. */
export async function readExclusions(inputs: JobInputs): Promise<Exclusions> {
  const { change, policy, loaded, context } = inputs;
  const byPolicy = policy.exclude.map(byGlob);
  const all = [...byPolicy, ...policy.skipGenerated ? [await asGenerated(inputs)] : []];
  const lockFiles = change.files.filter(({ path }) =>
    policy.skipGenerated && isLockFile(path) && !byPolicy.some((exclusion) => exclusion(path))
  );
  const texts = await new Git(loaded.root, context.env).readTexts(
    lockFiles.flatMap((file) => readBlobIds(file)[0] ?? []),
  );
  const remainders = new Map(
    lockFiles.map((file) => [file, findNewHosts(file, texts.get(readBlobIds(file)[0] ?? ""))]),
  );
  return {
    findReason: (path) => all.map((exclusion) => exclusion(path)).find(Boolean),
    findRemainder: (file) => remainders.get(file),
  };
}

export function byGlob({ value: glob, origin }: Given<string>): Exclusion {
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
