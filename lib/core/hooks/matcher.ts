import { lookUp } from "../data.ts";
import { quote } from "../data.ts";
import { findMisspeltTool, REAL_NAMES } from "../tools/misspelt.ts";
import { TOOL_ALIASES } from "../tools/names.ts";

/** A list of names, as opposed to a regular expression. */
const PLAIN_MATCHER = /^[\w\s,|:-]+$/;

export function isMatcher(matcher: string): boolean {
  try {
    return matcher.trim() === "*" || !!new RegExp(matcher);
  } catch {
    return false;
  }
}

/** Empty or `*` matches all; plain names are exact and may be listed with `|` or `,`; the rest are regexes. */
export function matches(matcher: string, subject: string): boolean {
  if (["", "*"].includes(matcher.trim())) return true;
  const names = [subject, ...Object.keys(TOOL_ALIASES).filter((alias) => TOOL_ALIASES[alias] === subject)];
  if (PLAIN_MATCHER.test(matcher)) return matcher.split(/[|,]/).some((name) => names.includes(name.trim()));
  // An alias counts only where the pattern spells it: `^(?!Agent$)` must not match Agent by way of Task.
  return names.some((name) => (name === subject || matcher.includes(name)) && new RegExp(matcher).test(name));
}

/** What a matcher is a union of: names, `*` for everything, or else the regular expression itself. */
export function listMatcherChoices(matcher: string): string[] {
  if (["", "*", ".*", "^.*$"].includes(matcher.trim())) return ["*"];
  const names = PLAIN_MATCHER.test(matcher)
    ? matcher
    : /^\^(?:\((?:\?:)?([\w|]+)\)|(\w+))\$$/.exec(matcher)?.slice(1).join("");
  return names?.split(/[|,]/).map((name) => name.trim()).map((name) => lookUp(TOOL_ALIASES, name) ?? name) ?? [matcher];
}

/** Why a matcher misses a tool that it was written for, if it does. `ownTools` are those that a program brings. */
export function findToolMistake(matcher: string, ownTools: readonly string[] = []): string | undefined {
  const isPlain = PLAIN_MATCHER.test(matcher);
  const choices = isPlain ? matcher.split(/[|,]/).map((name) => name.trim()) : splitChoices(matcher);
  for (const choice of choices.filter((choice) => !ownTools.includes(choice))) {
    const group = `(?:${choice})`;
    if (!isPlain && isMatcher(group) && matchesRealTool(new RegExp(group))) continue;
    const [, name = "", specifier] = /^([\w\s,:-]+)(?:(\\?\(.*\))|\.?\*)?$/s.exec(choice) ?? [];
    const meant = findMisspeltTool(name);
    if (specifier && (meant || REAL_NAMES.includes(name))) {
      return `has the rule ${quote(choice)}, but is matched against a tool's name only; write ${
        meant ?? name
      }, and put the rule in the hook's "if"`;
    }
    if (meant) return `has ${quote(choice)}, which names no tool; write ${meant}, with | between names`;
  }
  return undefined;
}

function matchesRealTool(pattern: RegExp): boolean {
  return REAL_NAMES.some((name) => pattern.test(name));
}

/** The alternatives of a regular expression, without their anchors: `^(A|B)$|C` has A, B and C. */
function splitChoices(pattern: string): string[] {
  const choices = [""];
  let depth = 0;
  for (const char of pattern) {
    depth += Number(char === "(") - Number(char === ")");
    if (char === "|" && depth === 0) choices.push("");
    else choices[choices.length - 1] += char;
  }
  return choices.flatMap((choice) => {
    const bare = choice.replace(/^\^|\$$/g, "");
    return /^\((?:\?:)?([^()?]*)\)$/.exec(bare)?.[1]?.split("|") ?? bare;
  });
}
