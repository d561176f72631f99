import { basename, dirname, join, resolve } from "node:path";
import { within } from "../../core/permissions/paths.ts";
import { exists, namesIn, readLoosely, remove, tryStat } from "../files.ts";
import { sleep } from "../timers.ts";
import { resolveLinks } from "../tools/locate.ts";

/** Longer than the watchdog of a killed deputy takes to end its git. */
const HOLDER_PATIENCE_MS = 1000;
const RETRY_MS = 100;

/** Where a clean worktree is moved before it is deleted, so that a kill cannot leave half of it in place. */
export function getTrashPath(path: string): string {
  return `${path}.removed`;
}

/**
 * Clears what a killed git left of one subagent's worktree and branch. Locks that the whole repository shares, such as
 * `packed-refs.lock`, are never touched: nothing shows whose they are.
 */
export async function clearLeftovers(path: string, branch: string, commonDir: string): Promise<void> {
  remove(getTrashPath(path));
  const gitDir = findGitDir(path, commonDir);
  const locks = [
    join(commonDir, "refs", "heads", `${branch}.lock`),
    ...gitDir ? ["index.lock", "HEAD.lock", "ORIG_HEAD.lock"].map((name) => join(gitDir, name)) : [],
  ].filter(exists);
  for (let waited = 0; locks.length && isInUse(path, locks); waited += RETRY_MS) {
    if (waited >= HOLDER_PATIENCE_MS) return;
    await sleep(RETRY_MS);
  }
  locks.forEach(remove);
  // Nothing was ever checked out, so there is no work to lose.
  if (gitDir && !exists(join(gitDir, "index")) && namesIn(path).every((name) => name === ".git")) {
    remove(path);
    remove(gitDir);
  }
}

/** The folder in which git keeps this worktree's index and HEAD, unless it belongs to another worktree. */
function findGitDir(path: string, commonDir: string): string | undefined {
  const all = join(commonDir, "worktrees");
  const named = readFirstLine(join(path, ".git")).replace(/^gitdir: /, "");
  const dir = named ? resolveLinks(resolve(path, named)) : join(all, basename(path));
  if (dirname(dir) !== all || !exists(dir)) return undefined;
  const owner = readFirstLine(join(dir, "gitdir"));
  return (owner ? resolve(dir, owner) === join(path, ".git") : basename(dir) === basename(path)) ? dir : undefined;
}

function readFirstLine(file: string): string {
  return tryStat(file)?.isFile ? readLoosely(file).trim() : "";
}

/** Whether `/proc` shows a git that works in the worktree, or that has one of `locks` open. */
function isInUse(path: string, locks: string[]): boolean {
  return namesIn("/proc").filter(Number).some((pid) => {
    try {
      if (!readFirstLine(`/proc/${pid}/comm`).startsWith("git")) return false;
      return within(path, Deno.readLinkSync(`/proc/${pid}/cwd`)) !== undefined ||
        namesIn(`/proc/${pid}/fd`).some((fd) => locks.includes(Deno.readLinkSync(`/proc/${pid}/fd/${fd}`)));
    } catch {
      // It has ended, or is another user's.
      return false;
    }
  });
}
