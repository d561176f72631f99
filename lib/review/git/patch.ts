import { extname, resolve } from "node:path";
import { createTwoFilesPatch } from "npm:diff@10.0.1";
import { BadInput } from "../../core/bad_input.ts";
import { within } from "../../core/permissions/paths.ts";
import { decodeBinaryBlock } from "../core/diff/binary_patch.ts";
import { isText, readBlobIds } from "../core/diff/content.ts";
import { type FileChange, parseDiff } from "../core/diff/diff.ts";
import { decode } from "../../core/text/decode.ts";
import { readStarts, startOfFile } from "./content.ts";
import { readCheckedOut } from "./patched.ts";
import type { Git } from "../../host/git/git.ts";

/** The last clue, when neither the patch nor the checkout has a file's content. */
const SOURCE_EXTENSION =
  /^\.([ch](pp)?|cc|cs|css|go|html|java|[cm]?[jt]sx?|json|kt|lock|md|php|pl|py|rb|rs|(ba)?sh|sql|swift|tf|toml|txt|xml|ya?ml)$/i;

/**
 * Those of `files` that are text though the patch `name` calls them binary, each with its diff: git says "binary" of
 * whatever an attribute marks so. The content comes from the patch or the repository. Text that neither has is refused.
 */
export async function revealText(
  files: readonly FileChange[],
  name: string,
  git: Git,
): Promise<Map<FileChange, FileChange>> {
  const starts = await readStarts(git, files.flatMap(readBlobIds));
  const texts = files.filter((file) => {
    const { before, after, onDisk } = readSides(file, starts, git.dir);
    const sample = after || onDisk || before;
    return sample ? isText(sample, !!before && isText(before)) : SOURCE_EXTENSION.test(extname(file.path));
  });
  const blobs = await git.readTexts(texts.flatMap(readBlobIds).flatMap((id) => id ?? []));
  return new Map(texts.map((file) => [file, diffSides(file, readSides(file, blobs, git.dir), name)]));
}

/** A file's old and new content, where they are known, and the start of what the checkout has under its name. */
interface Sides {
  before?: string;
  after?: string;
  onDisk?: string;
}

function readSides(file: FileChange, blobs: ReadonlyMap<string, string>, root: string): Sides {
  const stored = (id: string | null | undefined): string | undefined => id === null ? "" : id && blobs.get(id);
  const [beforeId, afterId] = readBlobIds(file);
  const [forward, backward] = file.binaryData ?? [];
  const path = resolve(root, file.path);
  const onDisk = within(root, path) ? startOfFile(path) : undefined;
  const after = decodeBinaryBlock(forward) ?? stored(afterId);
  const checkedOut = after === undefined && afterId && onDisk !== undefined && isText(onDisk, true) &&
    readCheckedOut(file, afterId, root);
  return {
    before: decodeBinaryBlock(backward) ?? stored(beforeId),
    after: checkedOut ? decode(checkedOut) : after,
    onDisk,
  };
}

function diffSides(file: FileChange, { before, after }: Sides, name: string): FileChange {
  const [beforeId, afterId] = readBlobIds(file);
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
