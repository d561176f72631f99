import { dirname, join } from "node:path";
import { within } from "../../core/permissions/paths.ts";
import type { Env } from "../../core/settings/merge.ts";
import { resolveLinks } from "../tools/locate.ts";
import { Git } from "./git.ts";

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
