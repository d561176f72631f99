import { join } from "node:path";
import type { Env } from "../../core/data.ts";
import { makeScratchDir, remove } from "../../host/files.ts";
import { checkAttribute } from "./attributes.ts";
import { Git } from "../../host/git/git.ts";

/** Those of `paths` that the `.gitattributes` files of `ref` mark `linguist-generated`. The work tree's do not count. */
export async function markedGenerated(
  paths: readonly string[],
  ref: string,
  root: string,
  env: Env,
): Promise<Set<string>> {
  const scratch = makeScratchDir();
  try {
    const git = new Git(root, env).with(
      { GIT_INDEX_FILE: join(scratch, "index"), GIT_ATTR_NOSYSTEM: "1" },
      [["core.attributesFile", "/dev/null"], ["core.sparseCheckout", "false"], ["core.splitIndex", "false"]],
    );
    await git.run(["read-tree", await git.trustedCommit(ref, "--config-ref")]);
    const rows = await checkAttribute(git, "linguist-generated", paths, ["--cached"]);
    return new Set(rows.filter(([, state]) => state === "set" || state === "true").map(([path]) => path));
  } finally {
    remove(scratch);
  }
}
