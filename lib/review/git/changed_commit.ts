import { join } from "node:path";
import type { Env } from "../../core/data.ts";
import { isConfigPath } from "../../host/config/project_files.ts";
import { makeScratchDir, remove } from "../../host/files.ts";
import { Git } from "../../host/git/git.ts";
import { readBlobIds } from "../core/diff/content.ts";
import type { FileChange } from "../core/diff/diff.ts";
import { redirectObjects } from "./change.ts";
import { applyHunks } from "./patched.ts";

const AUTHOR = Object.entries({ "user.name": "deputy", "user.email": "deputy@localhost", "core.splitIndex": "false" });

/**
 * Lends `work` a commit that is `base` with the changed files in place, and the environment in which git can see it.
 * Of a patch, only the configuration is applied. The repository is left as it was.
 */
export async function withChangedCommit<Value>(
  { base, files, isPatch }: { base: string; files: readonly FileChange[]; isPatch: boolean },
  root: string,
  env: Env,
  work: (commit: string, env: Env) => Promise<Value>,
): Promise<Value> {
  const scratch = makeScratchDir();
  try {
    const seeing = { ...env, ...await redirectObjects(scratch, new Git(root, env), env) };
    const git = (await new Git(root, seeing).withoutFilters()).with({ GIT_INDEX_FILE: join(scratch, "index") }, [
      ...AUTHOR,
      ["core.sparseCheckout", "false"],
      ["core.safecrlf", "false"],
    ]);
    await git.run(["read-tree", base]);
    if (isPatch) {
      const applied = files.filter(({ path, oldPath }) => [path, oldPath].some(isConfigPath));
      for (const file of applied) await stagePatched(file, git, join(scratch, "content"));
    } else {
      const paths = new Set(files.flatMap(({ path, oldPath }) => [oldPath, path]));
      await git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], [...paths].join("\0"));
    }
    const tree = (await git.run(["write-tree", "--missing-ok"])).trim();
    return await work((await git.run(["commit-tree", "--no-gpg-sign", tree], "")).trim(), seeing);
  } finally {
    remove(scratch);
  }
}

async function stagePatched(file: FileChange, git: Git, temporary: string): Promise<void> {
  const has = (start: string): boolean => file.header.some((line) => line.startsWith(start));
  const isNew = has("new file ") || has("--- /dev/null");
  const isDeleted = has("deleted file ") || has("+++ /dev/null");
  const names = isNew ? [] : [readBlobIds(file)[0], `:0:${file.oldPath}`].flatMap((name) => name ?? []);
  const [before = new Uint8Array()] = (await git.readBlobs(names)).values();
  if (isDeleted || has("rename from ")) await git.attempt(["update-index", "--force-remove", "--", file.oldPath]);
  if (isDeleted) return;
  Deno.writeFileSync(temporary, applyHunks(before, file));
  const id = (await git.run(["hash-object", "-w", "--no-filters", temporary])).trim();
  const mode = file.header.some((line) => /^(new|index) .* 120000$/.test(line)) ? "120000" : "100644";
  // git refuses a path outside the repository, which configures nothing.
  await git.attempt(["update-index", "--add", "--replace", "--cacheinfo", `${mode},${id},${file.path}`]);
}
