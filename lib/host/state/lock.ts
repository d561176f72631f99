/** deputy's one kind of lock: the kernel's, on an open file or folder. It ends with the process that holds it. */
import { BadInput } from "../../core/bad_input.ts";
import { raceAbort, timeLimit } from "../abort.ts";
import { createCommand } from "../programs.ts";

/** Deno 1 can only wait for a lock. It cannot try for one. */
const CAN_TRY = !Deno.version.deno.startsWith("1.");
/** How long Deno 1 waits before a lock counts as held by another process. */
const PATIENCE_MS = 1000;
const FLOCK = "/usr/bin/flock";

/** Locks `file` until `unlockAndClose`. False if another holder has it. */
export async function tryLock(file: Deno.FsFile): Promise<boolean> {
  if (CAN_TRY) return file.tryLockSync(true);
  return await raceAbort(file.lock(true).then(() => true), timeLimit(PATIENCE_MS), () => false);
}

/** Closing is not enough: a process that is just being started holds a copy of the descriptor, and so the lock. */
export function unlockAndClose(file: Deno.FsFile): void {
  if (file.statSync().isFile) file.unlockSync();
  file.close();
}

/** Whether a live process, perhaps this one, has locked `path`. Throws if that cannot be told. */
export function hasLockHolder(path: string): boolean {
  let file: Deno.FsFile;
  try {
    file = Deno.openSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw error;
  }
  try {
    // A shared lock, so that two processes that ask at once do not take each other for the holder.
    return CAN_TRY ? !file.tryLockSync(false) : askFlock(path);
  } finally {
    unlockAndClose(file);
  }
}

function askFlock(path: string): boolean {
  try {
    return !createCommand(FLOCK, { args: ["-s", "-n", path, "/bin/true"] }).outputSync().success;
  } catch {
    throw new BadInput(`the offline binary needs ${FLOCK} to tell whether a run is live; install util-linux`);
  }
}
