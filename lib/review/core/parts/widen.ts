import type { FileChange, Hunk } from "../diff/diff.ts";
import { functionAround, type LineSpan, saysDepth } from "./enclosing.ts";

/** The most that a hunk gains on either side, for files with very long lines. */
const MAX_ADDED_CHARS = 8000;

/**
 * The file's diff with each hunk widened to the functions that it changes. `source` is the file after the change.
 * Undefined when nothing is gained, or when `source` does not hold the hunks.
 */
export function widened({ header, hunks }: FileChange, source: string): string | undefined {
  const lines = source.split("\n");
  if (lines.at(-1) === "") lines.pop();
  const spans = hunks.map(spanOf);
  const isInOrder = spans.every((span, i) => span.first > (spans[i - 1]?.last ?? -1));
  if (!isInOrder || !hunks.every((hunk) => isHeldBy(lines, hunk))) return undefined;

  const wide: { oldFirst: number; first: number; last: number; heading: string; body: string[] }[] = [];
  const context = (from: number, to: number): string[] => lines.slice(from, to).map((line) => ` ${line}`);
  let hasGained = false;
  for (const [i, hunk] of hunks.entries()) {
    const span = spans[i]!;
    const wanted = wantedSpan(lines, hunk);
    const previous = wide.at(-1);
    // It grows only as far as its neighbours.
    const first = Math.max(wanted.first, (previous?.last ?? -1) + 1);
    const last = Math.min(wanted.last, (spans[i + 1]?.first ?? Infinity) - 1);
    const body = [...context(first, span.first), ...hunk.lines.slice(1), ...context(span.last + 1, last + 1)];
    hasGained ||= first < span.first || last > span.last;
    if (previous?.last === first - 1) {
      // Hunks that now touch become one.
      previous.last = last;
      previous.body = previous.body.concat(body);
    } else {
      const oldFirst = firstIndex(hunk.oldStart, sideOf(hunk.lines.slice(1), "+")) - (span.first - first);
      wide.push({ oldFirst, first, last, heading: hunk.lines[0]!.replace(/^@@.*?@@/, ""), body });
    }
  }
  if (!hasGained) return undefined;
  const texts = wide.map(({ oldFirst, first, heading, body }) =>
    `@@ -${rangeOf(oldFirst, sideOf(body, "+"))} +${rangeOf(first, sideOf(body, "-"))} @@${heading}\n${body.join("\n")}`
  );
  return `${[...header, ...texts].join("\n")}\n`;
}

/** The lines of one side of a hunk: those that lack the other side's sign. */
function sideOf(body: readonly string[], otherSign: "+" | "-"): string[] {
  return body.filter((line) => line[0] !== otherSign && line[0] !== "\\");
}

/** An empty range names the line before it. */
function firstIndex(start: number, side: readonly string[]): number {
  return side.length ? start - 1 : start;
}

function rangeOf(first: number, side: readonly string[]): string {
  return `${side.length ? first + 1 : first},${side.length}`;
}

function spanOf({ newStart, lines }: Hunk): LineSpan {
  const side = sideOf(lines.slice(1), "-");
  const first = firstIndex(newStart, side);
  return { first, last: first + side.length - 1 };
}

function isHeldBy(lines: readonly string[], hunk: Hunk): boolean {
  const { first } = spanOf(hunk);
  return sideOf(hunk.lines.slice(1), "-").every((line, i) => lines[first + i]?.trimEnd() === line.slice(1).trimEnd());
}

/** The hunk, with the functions of its first and last changed lines. Any between those are in it already. */
function wantedSpan(lines: readonly string[], hunk: Hunk): LineSpan {
  const span = spanOf(hunk);
  const changed: { index: number; text: string }[] = [];
  let index = span.first;
  for (const line of hunk.lines.slice(1)) {
    if (/^[+-]\s*\S/.test(line)) changed.push({ index, text: line.slice(1) });
    if (!/^[-\\]/.test(line)) index++;
  }
  const code = changed.filter(({ text }) => saysDepth(text));
  const around = [...new Set([changed[0], code[0], code.at(-1)])]
    .flatMap((one) => (one && functionAround(lines, one.index, one.text)) ?? []);
  const before = lines.slice(Math.min(span.first, ...around.map(({ first }) => first)), span.first).reverse();
  const after = lines.slice(span.last + 1, Math.max(span.last, ...around.map(({ last }) => last)) + 1);
  return { first: span.first - countWithinCap(before), last: span.last + countWithinCap(after) };
}

function countWithinCap(lines: readonly string[]): number {
  let room = MAX_ADDED_CHARS;
  return lines.filter((line) => (room -= line.length + 1) >= 0).length;
}
