import { resolve } from "node:path";
import { within } from "../core/permissions/paths.ts";
import { Git } from "../host/git/git.ts";
import { resolveLinks } from "../host/tools/locate.ts";
import type { JobInputs } from "./make_job.ts";

/**
 * `path`, or the file that it links to, if the change wrote that or put a link on the way to it. An untracked file is the
 * job's own, as nobody can push one.
 */
export async function writtenByChange(
  path: string,
  { change, loaded, request, context }: JobInputs,
): Promise<string | undefined> {
  const { root } = loaded;
  for (const candidate of new Set([path, resolveLinks(path)])) {
    const touched = change.files.find((file) => within(resolve(root, file.path), candidate) !== undefined);
    if (!touched) continue;
    const listing = ["--literal-pathspecs", "ls-files", "--", touched.path];
    if (request.patch || await new Git(root, context.env).run(listing)) return candidate;
  }
  return undefined;
}
