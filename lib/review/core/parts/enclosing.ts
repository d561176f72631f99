// Finds the function around a line from indentation and the look of a heading, which serves most languages alike.

/** How far a function is followed to either side of a line. */
const MAX_REACH = 100;
/** How far up a function's heading is looked for. */
const MAX_SEARCH = 1000;
const MAX_HEADING_CHARS = 300;
const TAB_WIDTH = 8;

/** Blank lines, comments, preprocessor lines and labels stand at any depth. */
const SAYS_NO_DEPTH = /^\s*$|^\s*(#|\/\/|\/\*|\*(\s|\/|$)|-- )|^ ?\w+:\s*$(?<!(else|try|except|finally):\s*)/;
/** The end of a signature that takes several lines, or a brace on its own line. */
const CONTINUES_HEADING = /^\s*(\{\s*$|[)\]>].*[{:]\s*$|\)\s*$|where\b|\}[^)]*\).*\{\s*$)/;
/** Belongs to the function although it stands as far left as the heading. */
const CONTINUES_BODY = /^\s*(rescue|ensure)\b/;
const CLOSES = /^\s*([})\]]|end\b)/;
const DECORATOR = /^\s*(@|#\[)/;
const NO_FUNCTION =
  /^\W*(if|elif|else|for|foreach|while|switch|match|case|when|try|catch|except|with|using|return|import|from)\b|^\s*(const|var|type) \(|^[^(]*\b(class|interface|namespace|module|object|record|impl)\s/;
const FUNCTION = /\b(defp?|fn|func?|function|sub)\b|=>\s*([{(]\s*)?$|^[^=(]*[\w>]\s*\(|^[-+]\s*\(/;

/** Indexes of lines, both included. */
export interface LineSpan {
  first: number;
  last: number;
}

/**
 * The outermost function that starts within reach of `text`, which stands at `index` of `lines` or was removed from
 * there. Of a longer function, as much as is within reach.
 */
export function functionAround(lines: readonly string[], index: number, text: string): LineSpan | undefined {
  const headings = headingsAbove(lines, index, text).filter((at) => isFunction(lines[at] ?? ""));
  const heading = headings.findLast((at) => index - at <= MAX_REACH) ?? headings[0];
  if (heading === undefined) return undefined;
  let first = heading;
  while (first > 0 && DECORATOR.test(lines[first - 1] ?? "")) first--;
  return { first: Math.max(first, index - MAX_REACH), last: findEnd(lines, heading, index) };
}

export function saysDepth(line: string): boolean {
  return !SAYS_NO_DEPTH.test(line.slice(0, MAX_HEADING_CHARS));
}

function isFunction(line: string): boolean {
  const start = line.slice(0, MAX_HEADING_CHARS);
  return FUNCTION.test(start) && !NO_FUNCTION.test(start);
}

function continuesHeading(line: string): boolean {
  return CONTINUES_HEADING.test(line.slice(0, MAX_HEADING_CHARS));
}

function measureIndent(line: string): number {
  let depth = 0;
  for (let i = 0; line[i] === " " || line[i] === "\t"; i++) depth += line[i] === " " ? 1 : TAB_WIDTH;
  return depth;
}

/** The lines that open the blocks around `text`, from the inside out. It may be one itself. */
function headingsAbove(lines: readonly string[], index: number, text: string): number[] {
  const isPresent = lines[index] === text;
  const headings = isPresent && !continuesHeading(text) && opensBlock(lines, index) ? [index] : [];
  let depth = measureIndent(text) + Number(continuesHeading(text));
  for (let at = index - 1; at >= Math.max(0, index - MAX_SEARCH) && depth > 0; at--) {
    const line = lines[at] ?? "";
    if (measureIndent(line) >= depth || !saysDepth(line)) continue;
    const isContinued = continuesHeading(line) || CONTINUES_BODY.test(line);
    depth = measureIndent(line) + Number(isContinued);
    if (!isContinued) headings.push(at);
  }
  return headings;
}

function opensBlock(lines: readonly string[], index: number): boolean {
  const next = lines.slice(index + 1, index + 1 + MAX_REACH).find(saysDepth);
  return next !== undefined && (measureIndent(next) > measureIndent(lines[index] ?? "") || next.trim() === "{");
}

function findEnd(lines: readonly string[], heading: number, index: number): number {
  const depth = measureIndent(lines[heading] ?? "");
  let last = Math.max(heading, index - 1);
  for (let at = last + 1; at < lines.length && at <= index + MAX_REACH; at++) {
    const line = lines[at] ?? "";
    if (!saysDepth(line)) continue;
    const isInside = measureIndent(line) > depth || continuesHeading(line) || CONTINUES_BODY.test(line);
    if (!isInside) return CLOSES.test(line) ? at : last;
    last = at;
  }
  return last;
}
