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
  const hidden: FileChange[] = [];
  for (const file of binaries) {
    const [before, after] = readBlobIds(file);
    const onDisk = after && isWorkTree ? startOfFile(join(git.dir, file.path)) : undefined;
    const now = after && (onDisk === undefined || converted.has(file.path)) ? await git.blob(after) ?? onDisk : onDisk;
    if (now !== undefined && !isText(now, true)) continue;
    const wasText = async (): Promise<boolean> => !!before && isText(await git.blob(before) ?? "\0");
    if (now !== undefined && isText(now) || await wasText()) hidden.push(file);
  }
  return hidden;
}
