import { join } from "node:path";
import { isText, readBlobIds, SNIFFED_BYTES } from "../core/diff/content.ts";
import type { FileChange } from "../core/diff/diff.ts";
import { decode } from "../../core/text/decode.ts";
import { readAttribute } from "./attributes.ts";
import type { Git } from "../../host/git/git.ts";

/** The first bytes of a plain file, as text. Undefined if there is none that can be read. */
export function startOfFile(path: string): string | undefined {
  try {
    if (!Deno.lstatSync(path).isFile) return undefined;
    const file = Deno.openSync(path);
    const bytes = new Uint8Array(SNIFFED_BYTES);
    const size = file.readSync(bytes) ?? 0;
    file.close();
    return decode(bytes.subarray(0, size));
  } catch {
    return undefined;
  }
}

/**
 * Those of `files` that git calls binary though they are text. `isWorkTree` says that their new side is on disk, where
 * it is cheaper to look, unless a sparse checkout lacks it or git stores it in another form.
 */
export async function hiddenText(git: Git, files: readonly FileChange[], isWorkTree: boolean): Promise<FileChange[]> {
  const binaries = files.filter(({ binary }) => binary);
  const converted = new Map([
    ...await readAttribute(git, "filter", binaries),
    ...await readAttribute(git, "working-tree-encoding", binaries),
  ]);
  const sides = binaries.map((file) => {
    const [before, after] = readBlobIds(file);
    const onDisk = after && isWorkTree ? startOfFile(join(git.dir, file.path)) : undefined;
    return { file, before, onDisk, stored: onDisk === undefined || converted.has(file.path) ? after : undefined };
  });
  const newStarts = await readStarts(git, sides.map(({ stored }) => stored));
  const candidates = sides.flatMap(({ file, before, onDisk, stored }) => {
    const now = newStarts.get(stored ?? "") ?? onDisk;
    return now === undefined || isText(now, true) ? [{ file, before, isSure: now !== undefined && isText(now) }] : [];
  });
  const oldStarts = await readStarts(git, candidates.map(({ before, isSure }) => isSure ? undefined : before));
  return candidates.filter(({ before, isSure }) => isSure || isText(oldStarts.get(before ?? "") ?? "\0"))
    .map(({ file }) => file);
}

/** As much of each blob as `isText` looks at, however many bytes its characters take. */
export function readStarts(git: Git, ids: readonly (string | null | undefined)[]): Promise<Map<string, string>> {
  return git.readTexts(ids.flatMap((id) => id ?? []), 4 * SNIFFED_BYTES);
}
