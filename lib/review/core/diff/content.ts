import type { FileChange } from "./diff.ts";
import { isOnNewSide } from "./hunk.ts";

/** How far git looks for a NUL byte. */
export const SNIFFED_BYTES = 8000;

/** Whether a file that starts with `text` is text. `wasText` tells of the version that it replaces. */
export function isText(text: string, wasText = false): boolean {
  const start = text.slice(0, SNIFFED_BYTES);
  if (!start.includes("\0")) return true;
  // One NUL in a comment must not turn a script into a binary.
  const controlChars = start.match(/[^\P{Cc}\s]/gu)?.length ?? 0;
  // One in nine random bytes is a control character. Bytes that do not decode say nothing: they may be Latin-1.
  const isMostlyText = controlChars <= Math.max(2, start.length / 16);
  const startsWithCleanLine = /^[^\0]*\n/.test(start);
  return isMostlyText && (wasText || startsWithCleanLine);
}

/** The ids of a file's old and new content, as its `index` line gives them. A side that does not exist is null. */
export function readBlobIds({ header }: FileChange): [before?: string | null, after?: string | null] {
  const [, before, after] = header.map((line) => /^index ([0-9a-f]+)\.\.([0-9a-f]+)/.exec(line)).find(Boolean) ?? [];
  const orNull = (id?: string): string | null | undefined => /^0+$/.test(id ?? "") ? null : id;
  return before ? [orNull(before), orNull(after)] : [];
}

/** Whether the diff shows only the pointer that Git LFS stores in place of the file. */
export function isLfsPointer({ hunks: [first] }: FileChange): boolean {
  const line = first?.lines.find(isOnNewSide);
  return line?.newLine === 1 && line.text.startsWith("version https://git-lfs.github.com/spec/v1");
}

/** Whether the hunks hold what `git diff --text` makes of UTF-16, which cannot be read: a NUL beside each letter. */
export function hasUtf16({ hunks }: FileChange): boolean {
  return hunks.some(({ lines }) => lines.some(({ text }) => /\0[^\0]\0[^\0]\0/.test(text)));
}
