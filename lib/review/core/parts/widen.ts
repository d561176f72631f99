import { functionAround, type LineSpan, saysDepth } from "./enclosing.ts";

import {
  type DiffLine,
  type Hunk,
  HUNK_HEADER,
  isChanged,
  isOnNewSide,
  isOnOldSide,
  makeHunk,
  printHunk,
} from "../diff/hunk.ts";

import type { FileChange } from "../diff/diff.ts";

/** The most that a hunk gains on either side, for files with very long lines. */
const MAX_ADDED_CHARS = 8000;

/**
 * The file's diff with each hunk widened to the functions that it changes. `source` is the file after the change.
 * Undefined when nothing is gained, or when `source` does not hold the hunks.
 */
export function widened({ header, hunks }: FileChange, source: string): string | undefined {
  const texts = source.split("\n");
  if (texts.at(-1) === "") texts.pop();
  const placed = hunks.map((hunk) => ({ hunk, span: findSpan(hunk) }));
  const isInOrder = placed.every(({ span }, i) => span.first > (placed[i - 1]?.span.last ?? -1));
  const isHeld = (line: DiffLine): boolean => texts[line.newLine - 1]?.trimEnd() === line.text.trimEnd();
  if (!isInOrder || !hunks.every(({ lines }) => lines.filter(isOnNewSide).every(isHeld))) return undefined;

  const wide: { last: number; heading: string; lines: DiffLine[] }[] = [];
  let hasGained = false;
  for (const [i, { hunk, span }] of placed.entries()) {
    const wanted = findWantedSpan(texts, hunk, span);
    const previous = wide.at(-1);
    // It grows only as far as its neighbours.
    const first = Math.max(wanted.first, (previous?.last ?? -1) + 1);
    const last = Math.min(wanted.last, (placed[i + 1]?.span.first ?? Infinity) - 1);
    const oldFirst = (hunk.lines[0]?.oldLine ?? 1) - 1;
    const oldEnd = oldFirst + hunk.lines.filter(isOnOldSide).length;
    const context = (from: number, to: number, oldFrom: number): DiffLine[] =>
      texts.slice(from, to).map((text, i) => ({
        kind: "context",
        text,
        oldLine: oldFrom + i + 1,
        newLine: from + i + 1,
      }));
    const lines = [
      ...context(first, span.first, oldFirst - (span.first - first)),
      ...hunk.lines,
      ...context(span.last + 1, last + 1, oldEnd),
    ];
    hasGained ||= first < span.first || last > span.last;
    // Hunks that now touch become one.
    if (previous?.last === first - 1) Object.assign(previous, { last, lines: previous.lines.concat(lines) });
    else wide.push({ last, heading: hunk.header.replace(HUNK_HEADER, ""), lines });
  }
  if (!hasGained) return undefined;
  return `${header.join("\n")}\n${wide.map(({ lines, heading }) => printHunk(makeHunk(lines, heading))).join("")}`;
}

function findSpan({ lines }: Hunk): LineSpan {
  const first = (lines[0]?.newLine ?? 1) - 1;
  return { first, last: first + lines.filter(isOnNewSide).length - 1 };
}

/** The hunk, with the functions of its first and last changed lines. Any between those are in it already. */
function findWantedSpan(texts: readonly string[], hunk: Hunk, span: LineSpan): LineSpan {
  const changed = hunk.lines.filter((line) => isChanged(line) && line.text.trim());
  const code = changed.filter(({ text }) => saysDepth(text));
  const around = [...new Set([changed[0], code[0], code.at(-1)])]
    .flatMap((line) => (line && functionAround(texts, line.newLine - 1, line.text)) ?? []);
  const before = texts.slice(Math.min(span.first, ...around.map(({ first }) => first)), span.first).reverse();
  const after = texts.slice(span.last + 1, Math.max(span.last, ...around.map(({ last }) => last)) + 1);
  return { first: span.first - countWithinCap(before), last: span.last + countWithinCap(after) };
}

function countWithinCap(lines: readonly string[]): number {
  let room = MAX_ADDED_CHARS;
  return lines.filter((line) => (room -= line.length + 1) >= 0).length;
}
