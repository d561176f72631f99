import { dirname, join } from "node:path";
import { BadInput, getErrorMessage } from "../core/bad_input.ts";
import { compareText, MAX_FILE_BYTES } from "../core/data.ts";
import { isFetchFailure } from "../core/runtime_errors.ts";
import { decode, decodeStrictly } from "../core/text/decode.ts";

/** The cause in a system error, without the call and the number that the runtime adds. */
export function describeSystemError(error: unknown): string {
  const numberAt = error instanceof Error && !isFetchFailure(error) ? error.message.indexOf(" (os error ") : -1;
  const message = getErrorMessage(error);
  const cause = numberAt < 0 ? message : message.slice(0, numberAt);
  return /^[A-Z][a-z]/.test(cause) ? cause.charAt(0).toLowerCase() + cause.slice(1) : cause;
}

export function tryStat(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** Whether anything has this name, be it a broken link or a file that cannot be reached. */
export function exists(path: string): boolean {
  try {
    return !!Deno.lstatSync(path);
  } catch (error) {
    return error instanceof Deno.errors.PermissionDenied;
  }
}

const MAX_PIPE_BYTES = 256 * 2 ** 20;
const fromPipes = new Map<string, Uint8Array>();

/** If `path` is a pipe, reads it without blocking and keeps its bytes for the next `readText`, which reports faults. */
export async function readAhead(path: string): Promise<void> {
  if (!tryStat(path)?.isFifo) return;
  const file = await Deno.open(path).catch(() => undefined);
  if (!file) return;
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of file.readable) {
    chunks.push(chunk.slice());
    if ((size += chunk.length) > MAX_PIPE_BYTES) break;
  }
  fromPipes.set(path, new Uint8Array(await new Blob(chunks).arrayBuffer()));
}

/** A file that the user named. Throws `BadInput` that starts with `name`. */
export function readBytes(path: string, name = path, limit = MAX_FILE_BYTES): Uint8Array {
  let bytes: Uint8Array | undefined;
  try {
    const { size, isCharDevice } = Deno.statSync(path);
    if (isCharDevice) bytes = new Uint8Array();
    else if (size <= limit) bytes = fromPipes.get(path) ?? Deno.readFileSync(path);
    fromPipes.delete(path);
  } catch (error) {
    throw new BadInput(`${name}: cannot be read: ${describeSystemError(error)}`);
  }
  if (!bytes || bytes.length > limit) throw new BadInput(`${name}:1: larger than the limit of ${limit / 2 ** 20} MiB`);
  return bytes;
}

/** A user's configuration, instructions or prompt. Throws `BadInput` that starts with `name`. */
export function readText(path: string, name = path, limit = MAX_FILE_BYTES): string {
  return requireText(readBytes(path, name, limit), name);
}

/** The text of `bytes`, exactly. Throws `BadInput` that names the first line which is not text. */
export function requireText(bytes: Uint8Array, name: string): string {
  const text = decodeStrictly(bytes);
  if (text !== undefined && !text.includes("\0")) return text;
  const [before = ""] = decode(bytes).split(/[\0\ufffd]/, 1);
  throw new BadInput(`${name}:${before.split("\n").length}: not UTF-8 text; save it as UTF-8`);
}

/** A source file, or a file of deputy's own or of the system. Bad bytes become U+FFFD. Throws the system's error. */
export function readLoosely(path: string): string {
  return decode(Deno.readFileSync(path));
}

/** Whether a flag's value is JSON itself, and not the path of a file. */
export function isInlineJson(value: string): boolean {
  return /^\s*([{["]|(true|false)\s*$)/.test(value);
}

/** Writes an output that the user asked for, making its folder. */
export function writeOutput(path: string, text: string, options?: Deno.WriteFileOptions): void {
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text, options);
  } catch (error) {
    throw new BadInput(`${path}: cannot be written: ${describeSystemError(error)}`);
  }
}

/** Empties an output of an earlier run, if there is one. A pipe or a device is left alone. */
export function emptyFile(path: string): void {
  if (tryStat(path)?.isFile) writeOutput(path, "");
}

export function writeAll(file: { writeSync(bytes: Uint8Array): number }, text: string): void {
  for (let bytes = new TextEncoder().encode(text); bytes.length;) bytes = bytes.subarray(file.writeSync(bytes));
}

/** Writes a file that appears whole or not at all. `mode` is exact; null leaves it to the umask. */
export function writeAtomically(path: string, data: string | Uint8Array, mode: number | null = 0o600): void {
  const draft = join(dirname(path), `.${crypto.randomUUID()}.tmp`);
  try {
    const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
    Deno.writeFileSync(draft, bytes, { mode: mode ?? undefined });
    Deno.renameSync(draft, path);
  } finally {
    remove(draft);
  }
}

export function makePrivateDir(path: string): void {
  Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Linux's temporary folder in memory. */
export const SHARED_MEMORY = "/dev/shm";

/** What `makeScratchDir` names a folder once it has locked it. Only such a folder can count as abandoned. */
export const LOCKED_SCRATCH_NAME = /^deputy-(?:[a-z]+-)?[0-9a-z]{6,32}\.scratch$/;

const scratchLocks = new Map<string, Deno.FsFile>();

/**
 * The real path of a new temporary folder, in `dir` or the system's. Throws `BadInput` if none can be made. This process
 * holds the kernel's lock on it until `remove`, so `removeAbandonedScratchDirs` can tell when its owner has died. One
 * that `isKept` is meant to outlast the process.
 */
export function makeScratchDir(prefix = "deputy-", { dir, isKept }: { dir?: string; isKept?: boolean } = {}): string {
  let path: string;
  try {
    path = Deno.realPathSync(Deno.makeTempDirSync({ prefix, dir }));
  } catch (error) {
    throw new BadInput(
      `no temporary folder can be made (${describeSystemError(error)}); set TMPDIR to a folder that can be written`,
    );
  }
  const lock = isKept ? undefined : lockFolder(path);
  if (!lock) return path;
  const locked = `${path}.scratch`;
  Deno.renameSync(path, locked);
  scratchLocks.set(locked, lock);
  return locked;
}

/** Closing the result unlocks. Undefined where folders cannot be locked, so that this one never counts as abandoned. */
function lockFolder(path: string): Deno.FsFile | undefined {
  let folder: Deno.FsFile | undefined;
  try {
    folder = Deno.openSync(path);
    folder.lockSync(true);
    return folder;
  } catch {
    folder?.close();
    return undefined;
  }
}

export function isOwnScratchDir(folder: string): boolean {
  return scratchLocks.has(folder);
}

/** Removes a file or folder of deputy's own, if it can. */
export function remove(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch {
    // It is gone already, or will be pruned later.
  }
  scratchLocks.get(path)?.close();
  scratchLocks.delete(path);
}

/** A folder's entries, sorted by name; none if there is no such folder. Throws `BadInput` that starts with `name`. */
export function entriesIn(dir: string, name = dir): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(dir)].sort((a, b) => compareText(a.name, b.name));
  } catch (error) {
    if (!tryStat(dir)?.isDirectory) return [];
    throw new BadInput(`${name}: cannot be read: ${describeSystemError(error)}`);
  }
}

export function namesIn(dir: string): string[] {
  return entriesIn(dir).map(({ name }) => name);
}

/** A folder's entries, in no order; none if it is missing or cannot be listed. */
export function entriesOrNone(dir: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(dir)];
  } catch {
    return [];
  }
}

/** The path with its symlinks resolved. Throws `BadInput` that starts with `name`. */
export function realPath(path: string, name = path): string {
  try {
    return Deno.realPathSync(path);
  } catch (error) {
    throw new BadInput(`${name}: cannot be read: ${describeSystemError(error)}`);
  }
}

/** The folder with its symlinks resolved. Throws `BadInput`, naming `flag`, if it is no folder. */
export function realDir(path: string, flag: string): string {
  if (!tryStat(path)?.isDirectory) throw new BadInput(`${flag}: ${path} is not a folder`);
  return realPath(path);
}

/** The nearest folder, from `dir` upwards, that has a `.git`. */
export function repositoryRoot(dir: string): string | undefined {
  if (exists(join(dir, ".git"))) return dir;
  return dirname(dir) === dir ? undefined : repositoryRoot(dirname(dir));
}
