import { join } from "node:path";
import process from "node:process";
import { namesIn, remove, writeAll } from "../files.ts";

/** Tells a process from a later one that has its id, where `/proc` says when it began. Undefined once it has ended. */
function identityOf(pid: number): string | undefined {
  try {
    if (Deno.build.os !== "linux") return process.kill(pid, 0) && String(pid);
    const [state, ...rest] = Deno.readTextFileSync(`/proc/${pid}/stat`).replace(/^.*\) /s, "").split(" ");
    return state === "Z" ? undefined : `${pid} ${rest[18]}`;
  } catch {
    return undefined;
  }
}

/** The highest lock of a folder, and the live process that holds it, if one does. */
function newest(folder: string): { number: number; holder?: number } {
  const number = Math.max(0, ...namesIn(folder).map((name) => Number(/^lock\.(\d+)$/.exec(name)?.[1] ?? 0)));
  if (!number) return { number };
  try {
    const identity = Deno.readTextFileSync(join(folder, `lock.${number}`));
    const pid = parseInt(identity);
    // An empty lock is being written at this moment.
    return { number, holder: !identity ? 0 : identityOf(pid) === identity ? pid : undefined };
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return newest(folder);
    throw error;
  }
}

export function isLocked(folder: string): boolean {
  return newest(folder).holder !== undefined;
}

/**
 * Takes a folder for this process, and returns how to give it up; undefined if a live process has it. A dead process's
 * lock is outnumbered, never removed, so two takers cannot both win.
 */
export function lock(folder: string): (() => void) | undefined {
  const { number, holder } = newest(folder);
  if (holder !== undefined) return undefined;
  const path = join(folder, `lock.${number + 1}`);
  let file: Deno.FsFile;
  try {
    file = Deno.openSync(path, { write: true, createNew: true, mode: 0o600 });
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return undefined;
    throw error;
  }
  try {
    writeAll(file, identityOf(Deno.pid) ?? String(Deno.pid));
    return () => remove(path);
  } catch (error) {
    remove(path);
    throw error;
  } finally {
    file.close();
  }
}
