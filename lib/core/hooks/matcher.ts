import { TOOL_ALIASES } from "../tools/names.ts";

/** A list of names, as opposed to a regular expression. */
export const PLAIN_MATCHER = /^[\w\s,|:-]+$/;

export function isMatcher(matcher: string): boolean {
  try {
    return matcher.trim() === "*" || !!new RegExp(matcher);
  } catch {
    return false;
  }
}

/** Empty or `*` matches all; plain names are exact and may be listed with `|` or `,`; the rest are regexes. */
export function matches(matcher: string, subject: string): boolean {
  if (/^\s*\*?\s*$/.test(matcher)) return true;
  const names = [subject, ...Object.keys(TOOL_ALIASES).filter((alias) => TOOL_ALIASES[alias] === subject)];
  if (PLAIN_MATCHER.test(matcher)) return matcher.split(/[|,]/).some((name) => names.includes(name.trim()));
  // An alias counts only where the pattern spells it: `^(?!Agent$)` must not match Agent by way of Task.
  return names.some((name) => (name === subject || matcher.includes(name)) && new RegExp(matcher).test(name));
}
