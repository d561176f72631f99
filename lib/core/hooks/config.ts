// This file reads the configuration of hooks. select.ts chooses those for an event, and verdict.ts reads their answers.

import * as v from "npm:valibot@1.6.0";
import { isEmpty, isFields, type KeyPath, quote } from "../data.ts";
import { fields, matchShape, type Problem } from "../documents/shape.ts";
import type { Rule } from "../permissions/rule.ts";
import { closest, normalizeKey } from "../text/spelling.ts";
import { parseEntry } from "./entry.ts";
import { findToolMistake, isMatcher } from "./matcher.ts";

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
  "PermissionRequest",
  "PostToolBatch",
] as const;
export type HookEvent = typeof HOOK_EVENTS[number];

/** The events whose hooks can block. Such a hook is a guard: it binds, or what it guards does not happen. */
export const GUARD_EVENTS: readonly HookEvent[] = [
  "PreToolUse",
  "PermissionRequest",
  "PostToolBatch",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "UserPromptSubmit",
  "PreCompact",
];

/** The project or plugin that a config file belongs to. Its hooks and MCP servers run from there. */
export interface ConfigOwner {
  /** Set when the file is a project's. */
  projectDir?: string;
  pluginDir?: string;
}

export interface Hook extends ConfigOwner {
  event: HookEvent;
  matcher: string;
  /** Absent for a command or a callback. */
  type?: "http" | "prompt" | "unsupported";
  /** A command, a URL, a prompt, what is unsupported, or the index of a library callback. */
  run: string | number;
  /** When present, `run` is a program, which gets these and no shell. */
  args?: string[];
  /** It runs only for the calls that this rule matches. */
  if?: Rule;
  /** Nothing waits for it. With `rewake`, exit 2 is a message to the model. */
  background?: "async" | "rewake";
  once?: boolean;
  onFailure?: "continue" | "block";
  headers?: Record<string, string>;
  /** Tells it from hooks that look the same once their headers are masked. */
  headerSet?: number;
  /** For a command's hook: which hook of which file has the values of its masked headers. */
  headersIn?: { command: string; digest?: string; position: number };
  allowedEnvVars?: string[];
  model?: string;
  continueOnBlock?: boolean;
  /** It is from managed settings. */
  managed?: boolean;
  timeoutMs: number;
  origin: string;
}

const MATCHER_GROUPS = v.array(fields(v.strictObject({
  matcher: v.nullish(v.string(), ""),
  description: v.optional(v.unknown()),
  hooks: v.array(fields(v.looseObject({}))),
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
      const meant = closest(normalizeKey(name), HOOK_EVENTS);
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
      // A hook that never runs is an error if it could have blocked.
      const unbound = GUARD_EVENTS.includes(event) && hooks.some((hook) => !hook["async"] && !hook.asyncRewake)
        ? parsed.errors
        : parsed.warnings;
      const mistake = isAboutCall(event) ? findToolMistake(matcher) : undefined;
      const at = [name, i, "matcher"];
      if (!isMatcher(matcher)) {
        parsed.errors.push({ at, message: mistake ?? `is not a regular expression: ${quote(matcher)}` });
      } else if (mistake) unbound.push({ at, message: mistake });
      for (const [j, given] of hooks.entries()) {
        const place = [name, i, "hooks", j];
        const placed = ({ at, message }: Problem): Problem => ({ at: [...place, ...at], message });
        const read = parseEntry(given, originOf(place));
        if (!("entry" in read)) parsed.errors.push(placed(read));
        else if (read.entry.if && !isAboutCall(event)) {
          unbound.push(placed({ at: ["if"], message: `matches tool calls, so this ${event} hook never runs` }));
        } else {
          parsed.warnings.push(...read.warnings.map(placed));
          parsed.hooks.push({ event, matcher, ...read.entry, ...owner });
        }
      }
    }
  }
  return parsed;
}

export function isAboutCall(event: HookEvent): boolean {
  return event.includes("ToolUse") || event === "PermissionRequest";
}

/** For settings and agent files: as in Claude Code, `once` counts only in a skill. */
export function withoutOnce({ once: _, ...hook }: Hook): Hook {
  return hook;
}
