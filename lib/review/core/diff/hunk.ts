/** Hunks and their lines. This is the only file that knows what the first character of a diff's line means. */

export interface DiffLine {
  /** A `remark`, such as "No newline at end of file", is on neither side. */
  kind: "added" | "removed" | "context" | "remark";
  /** Without its sign. */
  text: string;
  /** Its number on each side. On a side that lacks it, this is the number of the next line there. */
  oldLine: number;
  newLine: number;
}

export interface Hunk {
  /** The `@@` line. */
  header: string;
  lines: DiffLine[];
}

const SIGNS = { added: "+", removed: "-", context: " ", remark: "\\" } as const;
const KINDS = new Map<string, DiffLine["kind"]>([["+", "added"], ["-", "removed"], [" ", "context"], ["\\", "remark"]]);
/** Captures the start and the count of the old side, then of the new. A count of 1 may be left out. */
export const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

export function isOnOldSide({ kind }: DiffLine): boolean {
  return kind === "removed" || kind === "context";
}

export function isOnNewSide({ kind }: DiffLine): boolean {
  return kind === "added" || kind === "context";
}

export function isChanged({ kind }: DiffLine): boolean {
  return kind === "added" || kind === "removed";
}

/** The hunk whose header is at `start`. Undefined if there is none, or if it lacks the lines that its range promises. */
export function parseHunk(texts: readonly string[], start: number): Hunk | undefined {
  const header = texts[start] ?? "";
  const range = HUNK_HEADER.exec(header);
  if (!range) return undefined;
  const [, oldStart, oldCount = 1, newStart, newCount = 1] = range;
  // An empty range names the line before it.
  let [oldLine, newLine] = [Number(oldStart) + Number(!Number(oldCount)), Number(newStart) + Number(!Number(newCount))];
  const [oldEnd, newEnd] = [oldLine + Number(oldCount), newLine + Number(newCount)];
  const lines: DiffLine[] = [];
  for (let at = start + 1; oldLine < oldEnd || newLine < newEnd || texts[at]?.startsWith(SIGNS.remark); at++) {
    const given = texts[at];
    // Editors strip the single space of an empty context line.
    const text = given === "" || given === "\r" ? ` ${given}` : given ?? "";
    const kind = KINDS.get(text.charAt(0));
    if (!kind) return undefined;
    const line = { kind, text: text.slice(1), oldLine, newLine };
    lines.push(line);
    if (isOnOldSide(line)) oldLine++;
    if (isOnNewSide(line)) newLine++;
    if (oldLine > oldEnd || newLine > newEnd) return undefined;
  }
  return { header, lines };
}

/** The hunks of a text, and the lines between them as they are. */
export function splitAtHunks(text: string): (Hunk | string)[] {
  const texts = text.split("\n");
  const pieces: (Hunk | string)[] = [];
  for (let at = 0, line; (line = texts[at]) !== undefined; at++) {
    const hunk = parseHunk(texts, at);
    pieces.push(hunk ?? line);
    at += hunk?.lines.length ?? 0;
  }
  return pieces;
}

/** A hunk of consecutive `lines`. `heading` follows its range, as git puts a function's name there. */
export function makeHunk(lines: DiffLine[], heading = ""): Hunk {
  const printRange = (first = 1, count: number): string => `${count ? first : first - 1},${count}`;
  const before = printRange(lines[0]?.oldLine, lines.filter(isOnOldSide).length);
  const after = printRange(lines[0]?.newLine, lines.filter(isOnNewSide).length);
  return { header: `@@ -${before} +${after} @@${heading}`, lines };
}

export function printLine({ kind, text }: DiffLine): string {
  return SIGNS[kind] + text;
}

/** It ends with a line break. */
export function printHunk({ header, lines }: Hunk): string {
  return `${header}\n${lines.map((line) => `${printLine(line)}\n`).join("")}`;
}
