import { dirname, join } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { causeOf, exists, readText, remove, statOf, writeAll, writeAtomically } from "../files.ts";
import { isLocked } from "./lock.ts";

const MOST_JOURNAL_BYTES = 500 * 2 ** 20;
const NEWLINE = 10;

export interface JournalFile {
  append(text: string): void;
  close(): void;
}

export function readJournalText(path: string): string {
  return readText(path, path, MOST_JOURNAL_BYTES);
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
    close: () => file.close(),
  };
}

function attempt<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof BadInput ? error : new BadInput(`${path}: the journal cannot be written: ${causeOf(error)}`);
  }
}

/** Starts the journal of run number `run` with `header`: in the session's folder, or at `record`. */
export function createJournal(folder: string, run: number, header: string, record?: string): JournalFile {
  const path = record ?? join(folder, `${run}.jsonl`);
  return attempt(path, () => {
    if (record) refuseToReplace(record, folder);
    Deno.mkdirSync(dirname(path), { recursive: true });
    const file = Deno.openSync(path, { write: true, create: true, truncate: true, mode: 0o600 });
    try {
      if (file.statSync().isFile && Deno.build.os !== "windows") Deno.chmodSync(path, 0o600);
      writeAll(file, header);
      if (record) pointTo(record, folder, run);
      return appender(file);
    } catch (error) {
      file.close();
      // Half a header would pass for a damaged session.
      if (!record) remove(path);
      throw error;
    }
  });
}

/** `--record` replaces an old recording, but no other file and no journal that is being written. */
function refuseToReplace(path: string, ownFolder: string): void {
  if (!statOf(path)?.size) return;
  const file = Deno.openSync(path);
  const bytes = new Uint8Array(16_384);
  const start = new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  file.close();
  if (!start.startsWith('{"type":"header"')) throw new BadInput(`--record: ${path} exists and is not a journal`);
  const folder = JSON.parse(/"folder":("(?:[^"\\]|\\.)*")/.exec(start)?.[1] ?? '""');
  if (folder && folder !== ownFolder && isLocked(folder)) {
    throw new BadInput(`--record: another run is writing ${path}`);
  }
}

export function pointTo(path: string, folder: string, run: number): void {
  if (!exists(join(folder, `${run}.jsonl`))) writeAtomically(join(folder, `${run}.path`), path);
}

/** Opens a killed run's journal to go on with it. A last line that the crash tore is cut off first. */
export function reopenJournal(path: string, isWhole: (tail: string) => boolean): JournalFile {
  return attempt(path, () => {
    const bytes = Deno.readFileSync(path);
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    const keepsTail = isWhole(new TextDecoder().decode(bytes.subarray(end)));
    if (!keepsTail) Deno.truncateSync(path, end);
    const file = Deno.openSync(path, { append: true });
    if (keepsTail) writeAll(file, "\n");
    return appender(file);
  });
}

/** Reads the whole lines that are added to a journal. */
export class JournalTail {
  private readonly file: Deno.FsFile;
  private readonly decoder = new TextDecoder();
  private open = "";

  constructor(path: string) {
    this.file = Deno.openSync(path);
  }

  newLines(): string[] {
    const buffer = new Uint8Array(256 * 1024);
    for (let size; (size = this.file.readSync(buffer));) {
      this.open += this.decoder.decode(buffer.subarray(0, size), { stream: true });
    }
    const lines = this.open.split("\n");
    this.open = lines.pop()!;
    return lines;
  }

  close(): void {
    this.file.close();
  }
}
