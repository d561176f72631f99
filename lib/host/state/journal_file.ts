import { dirname, join } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { decode } from "../../core/text/decode.ts";
import { causeOf, exists, remove, statOf, writeAll, writeAtomically } from "../files.ts";
import { sleep } from "../timers.ts";
import { lastLineOf } from "./line_reader.ts";
import { isLocked } from "./lock.ts";

const HEADER_START = '{"type":"header"';
/** Enough of a header to hold the session's folder. */
const HEADER_PEEK_BYTES = 16_384;
/** How long a lock that can only be waited for may take, before it counts as held by another process. */
const LOCK_PATIENCE_MS = 1000;

/** A journal that this process holds the lock of, until it is closed or the process ends. */
export interface JournalFile {
  append(text: string): void;
  close(): void;
}

/**
 * Starts the journal of run number `run` with the line `header`: in the session's folder, or at `record`. That replaces
 * an old recording, but no other file and no journal that is being written.
 */
export async function createJournal(
  folder: string,
  run: number,
  header: string,
  record?: string,
): Promise<JournalFile> {
  const path = record ?? join(folder, `${run}.jsonl`);
  let file: Deno.FsFile | undefined;
  try {
    if (record) refuseToReplace(record, folder);
    Deno.mkdirSync(dirname(path), { recursive: true });
    file = Deno.openSync(path, { write: true, create: true, mode: 0o600 });
    if (file.statSync().isFile) {
      if (!await tryLock(file)) throw new BadInput(`--record: another run is writing ${path}`);
      file.truncateSync();
      if (Deno.build.os !== "windows") Deno.chmodSync(path, 0o600);
    }
    writeAll(file, `${header}\n`);
    if (record) pointTo(record, folder, run);
    return appender(file);
  } catch (error) {
    file?.close();
    // Half a header would pass for a damaged session.
    if (!record) remove(path);
    throw unwritable(path, error);
  }
}

/** Takes the lock of a journal that exists. Returns how to give it up, and throws if a live run has it. */
export async function lockJournal(path: string, recordedFolder: string, ownFolder: string): Promise<() => void> {
  const file = Deno.openSync(path);
  // A run of format 1 locked only its folder.
  const isHeld = (recordedFolder !== ownFolder && isLocked(recordedFolder)) || !await tryLock(file);
  if (!isHeld) return () => release(file);
  file.close();
  throw new BadInput(`${path}: its run is still going on in another process`);
}

/** Opens a killed run's journal, whose lock the caller holds, to go on with it. A last line that is torn is cut off. */
export function reopenJournal(path: string, isWhole: (text: string) => boolean): JournalFile {
  try {
    const last = lastLineOf(path);
    const keepsLast = isWhole(last.text);
    Deno.truncateSync(path, keepsLast ? last.end : last.start);
    const file = Deno.openSync(path, { append: true });
    if (keepsLast) writeAll(file, "\n");
    return appender(file);
  } catch (error) {
    throw unwritable(path, error);
  }
}

/** Lets the session's id lead to a journal that lies outside its folder. */
export function pointTo(path: string, folder: string, run: number): void {
  if (!exists(join(folder, `${run}.jsonl`))) writeAtomically(join(folder, `${run}.path`), path);
}

/** The kernel's own lock, which ends with its process. Deno 1 can only wait for one. */
async function tryLock(file: Deno.FsFile): Promise<boolean> {
  if (!Deno.version.deno.startsWith("1.")) return file.tryLockSync(true);
  const locked = new AbortController();
  const isOurs = await Promise.race([file.lock(true).then(() => true), sleep(LOCK_PATIENCE_MS, locked.signal)]);
  locked.abort();
  return !!isOurs;
}

/** Closing is not enough: a process that is just being started holds a copy of the descriptor, and so the lock. */
function release(file: Deno.FsFile): void {
  if (file.statSync().isFile) file.unlockSync();
  file.close();
}

function refuseToReplace(path: string, ownFolder: string): void {
  if (!statOf(path)?.size) return;
  const file = Deno.openSync(path);
  const bytes = new Uint8Array(HEADER_PEEK_BYTES);
  const start = decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  file.close();
  if (!start.startsWith(HEADER_START)) throw new BadInput(`--record: ${path} exists and is not a journal`);
  const folder = JSON.parse(/"folder":("(?:[^"\\]|\\.)*")/.exec(start)?.[1] ?? '""');
  if (folder && folder !== ownFolder && isLocked(folder)) {
    throw new BadInput(`--record: another run is writing ${path}`);
  }
}

function appender(file: Deno.FsFile): JournalFile {
  return {
    append(text) {
      try {
        writeAll(file, text);
      } catch (error) {
        throw new Error(causeOf(error));
      }
    },
    close: () => release(file),
  };
}

function unwritable(path: string, error: unknown): BadInput {
  return error instanceof BadInput ? error : new BadInput(`${path}: the journal cannot be written: ${causeOf(error)}`);
}
