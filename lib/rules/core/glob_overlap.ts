/**
 * Finds a path or a command that two patterns both match. A sample of an allow rule or of a deny rule alone may miss the
 * place where the two meet.
 */
import { escapeGlob, type PathPattern } from "../../core/permissions/paths.ts";
import { respellPrefixPattern } from "../../core/permissions/rule.ts";

/** An escaped character, or a set such as `[a-z]`. */
const SET = /\\.|\[([^\]][^[\]]*)\]/g;

/** The pattern once for each character that a set lists, with no set left. A range gives its two ends. */
export function expandSets(pattern: PathPattern): PathPattern[] {
  const listChoices = (set: string): string[] => /^[!^]/.test(set) ? ["_"] : [...set.replace(/(.)-(?=.)|\\/g, "$1")];
  const count = Math.max(1, ...[...pattern.glob.matchAll(SET)].map(([, set = ""]) => listChoices(set).length));
  return Array.from({ length: count }, (_, i) => ({
    ...pattern,
    glob: pattern.glob.replace(SET, (text, set?: string) => {
      const choices = listChoices(set ?? "");
      return set === undefined ? text : escapeGlob(choices[i % choices.length] ?? "");
    }),
  }));
}

/** An absolute path that both patterns cover. Neither may hold a set. */
export function findCommonPath(one: PathPattern, other: PathPattern): string | undefined {
  const [a, b] = [splitPattern(one), splitPattern(other)];
  const find = (a: string[], b: string[]): string[] | undefined => align(a, b, "**", "*", findCommonName);
  // A pattern that covers a folder covers all that is in it.
  const names = find(a, b) ?? find([...a, "**"], [...b, "**"]);
  return names && `/${names.join("/")}`;
}

/** A line that two command patterns both match. In these, only `*` is a wildcard. */
export function findCommonLine(a: string, b: string): string | undefined {
  const split = (pattern: string): string[] =>
    [...respellPrefixPattern(pattern)].map((character) => character === "*" ? character : `\\${character}`);
  return align(split(a), split(b), "*", "?", findCommonCharacter)?.join("").trim();
}

function splitPattern({ base, glob }: PathPattern): string[] {
  return `${escapeGlob(base)}/${glob.replace(/\*\*$|\/$/, "/**/*")}`.split("/").filter(Boolean);
}

function findCommonName(a: string, b: string): string | undefined {
  const split = (name: string): string[] => name.match(/\\.|./gsu) ?? [];
  const characters = align(split(a), split(b), "*", "?", findCommonCharacter);
  // Left empty, the stars would give no name, or a hidden one.
  const start = a.startsWith("*") && b.startsWith("*") ? "x" : "";
  return characters && start + characters.join("");
}

function findCommonCharacter(a: string, b: string): string | undefined {
  const [x, y] = [a, b].map((token) => token === "?" ? undefined : token.replace(/^\\/, ""));
  return x === undefined || y === undefined || x === y ? x ?? y ?? "x" : undefined;
}

/** A sequence that both `a` and `b` match. In each, `run` matches any number of items, and `any` matches one. */
function align(
  a: readonly string[],
  b: readonly string[],
  run: string,
  any: string,
  findCommon: (x: string, y: string) => string | undefined,
): string[] | undefined {
  const tried = new Set<number>();
  const from = (i: number, j: number): string[] | undefined => {
    const [x, y, state] = [a[i], b[j], i * (b.length + 1) + j];
    if (x === undefined && y === undefined) return [];
    if (tried.has(state)) return undefined;
    tried.add(state);
    const withoutRun = (x === run ? from(i + 1, j) : undefined) ?? (y === run ? from(i, j + 1) : undefined);
    if (withoutRun || x === undefined || y === undefined) return withoutRun;
    const item = findCommon(x === run ? any : x, y === run ? any : y);
    const rest = item === undefined ? undefined : from(x === run ? i : i + 1, y === run ? j : j + 1);
    return item === undefined || !rest ? undefined : [item, ...rest];
  };
  return from(0, 0);
}
