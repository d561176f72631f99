/** Clears away what `makeScratchDir` made. */
import { join } from "node:path";
import { entriesOrNone, isOwnScratchDir, LOCKED_SCRATCH_NAME, remove, SHARED_MEMORY, tryStat } from "../files.ts";
import { awaitsWatchdog } from "../watchdog.ts";
import { hasLockHolder } from "./lock.ts";

export const SESSION_PREFIX = "deputy-session-";

/** The parts of a session's folder that hold someone's work: children's patches, and what the sandbox moved. */
const WORK = ["patches", "moved"];

/** Removes the folder of a session that is not stored, except for any work in it. */
export function clearTemporarySession(folder: string): void {
  for (const { name } of entriesOrNone(folder)) if (!WORK.includes(name)) remove(join(folder, name));
  if (!entriesOrNone(folder).length) remove(folder);
}

/** Removes this user's temporary folders whose process has died. */
export function removeAbandonedScratchDirs(parents = [Deno.env.get("TMPDIR") || "/tmp", SHARED_MEMORY]): void {
  for (const parent of parents) {
    for (const { name, isDirectory } of entriesOrNone(parent)) {
      if (!isDirectory || !LOCKED_SCRATCH_NAME.test(name)) continue;
      const folder = join(parent, name);
      if (tryStat(folder)?.uid !== Deno.uid() || !isAbandoned(folder) || awaitsWatchdog(folder)) continue;
      if (name.startsWith(SESSION_PREFIX)) clearTemporarySession(folder);
      else remove(folder);
    }
  }
}

/** Whether the process that made this temporary folder is known to have ended. */
function isAbandoned(folder: string): boolean {
  try {
    return !isOwnScratchDir(folder) && !hasLockHolder(folder);
  } catch {
    return false;
  }
}
