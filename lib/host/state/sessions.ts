// This folder keeps what a session stores: its folder, journals and locks, and the channel to a live run.

import { join } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { distinct, type Env } from "../../core/data.ts";
import {
  describeSystemError,
  makePrivateDir,
  makeScratchDir,
  namesIn,
  readLoosely,
  remove,
  tryStat,
} from "../files.ts";
import { stateDir } from "../places.ts";
import { hasLockHolder, tryLock, unlockAndClose } from "./lock.ts";
import { clearTemporarySession, SESSION_PREFIX } from "./scratch.ts";

const DAY_MS = 24 * 3_600_000;
const LOCK_FILE = "lock";

export function isSessionId(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
}

/**
 * A session's folder holds each run's journal (`1.jsonl`) or the path of it (`1.path`), the lock, the control channel,
 * transcripts for hooks, and patches.
 */
export function getSessionFolder(sessionId: string, env: Env): string {
  return join(sessionsDir(env), sessionId);
}

function sessionsDir(env: Env): string {
  return join(stateDir(env), "sessions");
}

/** The journal of a session's latest run, if its number is `least` or more. */
export function latestJournal(folder: string, least = 1): string | undefined {
  const run = listRuns(folder).at(-1) ?? 0;
  return run < least ? undefined : locateRunJournal(folder, run);
}

/** The numbers of a session's runs, in order. Those of a fork go on from the session that it came from. */
export function listRuns(folder: string): number[] {
  const names = namesIn(folder).filter((name) => /^\d+\.(jsonl|path)$/.test(name));
  return distinct(names.map((name) => parseInt(name))).sort((a, b) => a - b);
}

export function locateRunJournal(folder: string, run: number): string {
  const pointer = join(folder, `${run}.path`);
  return tryStat(pointer) ? readLoosely(pointer) : join(folder, `${run}.jsonl`);
}

/** Lets the id that `/clear` gave a session's conversation stand for that session. */
export function addSessionAlias(folder: string, id: string): void {
  Deno.writeTextFileSync(join(folder, `${id}.alias`), "");
}

/** The id of the session that `reference` is an alias of, or else `reference`. */
export function resolveSessionAlias(reference: string, env: Env): string {
  if (!isSessionId(reference) || tryStat(getSessionFolder(reference, env))) return reference;
  return storedSessions(env).find((id) => tryStat(join(getSessionFolder(id, env), `${reference}.alias`))) ?? reference;
}

/** The ids of all stored sessions, the latest first. */
export function storedSessions(env: Env): string[] {
  const usedAt = (id: string): number => tryStat(getSessionFolder(id, env))?.mtime?.getTime() ?? 0;
  const sessions = namesIn(sessionsDir(env)).filter(isSessionId).map((id) => ({ id, at: usedAt(id) }));
  return sessions.sort((a, b) => b.at - a.at).map(({ id }) => id);
}

/** The journal that a command's SESSION means: a path, an id, or the start of one. */
export function findJournal(reference: string, path: string, env: Env): string {
  if (tryStat(path)?.isFile) return path;
  const ids = /^[0-9a-f-]{4,}$/i.test(reference)
    ? namesIn(sessionsDir(env)).filter((id) => id.startsWith(reference.toLowerCase()))
    : [];
  if (ids.length > 1) throw new BadInput(`${reference} is the start of ${ids.length} session ids; give more of it`);
  const journal = ids[0] && latestJournal(getSessionFolder(ids[0], env));
  if (!journal) {
    throw new BadInput(`${reference}: there is no such journal file, and no such session in ${stateDir(env)}`);
  }
  return journal;
}

export interface Claim {
  folder: string;
  /** Set when the state folder cannot be written and a temporary one stands in. */
  warning?: string;
  release(): void;
}

/** Whether a live process has claimed the session in `folder`. */
export function isLocked(folder: string): boolean {
  return hasLockHolder(join(folder, LOCK_FILE));
}

/** Locks a session's folder, and returns how to unlock it. Undefined if a live process has it. */
export async function lockSession(folder: string): Promise<(() => void) | undefined> {
  const file = Deno.openSync(join(folder, LOCK_FILE), { write: true, create: true, mode: 0o600 });
  if (!await tryLock(file)) return void file.close();
  markUsed(folder);
  return () => {
    markUsed(folder);
    unlockAndClose(file);
  };
}

/** Pruning and `--continue` go by the folder's modification time. */
function markUsed(folder: string): void {
  try {
    Deno.utimeSync(folder, new Date(), new Date());
  } catch {
    // A folder that was removed during the run must not fail it.
  }
}

/** Takes a session's folder for this process. */
export async function claimSession(sessionId: string, env: Env): Promise<Claim> {
  const take = async (folder: string): Promise<Claim> => {
    makePrivateDir(folder);
    const release = await lockSession(folder);
    if (!release) throw new BadInput(`the session ${sessionId} is in use by another process`);
    return { folder: Deno.realPathSync(folder), release };
  };
  try {
    return await take(getSessionFolder(sessionId, env));
  } catch (error) {
    if (error instanceof BadInput) throw error;
    const cause = `${stateDir(env)} cannot be written (${describeSystemError(error)})`;
    try {
      const claim = await take(makeScratchDir(SESSION_PREFIX, { isKept: true }));
      return { ...claim, warning: `${cause}, so this session is kept in ${claim.folder}; set XDG_STATE_HOME` };
    } catch {
      throw new BadInput(`${cause}; set XDG_STATE_HOME to a folder that can`);
    }
  }
}

/** A folder for a session that is not to be stored. Only patches and what the sandbox moved outlast it. */
export async function claimTemporary(): Promise<Claim> {
  const folder = makeScratchDir(SESSION_PREFIX);
  const unlock = await lockSession(folder);
  const release = (): void => {
    unlock?.();
    clearTemporarySession(folder);
  };
  return { folder, release };
}

/** Removes the sessions that have not been used for `days`, as far as it can. */
export function pruneSessions(env: Env, days: number): void {
  const sessions = sessionsDir(env);
  try {
    for (const folder of namesIn(sessions).filter(isSessionId).map((id) => `${sessions}/${id}`)) {
      if (Date.now() - (tryStat(folder)?.mtime?.getTime() ?? Infinity) > days * DAY_MS && !isLocked(folder)) {
        remove(folder);
      }
    }
  } catch {
    // A state folder that belongs to someone else must not stop a run.
  }
}
