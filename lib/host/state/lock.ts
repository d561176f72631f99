import { join } from "node:path";
import process from "node:process";
import { namesIn, readLoosely, remove, statOf, writeAll } from "../files.ts";

/** How long a lock may stay empty before its maker counts as dead. */
const WRITING_MS = 10_000;

/** Tells a process from a later one that has its id, where `/proc` says when it began. Undefined once it has ended. */
function identityOf(pid: number): string | undefined {
  try {
    if (Deno.build.os !== "linux") return process.kill(pid, 0) && String(pid);
    // The fields after the program's name. The first is the state, where Z is a zombie, and the 20th the start time.
    const [state, ...rest] = readLoosely(`/proc/${pid}/stat`).replace(/^.*\) /s, "").split(" ");
    return state === "Z" ? undefined : `${pid} ${rest[18]}`;
  } catch {
    return undefined;
  }
}

function locksIn(folder: string): number[] {
  return namesIn(folder).flatMap((name) => /^lock\.\d+$/.test(name) ? Number(name.slice("lock.".length)) : []);
}

function isHeld(folder: string, number: number): boolean {
  const path = join(folder, `lock.${number}`);
  try {
    const identity = readLoosely(path);
    if (identity) return identityOf(parseInt(identity)) === identity;
    return Date.now() - (statOf(path)?.mtime?.getTime() ?? 0) < WRITING_MS;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw error;
  }
}

export function isLocked(folder: string): boolean {
  return locksIn(folder).some((number) => isHeld(folder, number));
}

/**
 * Takes a folder for this process, and returns how to give it up; undefined if a live process has it. A dead process's
 * lock is never removed: the taker makes one with the next number, so two takers cannot both win.
 */
export function lock(folder: string): (() => void) | undefined {
  const earlier = locksIn(folder);
  if (earlier.some((number) => isHeld(folder, number))) return undefined;
  const own = Math.max(0, ...earlier) + 1;
  const path = join(folder, `lock.${own}`);
  let file: Deno.FsFile;
  try {
    file = Deno.openSync(path, { write: true, createNew: true, mode: 0o600 });
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return undefined;
    throw error;
  }
  try {
    writeAll(file, identityOf(Deno.pid) ?? String(Deno.pid));
    // If a holder gave its lock up meanwhile, another taker may have chosen a lower number.
    if (!locksIn(folder).some((number) => number !== own && isHeld(folder, number))) return () => remove(path);
    remove(path);
    return undefined;
  } catch (error) {
    remove(path);
    throw error;
  } finally {
    file.close();
  }
}
