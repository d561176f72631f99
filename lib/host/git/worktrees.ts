import { basename, dirname, join, resolve } from "node:path";
import { getErrorMessage } from "../../core/bad_input.ts";
import type { Env } from "../../core/data.ts";
import type { Effects, Worktree } from "../../core/runs/effects.ts";
import { exists, makePrivateDir, namesIn, readLoosely, remove, tryStat } from "../files.ts";
import { sleep } from "../timers.ts";
import { resolveLinks } from "../tools/locate.ts";
import { Git } from "./git.ts";
import { clearLeftovers, getTrashPath } from "./leftovers.ts";

const IGNORE_ALL = "# Worktrees of subagents.\n*\n";

let queue: Promise<unknown> = Promise.resolve();

/** git trips over a sibling worktree that is half made, so changes take turns, and are retried for other processes. */
function inTurn<T>(change: () => Promise<T>): Promise<T> {
  const again = (): Promise<T> => sleep(150).then(change);
  const done = queue.catch(() => {}).then(change).catch(again).catch(again);
  queue = done;
  return done;
}

/** Makes a child's worktree, or reuses or restores the one that it had. Safe to repeat after a crash. */
export async function openWorktree(
  { name, from, base }: Effects["openWorktree"]["request"],
  env: Env,
  beforeMaking?: (paths: string[]) => Promise<void>,
): Promise<Worktree> {
  const parent = new Git(from, env);
  const [top, common] = (await parent.run(["rev-parse", "--show-toplevel", "--git-common-dir"])).trimEnd().split("\n");
  if (!top || !common) throw new Error(`git names no work tree for ${from}`);
  const commonDir = resolveLinks(resolve(from, common));
  // A submodule or a bare repository has no main work tree beside its common dir.
  const mainRoot = basename(commonDir) === ".git" ? dirname(commonDir) : top;
  const path = join(mainRoot, ".claude", "worktrees", name);
  if (resolveLinks(path) !== path) throw new Error(`${dirname(path)} is reached through a symbolic link`);
  const branch = `worktree-${name}`;
  const tip = await parent.resolveCommit(`refs/heads/${branch}`);
  const commit = base ?? tip ?? await parent.resolveCommit("HEAD");
  if (!commit) throw new Error("the repository has no commit yet");

  await beforeMaking?.([path, join(dirname(path), ".gitignore")]);
  await clearLeftovers(path, branch, commonDir);
  const isNew = !exists(path);
  try {
    await inTurn(async () => {
      if (exists(join(path, ".git"))) return void await parent.attempt(["worktree", "lock", path]);
      // A branch that outlived its tree may hold commits.
      const target = await parent.resolveCommit(`refs/heads/${branch}`)
        ? [path, branch]
        : ["--no-track", "-b", branch, path, commit];
      await parent.run(["worktree", "add", "--force", "--force", "--lock", "--no-checkout", ...target]);
    });
    hideFromGit(dirname(path));
    const own = await new Git(path, env).withoutFilters();
    const index = resolve(path, (await own.run(["rev-parse", "--git-path", "index"])).trimEnd());
    if (!exists(index)) await own.run(["reset", "--hard", "--quiet", "--no-recurse-submodules"]);
    return { path, branch, base: commit, mainRoot };
  } catch (error) {
    await inTurn(async () => {
      if (isNew) await parent.attempt(["worktree", "remove", "--force", "--force", path]);
      if (!tip) await parent.attempt(["update-ref", "-d", `refs/heads/${branch}`, commit]);
      removeIfUnused(dirname(path));
    });
    throw error;
  }
}

/** Keeps the worktrees out of the main tree's status and searches. */
function hideFromGit(dir: string): void {
  if (!exists(join(dir, ".gitignore"))) Deno.writeTextFileSync(join(dir, ".gitignore"), IGNORE_ALL);
}

function removeIfUnused(dir: string): void {
  const file = join(dir, ".gitignore");
  try {
    if (namesIn(dir).length > 1 || readLoosely(file) !== IGNORE_ALL) return;
    Deno.removeSync(file);
    // Another process may have just added a worktree.
    if (namesIn(dir).length) hideFromGit(dir);
    else Deno.removeSync(dir);
  } catch {
    // Another process has removed it, or is using it.
  }
}

/** Removes a worktree that is proven to hold no work. Any other stays, with a patch in `patchDir`. */
export async function closeWorktree(
  worktree: Worktree,
  patchDir: string,
  env: Env,
): Promise<Effects["closeWorktree"]["outcome"]> {
  const { path, branch, base, mainRoot } = worktree;
  const main = new Git(mainRoot, env);
  try {
    const common = (await main.run(["rev-parse", "--git-common-dir"])).trimEnd();
    await clearLeftovers(path, branch, resolveLinks(resolve(mainRoot, common)));
    await inTurn(() => main.attempt(["worktree", "unlock", path]));
    const tip = await main.resolveCommit(`refs/heads/${branch}`);
    if (exists(path)) {
      const own = await new Git(path, env).withoutFilters();
      if ((await own.run(["rev-parse", "--show-toplevel"])).trimEnd() !== path) {
        throw new Error("it is no longer a worktree");
      }
      if (tip !== base || await holdsWork(own, base)) {
        return { kept: true, patch: await savePatch(own, worktree, patchDir) };
      }
      Deno.renameSync(path, getTrashPath(path));
      await inTurn(() => main.run(["worktree", "remove", "--force", path]));
      await Deno.remove(getTrashPath(path), { recursive: true });
    } else {
      await inTurn(() => main.attempt(["worktree", "remove", "--force", path]));
      if (tip && tip !== base) throw new Error("its folder is gone, but its branch has commits");
    }
    if (tip) await inTurn(() => main.run(["update-ref", "-d", `refs/heads/${branch}`, base]));
    await inTurn(() => Promise.resolve(removeIfUnused(dirname(path))));
    return { kept: false };
  } catch (error) {
    return { kept: true, doubt: getErrorMessage(error) };
  }
}

async function holdsWork(git: Git, base: string): Promise<boolean> {
  const [status, nested, files, head, visited] = await Promise.all([
    git.run(["status", "--porcelain", "--ignored", "--untracked-files=all", "--ignore-submodules=dirty"]),
    listGitlinks(git),
    git.run(["ls-files", "-v"]),
    git.resolveCommit("HEAD"),
    git.run(["log", "--walk-reflogs", "--format=%H", "--no-show-signature", "HEAD"]),
  ]);
  // git does not look at a file marked assume-unchanged, or at a skip-worktree one that is present.
  const hasUnseen = files.split("\n").some((line) =>
    /^[a-z]/.test(line) || (line[0] === "S" && exists(join(git.dir, line.slice(2))))
  );
  // A nested repository is not inspected, so it may hold work. A quoted path cannot be looked up.
  const hasNested = nested.some((path) => path.startsWith('"') || namesIn(join(git.dir, path)).length > 0);
  return status !== "" || hasUnseen || hasNested || head !== base ||
    visited.split("\n").some((commit) => commit && commit !== base);
}

/**
 * The paths at which the index has another repository, quoted as git reads them back. To see whether one has changed
 * files, git would run the filters of that repository's own config, which a sandboxed command may have written.
 */
async function listGitlinks(git: Git): Promise<string[]> {
  const entries = await git.with({}, [["core.quotePath", "true"]]).run(["ls-files", "--stage"]);
  return entries.split("\n").flatMap((entry) => /^160000 [^\t]*\t(.*)/.exec(entry)?.[1] ?? []);
}

/** Everything since the base, untracked files included, without touching the worktree's own index. */
async function savePatch(own: Git, { path, base }: Worktree, patchDir: string): Promise<string | undefined> {
  makePrivateDir(patchDir);
  const patch = join(patchDir, `${basename(path)}.patch`);
  // Only this function uses that index, so a lock on it is left from a kill.
  remove(`${patch}.index.lock`);
  const git = own.with({ GIT_INDEX_FILE: `${patch}.index` });
  try {
    await git.run(["read-tree", "HEAD"]);
    // Each nested repository's commit is noted first, so that `add` can be kept from looking inside.
    for (const flags of [["--remove", "--add", "--replace"], ["--assume-unchanged"]]) {
      const nested = await listGitlinks(git);
      if (nested.length) await git.run(["update-index", ...flags, "--stdin"], `${nested.join("\n")}\n`);
    }
    await git.run(["add", "--all"]);
    await git.run([
      "diff-index",
      "--cached",
      "--patch",
      "--binary",
      "--no-ext-diff",
      "--no-textconv",
      `--output=${patch}`,
      base,
    ]);
  } finally {
    remove(`${patch}.index`);
  }
  return tryStat(patch)?.size ? patch : undefined;
}
