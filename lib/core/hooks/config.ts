/**
 * Hooks: the user's commands, URLs and prompts that run at events such as a tool call. This file reads their
 * configuration, select.ts chooses those for an event, and verdict.ts reads their answers.
 */
import * as v from "npm:valibot@1.6.0";
import { isEmpty, isFields, type KeyPath, quote } from "../data.ts";
import { fields, matchShape, type Problem } from "../documents/shape.ts";
import type { Rule } from "../permissions/rule.ts";
import { closest, normalizeKey } from "../text/spelling.ts";
import { parseEntry } from "./entry.ts";
import { findToolMistake, isMatcher } from "./matcher.ts";

/** The reference shows the comments. */
export const HOOK_EVENTS = [
  /** Gets `tool_name`, `tool_input` and `tool_use_id`. A block denies the call. */
  "PreToolUse",
  /** Also gets `tool_response`. A block is feedback to the model. */
  "PostToolUse",
  /** The same, with `error`. */
  "PostToolUseFailure",
  /** A block refuses the spawn. */
  "SubagentStart",
  /** Gets `last_assistant_message` and `stop_hook_active`. A block sends the child back to work. */
  "SubagentStop",
  /** The same, for the main agent. */
  "Stop",
  /** Gets `source`. What it prints goes to the model. */
  "SessionStart",
  /** Gets `reason`. */
  "SessionEnd",
  /** Gets `prompt`. A block is exit 3. */
  "UserPromptSubmit",
  /** A block prevents compaction. */
  "PreCompact",
  /** Answers a call that needs approval. */
  "PermissionRequest",
  /** Gets the `tool_calls` of one response. A block stops the agent. */
  "PostToolBatch",
] as const;
export type HookEvent = typeof HOOK_EVENTS[number];

/** The events whose hooks can block. Such a hook is a guard: if it cannot run, the action does not happen. */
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

/** When a hook runs, and what its failure means. Every type of hook has these. */
interface HookBase extends ConfigOwner {
  event: HookEvent;
  matcher: string;
  /** It runs only for the calls that this rule matches. */
  if?: Rule;
  once?: boolean;
  onFailure?: "continue" | "block";
  /** It is from managed settings. */
  managed?: boolean;
  timeoutMs: number;
  origin: string;
}

export interface CommandHook extends HookBase {
  type: "command";
  command: string;
  /** When present, `command` is a program, which gets these and no shell. */
  args?: string[];
  /** Nothing waits for it. With `rewake`, exit 2 is a message to the model. */
  background?: "async" | "rewake";
}

export interface HttpHook extends HookBase {
  type: "http";
  url: string;
  headers?: Record<string, string>;
  /** Tells apart hooks that look the same once their headers are masked. */
  headerSet?: number;
  /** For a hook in a slash command or skill: where to read the real values of its masked headers. */
  headersIn?: { command: string; digest?: string; position: number };
  allowedEnvVars?: string[];
}

export interface PromptHook extends HookBase {
  type: "prompt";
  prompt: string;
  model?: string;
  continueOnBlock?: boolean;
}

/** A function of the program that embeds deputy. */
export interface CallbackHook extends HookBase {
  type: "callback";
  /** Its position in the program's list of callbacks. */
  index: number;
}

/** A hook that deputy cannot run. It is kept so that a run which it could restrict is refused. */
export interface UnsupportedHook extends HookBase {
  type: "unsupported";
  /** What deputy lacks, such as `the shell "powershell"`. */
  feature: string;
}

/** The hooks that the host runs. The session handles the others itself. */
export type HostHook = CommandHook | HttpHook | CallbackHook;
export type Hook = HostHook | PromptHook | UnsupportedHook;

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
export function parseHooks(
  table: unknown,
  originOf: (at: KeyPath) => string,
  owner: ConfigOwner,
  customTools: readonly string[] = [],
): ParsedHooks {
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
      const mistake = isAboutCall(event) ? findToolMistake(matcher, customTools) : undefined;
      const at = [name, i, "matcher"];
      if (!isMatcher(matcher)) {
        parsed.errors.push({ at, message: mistake ?? `is not a regular expression: ${quote(matcher)}` });
      } else if (mistake) unbound.push({ at, message: mistake });
      for (const [j, given] of hooks.entries()) {
        const place = [name, i, "hooks", j];
        const placed = ({ at, message }: Problem): Problem => ({ at: [...place, ...at], message });
        const read = parseEntry(given, { event, matcher, origin: originOf(place) });
        if (!("hook" in read)) parsed.errors.push(placed(read));
        else if (read.hook.if && !isAboutCall(event)) {
          unbound.push(placed({ at: ["if"], message: `matches tool calls, so this ${event} hook never runs` }));
        } else {
          parsed.warnings.push(...read.warnings.map(placed));
          parsed.hooks.push({ ...read.hook, ...owner });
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
