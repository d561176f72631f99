import { BadInput } from "../../../core/bad_input.ts";
import { decodeVerbatim } from "../../../core/text/decode.ts";

export interface Hunk {
  oldStart: number;
  newStart: number;
  /** The `@@` line, then the hunk's lines, without line ends. */
  lines: string[];
}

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

/** Captures the start and the count of the old side, then of the new. A count of 1 may be left out. */
export const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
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
    files.push({ path, oldPath: path, header, hunks: [], binary: false, extent: 0 });
    return files.at(-1)!;
  };

  let file: FileChange | undefined;
  // A commit message from format-patch may say anything.
  let inMessage = false;
  for (let i = 0; i < lines.length; i++) {
    const line = withoutCr(lines[i]!);
    const inHeader = file !== undefined && !file.hunks.length && !file.binary;
    inMessage = inMessage ? !/^(---|diff --)/.test(line) : MAIL_START.test(line);
    const omitted = !inMessage && OMITTED_CHANGES.find(([pattern]) => pattern.test(line));
    if (omitted) {
      fail(i, omitted[1]);
    } else if (line.startsWith("diff --git ")) {
      file = open(pathInGitLine(line), [line]);
    } else if (line.startsWith("--- ") && lines[i + 1]?.startsWith("+++ ")) {
      const next = withoutCr(lines[++i]!);
      file = inHeader && file!.header[0]!.startsWith("diff ") ? file! : open("", []);
      file.header.push(line, next);
      if (!file.header.some((own) => /^(rename|copy|new file|deleted file) /.test(own))) {
        Object.assign(file, pathsIn(line, next));
      }
    } else if (line.startsWith("@@ -")) {
      if (!file?.path || !HUNK_HEADER.test(line)) return fail(i, "this hunk has no file header or a broken range");
      i = readHunk(lines, i, file) ?? fail(i, "this hunk does not have the lines that its range promises");
    } else if (/^(Binary files .* differ|GIT binary patch)$/s.test(line)) {
      file = inHeader ? file! : open(stripPrefix(/ and (.*)/s.exec(line.replace(/ differ$/, ""))?.[1] ?? ""), [line]);
      file.binary = true;
      if (line.startsWith("GIT")) i = readBinaryData(lines, i, file);
    } else if (inHeader && GIT_HEADER.test(line)) {
      file!.header.push(line);
      const [, side, path] = /^(?:rename|copy) (from|to) (.*)$/s.exec(line) ?? [];
      if (path) file![side === "to" ? "path" : "oldPath"] = unquote(path);
    } else if (file?.hunks.length && /^[ +-]/.test(line) && !MAIL_SEPARATOR.test(line)) {
      fail(i, "this line lies outside the range of its hunk");
    } else if (line) {
      file = undefined;
    }
  }
  if (!files.length && text.trim()) {
    fail(0, `this is not a unified diff${text.includes("\x1b[") ? "; make it with --no-color" : ""}`);
  }
  return files;
}

function withoutCr(line: string): string {
  return line.endsWith("\r") ? line.slice(0, -1) : line;
}

/** Adds the hunk that starts at `start` to `file`, and returns the index of its last line. */
function readHunk(lines: string[], start: number, file: FileChange): number | undefined {
  const [, oldStart = 0, oldCount = 1, newStart = 0, newCount = 1] = HUNK_HEADER.exec(lines[start]!)!
    .map((digits) => digits === undefined ? undefined : Number(digits));
  let [oldLeft, newLeft, end] = [oldCount, newCount, start];
  while (oldLeft > 0 || newLeft > 0 || lines[end + 1]?.startsWith("\\")) {
    const line = lines[++end];
    // Editors strip the single space of an empty context line.
    const sign = line === undefined ? "" : withoutCr(line)[0] ?? " ";
    if (sign === " " || sign === "-") oldLeft--;
    if (sign === " " || sign === "+") newLeft--;
    if (!/[ +\\-]/.test(sign) || oldLeft < 0 || newLeft < 0) return undefined;
  }
  file.hunks.push({ oldStart, newStart, lines: lines.slice(start, end + 1) });
  file.extent = Math.max(file.extent, oldStart + oldCount - 1, newStart + newCount - 1);
  return end;
}

/** Adds the blocks that follow line `start` to `file`, and returns the index of their last line. */
function readBinaryData(lines: string[], start: number, file: FileChange): number {
  file.binaryData = [];
  let end = start;
  const next = (): string | undefined => lines[end + 1] && withoutCr(lines[end + 1]!);
  while (/^(literal|delta) \d+$/.test(next() ?? "")) {
    const block: BinaryBlock = { kind: lines[++end]![0] === "l" ? "literal" : "delta", lines: [], isClosed: false };
    for (; /^[A-Za-z]\S+$/.test(next() ?? ""); end++) block.lines.push(next()!);
    block.isClosed = next() === "";
    if (block.isClosed) end++;
    file.binaryData.push(block);
  }
  return end;
}

function pathsIn(minus: string, plus: string): Pick<FileChange, "path" | "oldPath"> {
  const [before, after] = [minus, plus].map((line) => unquote(line.slice(4).replace(/\t.*$/s, ""))) as [string, string];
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
  return path.slice(1, -1).replace(/((?:\\[0-3][0-7]{2})+)|\\(.)/gs, (_, octal?: string, char?: string) => {
    if (!octal) return ESCAPES[char!] ?? char!;
    return decodeVerbatim(Uint8Array.from(octal.split("\\").slice(1), (digits) => parseInt(digits, 8)));
  });
}
