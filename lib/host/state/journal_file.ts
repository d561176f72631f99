import { dirname, join } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { decode } from "../../core/text/decode.ts";
import { describeSystemError, exists, remove, tryStat, writeAll, writeAtomically } from "../files.ts";
import { readLastLine, readRange } from "./line_reader.ts";
import { tryLock, unlockAndClose } from "./lock.ts";

const HEADER_START = '{"type":"header"';
/** Enough to hold `HEADER_START`, even in UTF-16 with a byte-order mark. */
const HEADER_PEEK_BYTES = 64;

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
    if (record) refuseToReplace(record);
    Deno.mkdirSync(dirname(path), { recursive: true });
    file = Deno.openSync(path, { write: true, create: true, mode: 0o600 });
    if (file.statSync().isFile) {
      if (!await tryLock(file)) throw new BadInput(`--record: another run is writing ${path}`);
      file.truncateSync();
      Deno.chmodSync(path, 0o600);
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
export async function lockJournal(path: string): Promise<() => void> {
  const file = Deno.openSync(path);
  if (await tryLock(file)) return () => unlockAndClose(file);
  file.close();
  throw new BadInput(`${path}: its run is still going on in another process`);
}

/** Opens a killed run's journal, whose lock the caller holds, to go on with it. A last line that is torn is cut off. */
export function reopenJournal(path: string, isWhole: (text: string) => boolean): JournalFile {
  try {
    const last = readLastLine(path);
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

/** Copies the journal at `path` to `copy` if `record` is the same file, by whatever name. */
export function copyIfRecordedOver(path: string, record: string, copy: string): void {
  const [source, target] = [tryStat(path), tryStat(record)];
  if (!source || source.dev !== target?.dev || source.ino !== target.ino) return;
  try {
    Deno.copyFileSync(path, copy);
  } catch (error) {
    throw unwritable(copy, error);
  }
}

function refuseToReplace(path: string): void {
  if (!tryStat(path)?.size) return;
  const start = decode(readRange(path, 0, HEADER_PEEK_BYTES));
  if (!start.startsWith(HEADER_START)) throw new BadInput(`--record: ${path} exists and is not a journal`);
}

function appender(file: Deno.FsFile): JournalFile {
  return {
    append(text) {
      try {
        writeAll(file, text);
      } catch (error) {
        throw new Error(describeSystemError(error));
      }
    },
    close: () => unlockAndClose(file),
  };
}

function unwritable(path: string, error: unknown): BadInput {
  return error instanceof BadInput
    ? error
    : new BadInput(`${path}: the journal cannot be written: ${describeSystemError(error)}`);
}
