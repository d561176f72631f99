import { extname, resolve } from "node:path";
import { createTwoFilesPatch } from "npm:diff@10.0.1";
import { BadInput } from "../../core/bad_input.ts";
import { within } from "../../core/permissions/paths.ts";
import { decodeBinaryBlock } from "../core/diff/binary_patch.ts";
import { isText, readBlobIds } from "../core/diff/content.ts";
import { type FileChange, parseDiff } from "../core/diff/diff.ts";
import { readLoosely } from "../../host/files.ts";
import { startOfFile } from "./content.ts";
import type { Git } from "../../host/git/git.ts";

/** The last clue, when neither the patch nor the checkout has a file's content. */
const SOURCE_EXTENSION =
  /^\.([ch](pp)?|cc|cs|css|go|html|java|[cm]?[jt]sx?|json|kt|lock|md|php|pl|py|rb|rs|(ba)?sh|sql|swift|tf|toml|txt|xml|ya?ml)$/i;

/**
 * A file that the patch `name` calls binary, as text if that is what it is: git says "binary" of whatever an attribute
 * marks so. The content comes from the patch or the repository. Text that neither has is refused.
 */
export async function revealed(file: FileChange, name: string, git: Git): Promise<FileChange> {
  const stored = async (id: string | null | undefined): Promise<string | undefined> =>
    id === null ? "" : id && await git.blob(id);
  const [beforeId, afterId] = readBlobIds(file);
  const [forward, backward] = file.binaryData ?? [];
  const before = decodeBinaryBlock(backward) ?? await stored(beforeId);
  const path = resolve(git.dir, file.path);
  const onDisk = within(git.dir, path) ? startOfFile(path) : undefined;
  const isCheckedOut = async (): Promise<boolean> =>
    !!afterId && !!(await git.attempt(["hash-object", "--no-filters", "--", path]))?.startsWith(afterId);
  const after = decodeBinaryBlock(forward) ?? await stored(afterId) ??
    (onDisk !== undefined && isText(onDisk, true) && await isCheckedOut() ? readLoosely(path) : undefined);

  const sample = after || onDisk || before;
  if (!(sample ? isText(sample, !!before && isText(before)) : SOURCE_EXTENSION.test(extname(file.path)))) return file;
  if (before === undefined || after === undefined) {
    throw new BadInput(
      `${name}: ${file.path} is text, but the patch gives it as binary; make it with git diff --text, or --binary for UTF-16`,
    );
  }
  const patch = createTwoFilesPatch("old", "new", before, after, undefined, undefined, { context: 3 });
  const { hunks, extent } = parseDiff(patch, name)[0]!;
  const sides = [
    beforeId === null ? "--- /dev/null" : `--- a/${file.oldPath}`,
    afterId === null ? "+++ /dev/null" : `+++ b/${file.path}`,
  ];
  return { path: file.path, oldPath: file.oldPath, header: [...file.header, ...sides], hunks, extent, binary: false };
}
