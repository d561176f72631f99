// Finds the function around a line from indentation and the look of a heading, which serves most languages alike.

/** How far a function is followed to either side of a line. */
const MAX_REACH = 25;
/** How far up a function's heading is looked for. */
const MAX_SEARCH = 1000;
const MAX_HEADING_CHARS = 300;
const TAB_WIDTH = 8;

/** Blank lines, comments, preprocessor lines and labels stand at any depth. */
const SAYS_NO_DEPTH = /^\s*$|^\s*(#|\/\/|\/\*|\*(\s|\/|$)|-- )|^ ?\w+:\s*$(?<!(else|try|except|finally):\s*)/;
/** The end of a signature that takes several lines, or a brace on its own line. */
const CONTINUES_HEADING = /^\s*(\{\s*$|[)\]>].*[{:]\s*$|\)\s*$|where\b|\}[^)]*\).*\{\s*$|[)}].*=>(\s*\()?\s*$)/;
/** Belongs to the function although it stands as far left as the heading. */
const CONTINUES_BODY = /^\s*(rescue|ensure)\b/;
const CLOSES = /^\s*([})\]]|end\b)/;
const DECORATOR = /^\s*(@|#\[)/;
const FUNCTION_KEYWORD = /\b(defp?|fn|func?|function|sub)\b|^[-+]\s*\(/;
const ENDS_IN_ARROW = /[=-]>\s*([{(]\s*)?$/;
/** A pattern before an arrow, as in Rust's `Some(x) => {`. A keyword such as `return` starts none. */
const MATCH_ARM = /^\s*(?![a-z]+ )[\w"'&](?:[^=:]|::)*=>/;
/** Looks like a method, with parentheses and a brace, and is none. */
const NO_METHOD =
  /^\W*(if|else|for|foreach|while|switch|select|match|case|when|try|catch|using|lock|synchronized|return)\b|^[^(]*\b(class|interface|object|record|impl)\s/;
/** Its callback only groups tests, which have nothing to do with each other. */
const TEST_GROUP = /^\s*(\w+\.)?([fx]?describe|context|suite)\b[.(]/i;

/** Indexes of lines, both included. */
export interface LineSpan {
  first: number;
  last: number;
}

/**
 * The innermost function around `text`, which stands at `index` of `lines` or was removed from there. Of a long
 * function, as much as is within reach.
 */
export function functionAround(lines: readonly string[], index: number, text: string): LineSpan | undefined {
  const heading = headingsAbove(lines, index, text).find((at) => startsFunction(lines, at));
  if (heading === undefined) return undefined;
  let first = heading;
  while (first > 0 && DECORATOR.test(lines[first - 1] ?? "")) first--;
  return { first: Math.max(first, index - MAX_REACH), last: findEnd(lines, heading, index) };
}

export function saysDepth(line: string): boolean {
  return !SAYS_NO_DEPTH.test(line.slice(0, MAX_HEADING_CHARS));
}

function startsFunction(lines: readonly string[], index: number): boolean {
  const ahead = lines.slice(index, index + MAX_REACH).map((line) => line.slice(0, MAX_HEADING_CHARS).trimEnd());
  const [heading = ""] = ahead;
  if (TEST_GROUP.test(heading)) return false;
  if (FUNCTION_KEYWORD.test(heading)) return true;
  // A signature ends where its parentheses close. What follows tells it from a call that takes several lines.
  let open = 0;
  const end = ahead.findIndex((line) => (open += line.split("(").length - line.split(")").length) <= 0);
  if (ENDS_IN_ARROW.test(heading)) return end !== 0 || !MATCH_ARM.test(heading);
  const ending = ahead.slice(1).find((line) => saysDepth(line) && measureIndent(line) <= measureIndent(heading)) ?? "";
  if (end !== 0 && CLOSES.test(ending) && ENDS_IN_ARROW.test(ending)) return true;
  const hasBody = end >= 0 && (ahead[end]?.endsWith("{") || ahead[end + 1]?.trim() === "{");
  return hasBody && heading.includes("(") && !NO_METHOD.test(heading);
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
  let depth = measureIndent(text) + Number(continuesHeading(text) || CLOSES.test(text));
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
    const indent = measureIndent(line);
    if (indent < depth) return last;
    const isInside = indent > depth || continuesHeading(line) || CONTINUES_BODY.test(line);
    if (!isInside) return CLOSES.test(line) ? at : last;
    last = at;
  }
  return last;
}
