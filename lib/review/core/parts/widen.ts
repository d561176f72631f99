import { Buffer } from "node:buffer";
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
import { MAX_PART_BYTES, type Piece } from "./parts.ts";

/** A brief may be this many times as long as its plain diff. */
const MAX_BRIEF_RATIO = 1.5;
/** A small diff is outweighed by the brief's fixed text anyway, and still gets a function or two. */
const MIN_BUDGET_BYTES = 1500;
/** Data and prose have no functions, whatever their lines look like. */
const DATA_FILE =
  /\.(json[5cl]?|ya?ml|toml|ini|cfg|conf|properties|xml|svg|[ct]sv|lock|lockfile|snap|mdx?|markdown|rst|adoc|txt)$|(^|\/)go\.(mod|sum|work)$/i;

/**
 * The diff of `pieces` with hunks widened to their functions, in order, as far as the brief's size allows. `otherBytes`
 * is the size of the rest of the brief. `readSource` gives a file after the change, if it may be shown. Undefined when
 * nothing is gained.
 */
export function widenPieces(
  pieces: readonly Piece[],
  otherBytes: number,
  readSource: (file: FileChange) => string | undefined,
): string | undefined {
  const plain = pieces.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  const shown = pieces.reduce((sum, { bytes }) => sum + bytes, 0);
  const spare = Math.max(MAX_BRIEF_RATIO * plain - shown - otherBytes, MIN_BUDGET_BYTES);
  const budget = { bytes: Math.min(spare, MAX_PART_BYTES - shown) };
  const texts = pieces.map(({ file, isCut }) => {
    const isWhole = file.header.some((line) => /^(new|deleted) file /.test(line));
    const source = isCut || isWhole || !file.hunks.length || DATA_FILE.test(file.path) ? undefined : readSource(file);
    return source === undefined ? undefined : widenFile(file, source, budget);
  });
  return texts.some(Boolean) ? pieces.map(({ text }, i) => texts[i] ?? text).join("") : undefined;
}

/**
 * The file's diff with each hunk widened that `budget` can pay for, which is charged. Undefined when nothing is gained,
 * or when `source` does not hold the hunks.
 */
export function widenFile(
  { header, hunks }: FileChange,
  source: string,
  budget: { bytes: number },
): string | undefined {
  const texts = source.split("\n");
  if (texts.at(-1) === "") texts.pop();
  const placed = hunks.map((hunk) => ({ hunk, span: findSpan(hunk) }));
  const isInOrder = placed.every(({ span }, i) => span.first > (placed[i - 1]?.span.last ?? -1));
  const isHeld = (line: DiffLine): boolean => texts[line.newLine - 1]?.trimEnd() === line.text.trimEnd();
  if (!isInOrder || !hunks.every(({ lines }) => lines.filter(isOnNewSide).every(isHeld))) return undefined;

  const wide: { last: number; hunk: Hunk; lines: DiffLine[] }[] = [];
  let hasGained = false;
  for (const [i, { hunk, span }] of placed.entries()) {
    const wanted = findWantedSpan(texts, hunk, span);
    const previous = wide.at(-1);
    // It grows only as far as its neighbours.
    const from = Math.max(wanted.first, (previous?.last ?? -1) + 1);
    const to = Math.min(wanted.last, (placed[i + 1]?.span.first ?? Infinity) - 1);
    const cost = [...texts.slice(from, span.first), ...texts.slice(span.last + 1, to + 1)]
      .reduce((sum, text) => sum + Buffer.byteLength(`${to + 1}  ${text}\n`), 0);
    const fits = cost <= budget.bytes;
    if (fits) budget.bytes -= cost;
    const { first, last } = fits ? { first: from, last: to } : span;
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
    else wide.push({ last, hunk, lines });
  }
  if (!hasGained) return undefined;
  const printed = wide.map(({ hunk, lines }) =>
    printHunk(lines.length === hunk.lines.length ? hunk : makeHunk(lines, hunk.header.replace(HUNK_HEADER, "")))
  );
  return `${header.join("\n")}\n${printed.join("")}`;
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
  const spans = [span, ...around];
  return { first: Math.min(...spans.map(({ first }) => first)), last: Math.max(...spans.map(({ last }) => last)) };
}
