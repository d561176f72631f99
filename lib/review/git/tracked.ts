import { dirname, join } from "node:path";
import type { Env } from "../../core/data.ts";
import { within } from "../../core/permissions/paths.ts";
import { repositoryRoot, tryStat } from "../../host/files.ts";
import { resolveLinks } from "../../host/tools/locate.ts";
import { Git } from "../../host/git/git.ts";

/** Whether git tracks `path`, the file that it links to, or a link or submodule on the way to either. */
export async function isTracked(path: string, root: string, env: Env): Promise<boolean> {
  const steps = [path, resolveLinks(path)].flatMap((file) => stepsTo(file, root));
  if (!steps.length) return false;
  const listed = await new Git(root, env).run(["--literal-pathspecs", "ls-files", "-z", "--", ...steps]);
  return listed.split("\0").some((file) => steps.includes(join(root, file)));
}

/** `path` and the folders above it, as far as they lie below `root`. */
function stepsTo(path: string, root: string): string[] {
  return path !== root && within(root, path) !== undefined ? [path, ...stepsTo(dirname(path), root)] : [];
}

/**
 * Tells the files that a reviewer may read: those that git tracks, and those of `changed` that it does not ignore. The
 * rest of a checkout, `.git` included, is where a job leaves its credentials. Paths outside it are left to the rules.
 */
export async function listReviewable(
  root: string,
  changed: readonly string[],
  env: Env,
): Promise<(path: string) => boolean> {
  if (!repositoryRoot(root)) return () => true;
  const git = new Git(root, env);
  const list = async (...flags: string[]): Promise<string[]> =>
    (await git.run(["ls-files", "-z", ...flags])).split("\0");
  const files = new Set(await list("--cached", "--recurse-submodules"));
  const added = new Set(changed.filter((file) => !files.has(file)));
  for (const file of added.size ? await list("--others", "--exclude-standard") : []) {
    if (added.has(file)) files.add(file);
  }
  return (path) => {
    const file = within(root, path);
    return !file || files.has(file) || !!tryStat(path)?.isDirectory;
  };
}
