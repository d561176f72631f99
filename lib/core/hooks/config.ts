/** Hooks: reading their configuration, choosing those for an event, and reading their answers. */
import * as v from "npm:valibot@1.6.0";
import { isEmpty, isFields, type KeyPath, quote } from "../data.ts";
import { fields, matchShape, type Problem } from "../documents/shape.ts";
import { parseRule, type Rule } from "../permissions/rule.ts";
import { closest } from "../text/spelling.ts";
import { BUILT_IN_NAMES, TOOL_ALIASES } from "../tools/names.ts";
import { isMatcher, PLAIN_MATCHER } from "./matcher.ts";

export const HOOK_EVENTS = [
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "SessionStart",
  "SessionEnd",
  "UserPromptSubmit",
  "PreCompact",
] as const;
export type HookEvent = typeof HOOK_EVENTS[number];

/** The project or plugin that a config file belongs to. Its hooks and MCP servers run from there. */
export interface ConfigOwner {
  /** Set when the file is a project's. */
  projectDir?: string;
  pluginDir?: string;
}

export interface Hook extends ConfigOwner {
  event: HookEvent;
  matcher: string;
  /** A shell command, or the index of a library callback. */
  run: string | number;
  /** When present, `run` is a program, which gets these and no shell. */
  args?: string[];
  /** It runs only for the calls that this rule matches. */
  if?: Rule;
  timeoutMs: number;
  origin: string;
}

export const DEFAULT_HOOK_SECONDS = 60;

/** A timer of more than 2^31 ms would fire at once. */
const MAX_HOOK_SECONDS = 2_000_000;

const MATCHER_GROUPS = v.array(fields(v.strictObject({
  matcher: v.nullish(
    v.pipe(v.string(), v.check(isMatcher, (i) => `is not a regular expression: ${quote(i.input)}`)),
    "",
  ),
  description: v.optional(v.unknown()),
  hooks: v.array(fields(v.looseObject({
    type: v.optional(
      v.literal("command", (i) => `must be "command", the one kind that deputy runs, not ${quote(i.input)}`),
    ),
    command: v.pipe(v.string(), v.regex(/\S/, "must not be empty")),
    args: v.optional(v.array(v.string())),
    if: v.optional(v.pipe(v.string(), v.check((text) => !("error" in parseRule(text)), "is not a permission rule"))),
    timeout: v.optional(v.pipe(v.number(), v.gtValue(0), v.maxValue(MAX_HOOK_SECONDS)), DEFAULT_HOOK_SECONDS),
  }))),
})));

export interface ParsedHooks {
  hooks: Hook[];
  errors: Problem[];
  warnings: Problem[];
}

/** Reads a `hooks` table. A misspelt event name is an error, because its hooks would never run. */
export function parseHooks(table: unknown, originOf: (at: KeyPath) => string, owner: ConfigOwner): ParsedHooks {
  const parsed: ParsedHooks = { hooks: [], errors: [], warnings: [] };
  if (isEmpty(table)) return parsed;
  if (!isFields(table)) {
    return { ...parsed, errors: [{ at: [], message: `must map events to hooks, not ${quote(table)}` }] };
  }
  for (const [name, groups] of Object.entries(table)) {
    const event = HOOK_EVENTS.find((known) => known === name);
    if (!event) {
      const meant = closest(name.replace(/[_-]/g, ""), HOOK_EVENTS);
      if (meant) parsed.errors.push({ at: [name], message: `is not a hook event; write ${meant}` });
      else parsed.warnings.push({ at: [name], message: "is not an event that deputy fires, so it is ignored" });
      continue;
    }
    const result = matchShape(MATCHER_GROUPS, isEmpty(groups) ? [] : groups);
    if (!("value" in result)) {
      parsed.errors.push({ at: [name, ...result.at], message: result.message });
      continue;
    }
    for (const [i, { matcher, hooks }] of result.value.entries()) {
      const warning = event.includes("ToolUse") && matcherWarning(matcher);
      if (warning) parsed.warnings.push({ at: [name, i, "matcher"], message: warning });
      for (const [j, { command, timeout, args, if: condition }] of hooks.entries()) {
        const origin = originOf([name, i, "hooks", j]);
        parsed.hooks.push({
          event,
          matcher,
          run: command,
          timeoutMs: Math.ceil(timeout * 1000),
          origin,
          ...owner,
          ...args && { args },
          ...condition && { if: parseRule(condition, origin) as Rule },
        });
      }
    }
  }
  return parsed;
}

/** Why a tool matcher probably matches nothing, if so. */
function matcherWarning(matcher: string): string | undefined {
  if (/^(Bash|Read|Edit|Write)\(.*[ :/].*\)$/.test(matcher)) return "is matched against the tool's name only";
  if (!PLAIN_MATCHER.test(matcher)) return undefined;
  const typo = matcher.split(/[|,]/).map((name) => name.trim())
    .find((name) => !BUILT_IN_NAMES.includes(name) && !(name in TOOL_ALIASES) && closest(name, BUILT_IN_NAMES));
  return typo && `names ${quote(typo)}, which is no tool; write ${closest(typo, BUILT_IN_NAMES)}`;
}
