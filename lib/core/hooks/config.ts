import * as v from "npm:valibot@1.6.0";
import { isEmpty, isFields, type KeyPath, quote } from "../data.ts";
import { fields, matchShape, type Problem } from "../shape.ts";
import { closest } from "../spelling.ts";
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
] as const;
export type HookEvent = typeof HOOK_EVENTS[number];

/** Where a file's hooks run. */
export interface HookHome {
  /** The project folder that the file belongs to, if it is a project's. */
  projectDir?: string;
  pluginDir?: string;
}

export interface Hook extends HookHome {
  event: HookEvent;
  matcher: string;
  /** A shell command, or the index of a library callback. */
  run: string | number;
  timeoutMs: number;
  origin: string;
}

export const DEFAULT_HOOK_SECONDS = 60;

/** A timer of more than 2^31 ms would fire at once. */
const LONGEST_HOOK_SECONDS = 2_000_000;

const GROUPS = v.array(fields(v.strictObject({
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
    timeout: v.optional(v.pipe(v.number(), v.gtValue(0), v.maxValue(LONGEST_HOOK_SECONDS)), DEFAULT_HOOK_SECONDS),
  }))),
})));

export interface ParsedHooks {
  hooks: Hook[];
  errors: Problem[];
  warnings: Problem[];
}

/** Reads a `hooks` table. A near miss of an event's name is an error: its guard would never run. */
export function parseHooks(table: unknown, originOf: (at: KeyPath) => string, home: HookHome): ParsedHooks {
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
    const result = matchShape(GROUPS, isEmpty(groups) ? [] : groups);
    if (!("value" in result)) {
      parsed.errors.push({ at: [name, ...result.at], message: result.message });
      continue;
    }
    for (const [i, { matcher, hooks }] of result.value.entries()) {
      const doubt = event.includes("ToolUse") && matcherDoubt(matcher);
      if (doubt) parsed.warnings.push({ at: [name, i, "matcher"], message: doubt });
      for (const [j, { command, timeout }] of hooks.entries()) {
        const origin = originOf([name, i, "hooks", j]);
        parsed.hooks.push({ event, matcher, run: command, timeoutMs: Math.ceil(timeout * 1000), origin, ...home });
      }
    }
  }
  return parsed;
}

function matcherDoubt(matcher: string): string | undefined {
  if (/^(Bash|Read|Edit|Write)\(.*[ :/].*\)$/.test(matcher)) return "is matched against the tool's name only";
  if (!PLAIN_MATCHER.test(matcher)) return undefined;
  const slip = matcher.split(/[|,]/).map((name) => name.trim())
    .find((name) => !BUILT_IN_NAMES.includes(name) && !(name in TOOL_ALIASES) && closest(name, BUILT_IN_NAMES));
  return slip && `names ${quote(slip)}, which is no tool; write ${closest(slip, BUILT_IN_NAMES)}`;
}
