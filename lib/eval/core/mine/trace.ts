import { isOnNewSide } from "../../../review/core/diff/hunk.ts";
import type { Place } from "../suite.ts";
import type { FileChange } from "../../../review/core/diff/diff.ts";
import { isCode } from "./paths.ts";

export interface Diffs {
  blamed: FileChange[];
  /** From the blamed commit to the fix's parent. */
  between: FileChange[];
  fix: FileChange[];
}

/** Adjacent changed lines. With nothing removed or added, that side's start is the line after the edit. */
interface Edit {
  oldStart: number;
  newStart: number;
  removed: string[];
  added: string[];
}

/** A line that the fix points at. The lowest rank is the best evidence. */
interface Clue {
  file: string;
  line: number;
  rank: number;
}

/** The blamed commit wrote the line; deleted something beside it; or only showed it as context. */
const RANK = { written: 0, besideDeletion: 0, context: 2 };
/** Added to the rank when the fix only edits comments, imports or punctuation there. */
const TRIVIAL_PENALTY = 4;
const TRIVIAL = /^\W*$|^\s*(\/\/|\/\*|\*(\s|\/)|#(\s|$)|#\s*include\b|import\s|from \S+ import\s)/;
/** Lines this close are one place. */
const MAX_GAP = 5;
/** Each place counts as a defect, so a fix's lesser places are left out. */
const MAX_PLACES = 3;
/** A fix that touches more places does not say where the fault was. */
const MAX_SCATTER = 8;
/** A later edit of more lines is a rewrite, through which no line can be followed. */
const MAX_LATER_EDIT_LINES = 6;
/** A shorter line may well recur by chance. */
const MIN_MOVED_CHARS = 20;

/** Where the lines that a fix touched were in the blamed commit. Only lines that its own diff shows count. */
export function trace(diffs: Diffs): Place[] {
  const code = diffs.fix.filter(({ path }) => isCode(path));
  const shown = new Map(diffs.blamed.map((file) => [file.path, shownLines(file)]));
  const written = writtenOnce(diffs.blamed);
  const clues: Clue[] = [];
  for (const file of code.length ? code : diffs.fix) {
    const later = diffs.between.find(({ path }) => path === file.oldPath);
    const path = later?.oldPath ?? file.oldPath;
    const laterEdits = later ? listEdits(later) : [];
    const follow = (line: number): Clue[] =>
      linesBefore(laterEdits, line).flatMap((earlier) => {
        const rank = shown.get(path)?.get(earlier);
        return rank === undefined ? [] : [{ file: path, line: earlier, rank }];
      });
    for (const { oldStart, removed, added } of listEdits(file)) {
      const found = removed.flatMap((text, i) => {
        const followed = follow(oldStart + i);
        return followed.length ? followed : written.get(text.trim()) ?? [];
      });
      // An insertion points at the lines on both sides of it.
      if (!removed.length) found.push(...follow(oldStart - 1), ...follow(oldStart));
      const penalty = [...removed, ...added].every((text) => TRIVIAL.test(text)) ? TRIVIAL_PENALTY : 0;
      clues.push(...found.map((clue) => ({ ...clue, rank: clue.rank + penalty })));
    }
  }
  // A suite cannot name a file whose name is not UTF-8.
  const usable = clues.filter(({ file }) => !file.includes("\ufffd"));
  const best = usable.reduce((rank, clue) => Math.min(rank, clue.rank), Infinity);
  return groupIntoPlaces(usable.filter(({ rank }) => rank === best));
}

function listEdits(file: FileChange): Edit[] {
  const edits: Edit[] = [];
  for (const hunk of file.hunks) {
    let edit: Edit | undefined;
    for (const { kind, text, oldLine, newLine } of hunk.lines) {
      if (kind === "context") edit = undefined;
      if (kind !== "added" && kind !== "removed") continue;
      if (!edit) edits.push(edit = { oldStart: oldLine, newStart: newLine, removed: [], added: [] });
      edit[kind].push(text);
    }
  }
  return edits;
}

/** The rank of each line that a diff shows of the new file. */
function shownLines(file: FileChange): Map<number, number> {
  const ranks = new Map<number, number>();
  for (const { newLine } of file.hunks.flatMap(({ lines }) => lines.filter(isOnNewSide))) {
    ranks.set(newLine, RANK.context);
  }
  for (const { newStart, added } of listEdits(file)) {
    added.forEach((_, i) => ranks.set(newStart + i, RANK.written));
    for (const line of added.length ? [] : [newStart - 1, newStart]) {
      if (ranks.has(line)) ranks.set(line, RANK.besideDeletion);
    }
  }
  return ranks;
}

/** The added lines that their text alone identifies, by which code is found again after it has moved. */
function writtenOnce(files: FileChange[]): Map<string, Clue[]> {
  const byText = new Map<string, Clue[]>();
  for (const file of files.filter(({ path }) => isCode(path))) {
    for (const { newStart, added } of listEdits(file)) {
      for (const [i, text] of added.map((line) => line.trim()).entries()) {
        // Weaker than a line that could be followed.
        const clue = { file: file.path, line: newStart + i, rank: RANK.written + 1 };
        if (text.length >= MIN_MOVED_CHARS) byText.set(text, byText.has(text) ? [] : [clue]);
      }
    }
  }
  return byText;
}

/** What a line was before `edits`: itself, the lines that an edit replaced with it, or nothing if it is new. */
function linesBefore(edits: Edit[], line: number): number[] {
  const edit = edits.findLast(({ newStart }) => newStart <= line);
  if (!edit) return [line];
  const { oldStart, newStart, removed, added } = edit;
  const offset = line - newStart;
  if (offset >= added.length) return [oldStart + removed.length + offset - added.length];
  if (removed.length === added.length) return [oldStart + offset];
  return Math.max(removed.length, added.length) > MAX_LATER_EDIT_LINES ? [] : removed.map((_, i) => oldStart + i);
}

/** Joins near lines into places, and keeps the longest of them, in the order of the fix. */
function groupIntoPlaces(clues: Clue[]): Place[] {
  const places: Place[] = [];
  for (const file of new Set(clues.map((clue) => clue.file))) {
    for (const line of clues.filter((clue) => clue.file === file).map((clue) => clue.line).sort((a, b) => a - b)) {
      const last = places.at(-1);
      if (last?.file === file && line - last.lines[1] <= MAX_GAP) last.lines[1] = line;
      else places.push({ file, lines: [line, line] });
    }
  }
  if (places.length > MAX_SCATTER) return [];
  const length = ({ lines }: Place): number => lines[1] - lines[0];
  const longest = [...places].sort((a, b) => length(b) - length(a)).slice(0, MAX_PLACES);
  return places.filter((place) => longest.includes(place));
}
