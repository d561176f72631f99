import { BadInput } from "../../../core/bad_input.ts";
import { readBlobIds } from "./content.ts";
import { type FileChange, parseDiff } from "./diff.ts";
import { printLine } from "./hunk.ts";

/** How the id of empty content starts, with SHA-1 and with SHA-256. */
const EMPTY_BLOB = /^(e69de29|473a0f4)/;
const OPENS_A_FILE = /^(diff |--- |Index: |={20,}\r?$)/;
/** The last lines that are plainly whole without a line break: git's remark, a mail's signature, and spaces. */
const WHOLE_ENDING = /\n(\\ No newline at end of file|-- \r?\n.*|[ \t\r]*)$/;

/** Reads a patch that a user supplies. One that was cut short is refused, as its rest would go unreviewed. */
export function parsePatch(text: string, name: string): FileChange[] {
  const files = parseDiff(text, name);
  const last = files.at(-1);
  if (!last) return files;
  const lines = text.replace(/\n$/, "").split("\n");
  const refuse = (line: number, problem: string): never => {
    throw new BadInput(`${name}:${line}: ${problem}; the patch is cut short, so make it again`);
  };
  const broken = files.find((file) => !isWhole(file));
  if (broken) {
    const line = lines.findLastIndex((line) => line.trimEnd() === broken.header[0]?.trimEnd()) + 1;
    refuse(line, "this file's change is not complete");
  }
  const lastLine = lines.findLast((line) => line.trim()) ?? "";
  const ownLast = last.hunks.at(-1)?.lines.map(printLine).at(-1);
  const isOwn = lastLine === ownLast;
  if (!isOwn && OPENS_A_FILE.test(lastLine)) refuse(lines.length, "no change follows this header");
  // A space that a hunk counts is the start of a context line.
  const endsInContext = text.endsWith("\n ") && ownLast === " ";
  if (endsInContext || !WHOLE_ENDING.test(text)) refuse(lines.length, "the last line has no line break");
  return files;
}

/** Without hunks, a header is whole only if it says that no content changed. */
function isWhole(file: FileChange): boolean {
  const has = (start: string): boolean => file.header.some((line) => line.startsWith(start));
  if (file.binaryData) return file.binaryData.length > 0 && file.binaryData.every(({ isClosed }) => isClosed);
  if (file.hunks.length || file.binary) return true;
  if (has("--- ")) return false;
  if (has("index ")) {
    return readBlobIds(file).includes(null) && readBlobIds(file).some((id) => EMPTY_BLOB.test(id ?? ""));
  }
  if (has("similarity ") && !has("similarity index 100%")) return false;
  const isMoved = has("similarity ") || has("rename ") || has("copy ");
  return isMoved ? has("rename to ") || has("copy to ") : has("new mode ");
}
