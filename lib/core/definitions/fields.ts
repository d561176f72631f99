import { isEmpty, isFields, quote } from "../data.ts";
import { HOOK_EVENTS, parseHooks, withoutOnce } from "../hooks/config.ts";
import { itemsIn } from "../documents/glob_list.ts";
import { EFFORT_FORMS, parseEffort } from "../models/route.ts";
import { AUTO_WARNING, isAuto, MODES, parseMode } from "../permissions/mode.ts";
import { withExceptions } from "../permissions/exceptions.ts";
import { parseRule, type Rule, splitRules } from "../permissions/rule.ts";
import { findLostLimit, SERVER, serverWarnings } from "./mcp_servers.ts";
import { matchShape } from "../documents/shape.ts";
import { normalizeKey } from "../text/spelling.ts";
import { findMisspeltTool } from "../tools/misspelt.ts";
import type { Definition, FieldName } from "./definition.ts";
import type { FieldContext } from "./field_context.ts";

type Reader<T> = (value: unknown, context: FieldContext) => T | undefined;

const MAX_LIST_ENTRIES = 2000;

const text: Reader<string> = (value, { error }) =>
  typeof value === "object" ? error(`must be text, not ${quote(value)}`) : String(value).trim();

const oneLine: Reader<string> = (value, context) => {
  const line = text(value, context);
  return line && /\p{Cc}/u.test(line) ? context.error(`must be one line, not ${quote(value)}`) : line;
};

export const yesOrNo: Reader<boolean> = (value, { error }) => {
  if (typeof value !== "object" && /^(true|yes|on)$/i.test(String(value))) return true;
  if (typeof value !== "object" && /^(false|no|off)$/i.test(String(value))) return false;
  return error(`must be true or false, not ${quote(value)}`);
};

function wholeNumber(min: number): Reader<number> {
  return (value, { error }) => {
    const number = typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value;
    if (typeof number === "number" && Number.isSafeInteger(number) && number >= min) return number;
    return error(`must be a whole number of at least ${min}, not ${quote(value)}`);
  };
}

function oneOf<const T extends string>(choices: readonly T[]): Reader<T> {
  return (value, { error }) =>
    choices.find((choice) => typeof value === "string" && choice === value.toLowerCase()) ??
      error(`must be ${choices.join(" or ")}, not ${quote(value)}`);
}

const list: Reader<string[]> = (value, { error }) => {
  const items: unknown[] = [value].flat().filter((item) => item !== null);
  if (!items.every((item) => typeof item === "string" && !/^(-?[\d.]+|true|false)$/.test(item))) {
    return error(`must be a list of names, not ${quote(value)}`);
  }
  // YAML cuts `[Agent(a, b)]` at the comma.
  const names = splitRules(items.join(", "));
  if (names.length > MAX_LIST_ENTRIES) return error(`has more than ${MAX_LIST_ENTRIES} entries`);
  return names.map((item) => item.replace(/^(["'`])(.*)\1$/s, "$2"));
};

/** What is left of a number, a table or a broken list, and a path that names no file. */
const NO_GLOB = /^(\d+|true|false|!?[./]*)$|"|:(\s|$)|^\[[^\]]*$/;

/** Other products have a `paths` of their own, so a bad value is an error only once the agent is to review. */
const globs: Reader<string[]> = (value, { warn }) => {
  const items: unknown[] = [value].flat();
  const found = items.flatMap((item) => typeof item === "string" ? itemsIn(item) : "");
  if (found.length <= MAX_LIST_ENTRIES && !found.some((glob) => NO_GLOB.test(glob))) return found;
  return warn("bad-value", `must be a list of globs, not ${quote(value)}, so this agent cannot be a reviewer`);
};

const toolList: Reader<Rule[]> = (value, context) => {
  const meansAll = typeof value === "string" && /^\(?all( tools)?\)?\.?$/i.test(value.trim());
  const rules = list(meansAll ? "*" : value, context)?.flatMap((entry) => {
    const rule = parseRule(entry, context.origin(), context.owner.projectDir);
    if (!("error" in rule)) return rule;
    // An unknown word is kept as a tool name that matches nothing. Broken parentheses could lose a restriction.
    if (!/[()]/.test(entry)) return { tool: entry, origin: context.origin() };
    return context.error(`has ${quote(entry)}, which ${rule.error}`) ?? [];
  });
  return rules && withExceptions(rules);
};

/** Refuses `All tools except Write`, which read as a list would grant Write and nothing else. */
const tools: Reader<Rule[]> = (value, context) => {
  const rules = toolList(value, context);
  const exclusion = rules?.find(({ tool }) => /^(except|excluding|without|but|not)$|^[!-]\w/i.test(tool));
  return exclusion ? context.error(`cannot exclude with ${quote(exclusion.tool)}; use disallowedTools`) : rules;
};

/** Refuses a misspelt name, which would leave the agent with the tool that it was meant to remove. */
const disallowedTools: Reader<Rule[]> = (value, context) => {
  const rules = toolList(value, context);
  for (const { tool } of rules ?? []) {
    const meant = findMisspeltTool(tool);
    if (meant) return context.error(`has ${quote(tool)}, which is no tool; write ${meant}, with commas between names`);
  }
  return rules;
};

function isEvent(word: unknown): boolean {
  return typeof word === "string" && HOOK_EVENTS.some((event) => normalizeKey(event) === normalizeKey(word));
}

const hooks: Reader<Definition["hooks"]> = (value, context) => {
  if (isEmpty(value)) return [];
  const parsed = parseHooks(value, context.origin, context.owner);
  const isOtherToolsFormat = isFields(value)
    ? !Object.keys(value).some(isEvent) && !parsed.errors.length
    : ![value].flat().filter(isFields).some((item) => "matcher" in item || Object.entries(item).flat().some(isEvent));
  if (isOtherToolsFormat) return context.warn("foreign-hooks", "is not in Claude Code's shape, so it is ignored");
  for (const { at, message } of parsed.errors) context.error(message, at);
  for (const { at, message } of parsed.warnings) context.warn("hooks", message, at);
  return parsed.hooks.map(withoutOnce);
};

const mcpServers: Reader<Definition["mcpServers"]> = (value, context) =>
  [value].flat().flatMap((item): Definition["mcpServers"] => {
    if (!isFields(item)) return (list(item, context) ?? []).map((name) => ({ name, inline: false }));
    return Object.entries(item).flatMap(([name, config]) => {
      const result = matchShape(SERVER, config);
      if (!("value" in result)) return context.error(result.message, [name, ...result.at]) ?? [];
      const lost = findLostLimit(config);
      if (lost) return context.error(lost.message, [name, ...lost.at]) ?? [];
      for (const { at, message } of serverWarnings(config, result.value)) {
        context.warn("mcp-server", `${name}.${at.join(".")} ${message}`, [name, ...at]);
      }
      context.servers[name] = { ...result.value, ...context.owner };
      return { name, inline: true };
    });
  });

/** How each field is read. A reader reports what is wrong and returns undefined. The reference shows the comments. */
export const FIELD_READERS: { [F in FieldName]: Reader<Definition[F]> } = {
  /** The agent's type; by default the file's name. */
  name: oneLine,
  /** What a delegating model chooses it by. */
  description: text,
  /** Its tools; by default its parent's. */
  tools,
  /** Tools to take away. */
  disallowedTools,
  model: oneLine,
  effort: (value, { error }) => parseEffort(value) ?? error(`must be ${EFFORT_FORMS}, not ${quote(value)}`),
  /** The most model requests. After that it reports as `partial`. */
  maxTurns: wholeNumber(1),
  permissionMode: (value, { error, warn }) => {
    if (isAuto(value)) warn("auto-mode", AUTO_WARNING);
    return (typeof value === "string" ? parseMode(value) : undefined) ??
      error(`must be ${MODES.join(" or ")}, not ${quote(value)}`);
  },
  /** Hooks for it and its descendants. */
  hooks,
  /** Its parent does not wait for it. */
  background: yesOrNo,
  /** It runs once, and cannot be continued. */
  ephemeral: yesOrNo,
  ephemeralTtlMs: wholeNumber(1),
  autoReleaseMs: wholeNumber(0),
  /** `worktree` gives it its own git worktree. */
  isolation: oneOf(["worktree"]),
  /** Skills to put in its system prompt. */
  skills: list,
  /** `user`, `project` or `local`: where its own `MEMORY.md` is kept. */
  memory: oneOf(["user", "project", "local"]),
  /** Servers' names, or inline servers. */
  mcpServers,
  /** The first prompt under `--agent`. */
  initialPrompt: text,
  /** Withhold the workspace's instructions. */
  omitClaudeMd: yesOrNo,
  /** Globs of the files that it gets as a reviewer. */
  paths: globs,
  /** A JSON Schema for its report, or the path of one. */
  outputSchema(value, context) {
    if (isFields(value) || typeof value === "boolean") return value;
    if (typeof value !== "string") return context.error(`must be a JSON Schema or a path, not ${quote(value)}`);
    context.setSchemaPath(value.trim());
    return undefined;
  },
};
