/** Turns a script into code that the interpreter can call. Every statement stays on its line. */
import { type AnyNode, listNodes, parseTree, type Token } from "../core/script_tree.ts";

/** Puts `text` in place of the source from `start` to `end`. */
interface Edit {
  start: number;
  end?: number;
  text: string;
  closes?: boolean;
}

const [WATCH, VALUES] = ["$deputy$watch", "$deputy$values"];

/**
 * An expression for a function of `(args, workflow, watch)` that runs the script, which `parseScript` has accepted.
 *
 * QuickJS does not report a rejection that nothing handles. So each async function is rewritten to pass its promise
 * through `watch`: `async function f(a) {…}` becomes `function f(...values) { return watch((async (a) => {…})(...values)) }`.
 */
export function wrapScript(source: string): string {
  const tokens: Token[] = [];
  const program = parseTree(source, tokens);
  const bodyStart = program.body[0]?.end ?? 0;
  const edits: Edit[] = [
    { start: 0, end: bodyStart, text: source.slice(0, bodyStart).replace(/[^\n]/g, "") },
    ...listNodes(program).flatMap((node) => [...markLines(node), ...watchAsyncFunction(node, source, tokens)]),
  ];
  // At one position, functions close from the inside out, and then the rest goes from the outside in.
  const closings = edits.filter(({ closes }) => closes).reverse();
  const ordered = [...closings, ...edits.filter(({ closes }) => !closes)].sort((a, b) => a.start - b.start);
  let [body, at] = ["", 0];
  for (const { start, end = start, text } of ordered) {
    body += source.slice(at, start) + text;
    at = end;
  }
  return `"use strict"; (args, workflow, ${WATCH}) => (async function () { ${body}${source.slice(at)}\n})()`;
}

/**
 * QuickJS notes no line for destructuring or for the start of a loop, and would blame the statement before. It does note
 * one for a variable, so each statement of a block gets one in front.
 */
function markLines(node: AnyNode): Edit[] {
  const statements = node.type === "Program"
    ? node.body.slice(1)
    : node.type === "BlockStatement"
    ? node.body
    : node.type === "SwitchCase"
    ? node.consequent
    : [];
  return statements.map(({ start }) => ({ start, text: `;${WATCH};` }));
}

function watchAsyncFunction(node: AnyNode, source: string, tokens: Token[]): Edit[] {
  if (node.type === "ArrowFunctionExpression" && node.async) {
    return [{ start: node.start, text: `(...${VALUES}) => { return ${WATCH}((` }, {
      start: node.end,
      text: `)(...${VALUES})) }`,
    }];
  }
  const isMethod = node.type === "MethodDefinition" || (node.type === "Property" && node.method);
  const target = isMethod ? node.value : node;
  if (target.type !== "FunctionDeclaration" && target.type !== "FunctionExpression") return [];
  // A method's function starts at its parameters, and is rewritten with the method.
  if (!target.async || target.generator || source[node.start] === "(") return [];
  const head = tokens.slice(findToken(tokens, node.start), findToken(tokens, target.body.start));
  const keyword = head.find(({ start, end }) => source.slice(start, end) === "async");
  const open = head.find(({ start }) => start >= target.start && source[start] === "(");
  const close = head.at(-1);
  if (!keyword || !open || !close) throw new Error("an async function has no head");
  return [
    // In a class, the keyword may be all that ends the field before it.
    { start: keyword.start, end: keyword.end, text: node.type === "MethodDefinition" && !node.static ? ";" : "" },
    { start: open.start, end: open.end, text: `(...${VALUES}) { return ${WATCH}((async (` },
    { start: close.start, end: close.end, text: ") =>" },
    { start: target.end, text: `)(...${VALUES})) }`, closes: true },
  ];
}

/** The index of the token that starts at `position`. */
function findToken(tokens: Token[], position: number): number {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((tokens[middle]?.start ?? position) < position) low = middle + 1;
    else high = middle;
  }
  return low;
}
