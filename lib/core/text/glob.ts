// Matches globs without backtracking. picomatch turns a glob into a regular expression, on which JavaScript's engine
// takes a name's length to the power of the glob's stars: `*a*a*a*a*a*a*b` would never end. So it is run as an NFA here.

import { type AST, parseRegExpLiteral } from "npm:@eslint-community/regexpp@4.12.4";
// @ts-types="npm:@types/picomatch@4.0.3"
import picomatch from "npm:picomatch@4.0.7";

interface State {
  /** Where the text goes on after this state, or -1 if it does not fit at `at`. */
  step: (text: string, at: number) => number;
  next: State[];
}

const stay: State["step"] = (_, at) => at;
const ACCEPT: State = { step: stay, next: [] };

/** Whether a path fits `glob`. A wildcard also matches a leading dot, and a leading `!` is plain text. */
export function compileGlob(glob: string): (path: string) => boolean {
  const { pattern } = parseRegExpLiteral(picomatch.makeRe(glob, { dot: true, nonegate: true }));
  const start = compileChoice(pattern, ACCEPT);
  return (path) => path === glob || accepts(start, path, 0);
}

/** Tries each state at most once at each place in the text. */
function accepts(start: State, text: string, from: number): boolean {
  const triedAt = new Map<State, number>();
  for (let at = from, states = [start]; states.length; at++) {
    const later: State[] = [];
    for (let state = states.pop(); state; state = states.pop()) {
      if (state === ACCEPT) return true;
      if (triedAt.get(state) === at) continue;
      triedAt.set(state, at);
      const end = state.step(text, at);
      if (end >= 0) (end === at ? states : later).push(...state.next);
    }
    states = later;
  }
  return false;
}

function compileChoice({ alternatives }: { alternatives: AST.Alternative[] }, next: State): State {
  const branches = alternatives.map(({ elements }) => elements.reduceRight((rest, one) => compile(one, rest), next));
  return { step: stay, next: branches };
}

/** The state that matches `node` and then goes on to `next`. */
function compile(node: AST.Element, next: State): State {
  if (node.type === "Group" || node.type === "CapturingGroup") return compileChoice(node, next);
  if (node.type === "Quantifier") {
    // Here picomatch writes only `?`, `*` and `+`.
    const fork: State = { step: stay, next: [next] };
    const body = compile(node.element, node.max > 1 ? fork : next);
    fork.next.push(body);
    return node.min ? body : fork;
  }
  if (node.type === "Assertion" && node.kind === "lookahead" && /[*+]/.test(node.raw)) {
    const ahead = compileChoice(node, ACCEPT);
    return { step: (text, at) => accepts(ahead, text, at) === node.negate ? -1 : at, next: [next] };
  }
  // What is left is one character, or an assertion that looks only a few characters ahead.
  const single = new RegExp(node.raw, "y");
  const step: State["step"] = (text, at) => {
    single.lastIndex = at;
    return single.test(text) ? single.lastIndex : -1;
  };
  return { step, next: [next] };
}
