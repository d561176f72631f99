import { BadInput } from "../../../core/bad_input.ts";
import { decodeVerbatim } from "../../../core/text/decode.ts";
import { type Hunk, HUNK_HEADER, isOnNewSide, isOnOldSide, parseHunk } from "./hunk.ts";

/** A state of a file other than the work tree's. */
export type Version = "committed" | "staged";

/** One direction of `git diff --binary`: whole content or a delta, compressed. */
export interface BinaryBlock {
  kind: "literal" | "delta";
  lines: string[];
  /** The empty line that ends it is there. */
  isClosed: boolean;
}

export interface FileChange {
  /** The new path; the old one for a deletion. */
  path: string;
  oldPath: string;
  header: string[];
  hunks: Hunk[];
  binary: boolean;
  /** The last line that the diff shows, on either side. */
  extent: number;
  /** Set when the new side is not the file in the work tree, which has undone some of this change. */
  version?: Version;
  /** What leads to the new content, then what leads back. */
  binaryData?: BinaryBlock[];
}

const MAIL_START = /^From [0-9a-f]{40,} /;
const MAIL_SEPARATOR = /^(-- ?|---)$/;
const GIT_HEADER = /^(index|old mode|new mode|(new|deleted) file mode|(dis)?similarity index|(rename|copy) (from|to)) /;

/** Lines that report a change without its content, which would go unreviewed. Each error says how to include it. */
const OMITTED_CHANGES: [RegExp, string][] = [
  [/^diff --(cc|combined) /, "a combined diff of a merge cannot be reviewed; make one against a single parent"],
  [/^Only in .+: ./, "the patch names this file without its content; make it with diff -ruN"],
  [/^Submodule .+ [0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}/, "the patch only sums up this submodule; use --submodule=short"],
];

/** Reads a unified diff, git's or plain. A change that cannot be placed is an error, as it would go unreviewed. */
export function parseDiff(text: string, name: string): FileChange[] {
  const lines = text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  const files: FileChange[] = [];
  const fail = (index: number, message: string): never => {
    throw new BadInput(`${name}:${index + 1}: ${message}`);
  };
  const open = (path: string, header: string[]): FileChange => {
    const file = { path, oldPath: path, header, hunks: [], binary: false, extent: 0 };
    files.push(file);
    return file;
  };
  let file: FileChange | undefined;
  // A commit message from format-patch may say anything.
  let inMessage = false;
  for (let i = 0; i < lines.length; i++) {
    const [line, next] = [withoutCr(lines[i]), withoutCr(lines[i + 1])];
    const headerOwner: FileChange | undefined = file && !file.hunks.length && !file.binary ? file : undefined;
    inMessage = inMessage ? !/^(---|diff --)/.test(line) : MAIL_START.test(line);
    const omitted = !inMessage && OMITTED_CHANGES.find(([pattern]) => pattern.test(line));
    if (omitted) {
      fail(i, omitted[1]);
    } else if (line.startsWith("diff --git ")) {
      file = open(pathInGitLine(line), [line]);
    } else if (line.startsWith("--- ") && next.startsWith("+++ ")) {
      i++;
      file = headerOwner?.header[0]?.startsWith("diff ") ? headerOwner : open("", []);
      file.header.push(line, next);
      if (!file.header.some((own) => /^(rename|copy|new file|deleted file) /.test(own))) {
        Object.assign(file, pathsIn(line, next));
      }
    } else if (line.startsWith("@@ -")) {
      if (!file?.path || !HUNK_HEADER.test(line)) return fail(i, "this hunk has no file header or a broken range");
      const hunk = parseHunk(lines, i) ?? fail(i, "this hunk does not have the lines that its range promises");
      file.hunks.push(hunk);
      file.extent = Math.max(
        file.extent,
        hunk.lines.findLast(isOnOldSide)?.oldLine ?? 0,
        hunk.lines.findLast(isOnNewSide)?.newLine ?? 0,
      );
      i += hunk.lines.length;
    } else if (/^(Binary files .* differ|GIT binary patch)$/s.test(line)) {
      file = headerOwner ?? open(stripPrefix(/ and (.*)/s.exec(line.replace(/ differ$/, ""))?.[1] ?? ""), [line]);
      file.binary = true;
      if (line.startsWith("GIT")) i = readBinaryData(lines, i, file);
    } else if (headerOwner && GIT_HEADER.test(line)) {
      headerOwner.header.push(line);
      const [, side, path] = /^(?:rename|copy) (from|to) (.*)$/s.exec(line) ?? [];
      if (path) headerOwner[side === "to" ? "path" : "oldPath"] = unquote(path);
    } else if (file?.hunks.length && /^[ +-]/.test(line) && line.trim() && !MAIL_SEPARATOR.test(line)) {
      fail(i, "this line lies outside the range of its hunk");
    } else if (line.trim()) {
      file = undefined;
    }
  }
  if (!files.length && text.trim()) {
    fail(0, `this is not a unified diff${text.includes("\x1b[") ? "; make it with --no-color" : ""}`);
  }
  return files;
}

function withoutCr(line = ""): string {
  return line.endsWith("\r") ? line.slice(0, -1) : line;
}

/** Adds the blocks that follow line `start` to `file`, and returns the index of their last line. */
function readBinaryData(lines: string[], start: number, file: FileChange): number {
  file.binaryData = [];
  let end = start;
  const next = (): string | undefined => lines[end + 1] && withoutCr(lines[end + 1]);
  while (/^(literal|delta) \d+$/.test(next() ?? "")) {
    const block: BinaryBlock = {
      kind: lines[++end]?.startsWith("literal") ? "literal" : "delta",
      lines: [],
      isClosed: false,
    };
    for (let line; /^[A-Za-z]\S+$/.test(line = next() ?? ""); end++) block.lines.push(line);
    block.isClosed = next() === "";
    if (block.isClosed) end++;
    file.binaryData.push(block);
  }
  return end;
}

function pathsIn(minus: string, plus: string): Pick<FileChange, "path" | "oldPath"> {
  const readName = (line: string): string => unquote(line.slice(4).replace(/\t.*$/s, ""));
  const [before, after] = [readName(minus), readName(plus)];
  // With `diff.noprefix` both sides are alike, and a leading `a/` is a real folder.
  const [oldPath, path] = before === after ? [before, after] : [stripPrefix(before), stripPrefix(after)];
  return { path: path === "/dev/null" ? oldPath : path, oldPath: oldPath === "/dev/null" ? path : oldPath };
}

/** The two names are equally long unless the file was renamed, and then later lines give them. */
function pathInGitLine(line: string): string {
  const names = line.slice("diff --git ".length);
  const middle = names.length >> 1;
  return pathsIn(`--- ${names.slice(0, middle)}`, `+++ ${names.slice(middle + 1)}`).path;
}

/** Removes git's `a/` and `b/`, or the prefixes of `diff.mnemonicPrefix`. */
function stripPrefix(path: string): string {
  return path.replace(/^[abciow12]\//, "");
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Undoes git's C-style quoting, in which a run of octal escapes is UTF-8. */
function unquote(path: string): string {
  if (!/^".*"$/s.test(path)) return path;
  return path.slice(1, -1).replace(/((?:\\[0-3][0-7]{2})+)|\\(.)/gs, (_, octal?: string, char = "") => {
    if (!octal) return ESCAPES[char] ?? char;
    return decodeVerbatim(Uint8Array.from(octal.split("\\").slice(1), (digits) => parseInt(digits, 8)));
  });
}
