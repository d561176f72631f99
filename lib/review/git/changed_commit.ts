import { join } from "node:path";
import type { Env } from "../../core/data.ts";
import { isConfigPath } from "../../host/config/project_files.ts";
import { exists, makeScratchDir, remove, tryStat } from "../../host/files.ts";
import { Git } from "../../host/git/git.ts";
import { readBlobIds } from "../core/diff/content.ts";
import type { FileChange } from "../core/diff/diff.ts";
import { redirectObjects, updateIndex } from "./change.ts";
import { applyHunks } from "./patched.ts";

const AUTHOR = Object.entries({ "user.name": "deputy", "user.email": "deputy@localhost", "core.splitIndex": "false" });

/**
 * Lends `work` a commit that is `base` with the changed files in place, and the environment in which git can see it.
 * Of the files that are not on disk, only the configuration and `scripts` are applied. The repository is left as it was.
 */
export async function withChangedCommit<Value>(
  { base, files, isPatch, scripts = [] }: {
    base: string;
    files: readonly FileChange[];
    isPatch: boolean;
    scripts?: readonly FileChange[];
  },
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
    const onDisk = isPatch ? [] : files.filter((file) => isCheckedOut(file, root));
    const needed = files.filter((one) => isConfigPath(one.path) || isConfigPath(one.oldPath) || scripts.includes(one));
    await stagePatched(needed.filter((file) => !onDisk.includes(file)), git, scratch);
    const deleted = isPatch ? [] : files.filter(isDeletion);
    await updateIndex(git, ["--force-remove"], [...onDisk, ...deleted].map(({ oldPath }) => oldPath));
    await updateIndex(git, ["--add", "--replace"], onDisk.map(({ path }) => path));
    const tree = (await git.run(["write-tree", "--missing-ok"])).trim();
    return await work((await git.run(["commit-tree", "--no-gpg-sign", tree], "")).trim(), seeing);
  } finally {
    remove(scratch);
  }
}

/** A sparse checkout may lack the file, and a submodule may be an empty folder. */
function isCheckedOut(file: FileChange, root: string): boolean {
  if (isDeletion(file)) return false;
  const onDisk = join(root, file.path);
  const isFolder = tryStat(onDisk)?.isDirectory && !Deno.lstatSync(onDisk).isSymlink;
  return exists(isFolder ? join(onDisk, ".git") : onDisk);
}

async function stagePatched(files: readonly FileChange[], git: Git, scratch: string): Promise<void> {
  const blobs = await git.readBlobs(files.flatMap((file) => [readBlobIds(file)[0] ?? [], `:0:${file.oldPath}`].flat()));
  // A series of patches may change a file again. Null stands for one that is gone.
  const patched = new Map<string, { mode: string; content: Uint8Array } | null>();
  for (const file of files) {
    const has = (start: string): boolean => file.header.some((line) => line.startsWith(start));
    const isNew = has("new file ") || has("--- /dev/null");
    const latest = patched.has(file.oldPath) ? patched.get(file.oldPath)?.content : blobs.get(`:0:${file.oldPath}`);
    const before = isNew ? undefined : blobs.get(readBlobIds(file)[0] ?? "") ?? latest;
    if (isDeletion(file) || has("rename from ")) patched.set(file.oldPath, null);
    if (isDeletion(file)) continue;
    const mode = file.header.some((line) => /^(new|index) .* 120000$/.test(line)) ? "120000" : "100644";
    patched.set(file.path, { mode, content: applyHunks(before ?? new Uint8Array(), file) });
  }
  const entries = [...patched].filter(([path]) => !path.includes("\0"));
  if (!entries.length) return;
  for (const [i, [, entry]] of entries.entries()) {
    Deno.writeFileSync(join(scratch, `content${i}`), entry?.content ?? new Uint8Array());
  }
  const sources = entries.map((_, i) => `${join(scratch, `content${i}`)}\n`).join("");
  const ids = (await git.run(["hash-object", "-w", "--no-filters", "--stdin-paths"], sources)).split("\n");
  // Mode 0 removes an entry. git ignores a path outside the repository, which configures nothing.
  const rows = entries.map(([path, entry], i) => `${entry?.mode ?? 0} ${ids[i]}\t${path}\0`);
  await git.run(["update-index", "-z", "--index-info"], rows.join(""));
}

function isDeletion({ header }: FileChange): boolean {
  return header.some((line) => line.startsWith("deleted file ") || line.startsWith("+++ /dev/null"));
}
