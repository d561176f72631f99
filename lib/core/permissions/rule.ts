import { BadInput } from "../bad_input.ts";
import { quote } from "../data.ts";
import { findMisspeltTool } from "../tools/misspelt.ts";
import { canonicalName, isMcpName } from "../tools/names.ts";
import { builtInTool } from "../tools/table.ts";
import { isException, withExceptions } from "./exceptions.ts";

/** A permission rule, or an entry of a tool list: `Tool` or `Tool(specifier)`. */
export interface Rule {
  tool: string;
  specifier?: string;
  /** The file and line, or the flag, that it came from. */
  origin: string;
  /** The folder at which a path specifier that starts with one `/` is anchored. Default: the session's. */
  anchor?: string;
  /** The PATH of each `Tool(!PATH)` that follows this path rule in its list. */
  exceptions?: string[];
}

/** A rule of the form `Tool(specifier)`. */
export type SpecificRule = Rule & { specifier: string };

/** An entry of an `Agent(…)` rule that names a model. */
export const MODEL_ENTRY = /^model\s*:\s*(.*)$/is;

export function ruleText({ tool, specifier }: Rule): string {
  return specifier === undefined ? tool : `${tool}(${specifier})`;
}

/** Parses one rule in Claude Code's syntax. Never throws. */
export function parseRule(text: string, origin = "a rule", anchor?: string): Rule | { error: string } {
  const [, name, given] = /^([\w.:/@-]+\*?|\*)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (!name) return { error: "is not a rule: write Tool or Tool(specifier), one to an entry" };
  const tool = canonicalName(name);
  const specifier = given?.trim();
  if (specifier === undefined || specifier === "*") return { tool, origin };
  const error = specifierError(tool, specifier);
  return error ? { error } : { tool, specifier, origin, ...anchor && { anchor } };
}

/** As `parseRule`, for a rule that forbids, asks or guards. One for a misspelt tool would bind nothing, so it is an error. */
export function parseRestriction(text: string, origin?: string, anchor?: string): Rule | { error: string } {
  const rule = parseRule(text, origin, anchor);
  // A word processor turns an option's hyphen into a dash, and a web page adds characters that cannot be seen.
  const [pasted] = /\p{Cf}|(?<= )[\u2010-\u2015\u2212](?=\w)/u.exec(text.replaceAll("\u200d", "")) ?? [];
  if (pasted) {
    return {
      error: `has the character U+${
        pasted.charCodeAt(0).toString(16).toUpperCase()
      }, so it matches nothing; type it again`,
    };
  }
  const meant = "tool" in rule && findMisspeltTool(rule.tool);
  return meant ? { error: `names no tool; write ${meant}` } : rule;
}

/** Throws `BadInput` at the first rule that is malformed. `list` is the list that the rules are for. */
export function readRules(texts: readonly string[], origin: string, list: "allow" | "ask" | "deny" = "allow"): Rule[] {
  return withExceptions(texts.map((text) => {
    const rule = (list === "allow" ? parseRule : parseRestriction)(text, origin);
    if ("error" in rule) throw new BadInput(`${origin}: ${quote(text)} ${rule.error}`);
    return rule;
  }));
}

function specifierError(tool: string, specifier: string): string | undefined {
  if (!specifier) return `has empty parentheses: write ${tool} for the whole tool`;
  if (!isBalanced(specifier)) return "has unbalanced parentheses";
  if (!takesSpecifier(tool)) return `has a specifier, and ${tool} takes none`;
  if (tool === "WebFetch" && !/^domain:([\w*.-]+|\[[\da-fA-F:.]+\])$/.test(specifier)) {
    return "must be written WebFetch(domain:HOST)";
  }
  if (tool === "Bash" && specifier === ":*") return "names no command before :*";
  if (specifier === "!" && isException({ tool, specifier, origin: "" })) return "names no path after !";
  if (tool === "Agent" && MODEL_ENTRY.exec(specifier)?.[1] === "") return "names no model after model:";
  return undefined;
}

/** A name that deputy does not know may be another product's tool, whose rules are kept as they are. */
function takesSpecifier(name: string): boolean {
  const tool = builtInTool(name);
  if (tool) return tool.access === "shell" || !!(tool.pathParameter ?? tool.subjectParameter);
  return !isMcpName(name) && !name.endsWith("*");
}

const QUOTED = /\\.|'[^']*'|"[^"]*"/gs;

function isBalanced(specifier: string): boolean {
  let depth = 0;
  for (const char of specifier.replace(QUOTED, "")) {
    if (char === "(") depth++;
    if (char === ")" && --depth < 0) return false;
  }
  return depth === 0;
}

/** Splits a list at the commas and spaces that stand outside parentheses. */
export function splitRules(list: string): string[] {
  const entries = [""];
  let depth = 0;
  for (const [token] of list.matchAll(/\\.|'[^'(,]*'|"[^"(,]*"|./gs)) {
    if (token === "(") depth++;
    if (token === ")") depth--;
    if (depth === 0 && /^[\s,;]$/.test(token)) entries.push("");
    else entries[entries.length - 1] += token;
  }
  return entries.filter(Boolean);
}

/** Whether `text` is `pattern` with any run of characters in place of each `*`. Takes no more than quadratic time. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** As `listsName`, for a command. `deploy *` and `deploy:*` stand for it with any arguments. */
export function listsSkill(specifier: string, name: string): boolean {
  return listsName(specifier, name) || listsName(specifier.replace(/[ :]\*(?=\s*(,|$))|(?<=^|,)\s*\//g, ""), name);
}

/** Whether a specifier such as `a, b` or `kit:*` lists `name`, in any case. */
export function listsName(specifier: string, name: string): boolean {
  return specifier.split(",").some((entry) => matchesWildcard(entry.trim().toLowerCase(), name.toLowerCase()));
}

/** `git push:*` is an older spelling of `git push *`. */
export function respellPrefixPattern(pattern: string): string {
  return pattern.replace(/:\*$/, " *");
}
