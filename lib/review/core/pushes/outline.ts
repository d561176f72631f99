/** An **outline** is a file without its text: a few characters of each line's digest. Two of them can be diffed. */
import { diffArrays } from "npm:diff@10.0.1";
import type { KnownLines } from "../findings/ids.ts";

const MARK_CHARS = 6;
/** Stands for a line that a patch does not show. */
const UNKNOWN = "-".repeat(MARK_CHARS);
/** A diff takes the square of this. Past it, the lines between the first and the last edit count as rewritten. */
const MAX_EDITED_LINES = 1000;
/** A patch may claim any line number. */
const MAX_LINES = 200_000;

export function makeOutline(lines: KnownLines): string {
  const marks = new Array<string>(Math.min(lines.at(-1)?.[0] ?? 0, MAX_LINES)).fill(UNKNOWN);
  for (const [line, digest] of lines) if (line <= marks.length) marks[line - 1] = digest.slice(0, MARK_CHARS);
  return marks.join("");
}

/** Where a line is after an edit. One that was itself edited or removed is at what took its place. */
export interface MovedLine {
  line: number;
  isIntact: boolean;
}

/** Follows the lines of the outline `before` to `after`. */
export function mapLines(before: string, after: string): (line: number) => MovedLine {
  if (before === after) return (line) => ({ line, isIntact: true });
  const [old, now] = [splitMarks(before), splitMarks(after)];
  let [head, tail] = [0, 0];
  const shortest = Math.min(old.length, now.length);
  while (head < shortest && old[head] === now[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [oldMiddle, newMiddle] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const middle = diffArrays(oldMiddle, newMiddle, { maxEditLength: MAX_EDITED_LINES }) ??
    [{ count: oldMiddle.length, removed: true }, { count: newMiddle.length, added: true }];
  const runs: { count: number; added?: boolean; removed?: boolean }[] = [{ count: head }, ...middle, { count: tail }];

  const moved: MovedLine[] = [];
  let next = 1;
  for (const [i, { count, added, removed }] of runs.entries()) {
    const replacements = removed && runs[i + 1]?.added ? runs[i + 1]?.count ?? 0 : 0;
    for (let offset = 0; offset < count && !added; offset++) {
      const line = next + (removed ? Math.min(offset, Math.max(0, replacements - 1)) : offset);
      moved.push({ line: Math.max(1, Math.min(line, now.length)), isIntact: !removed });
    }
    if (!removed) next += count;
  }
  return (line) => moved[line - 1] ?? { line: Math.max(1, Math.min(line, now.length)), isIntact: false };
}

function splitMarks(outline: string): string[] {
  return Array.from(
    { length: outline.length / MARK_CHARS },
    (_, i) => outline.slice(i * MARK_CHARS, (i + 1) * MARK_CHARS),
  );
}
