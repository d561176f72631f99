import * as v from "npm:valibot@1.6.0";
import { type Fields, quote } from "../data.ts";
import { fields, matchShape, type Problem } from "../documents/shape.ts";
import { parseRestriction } from "../permissions/rule.ts";
import { HOOK_FIELD_ROWS } from "../support/hooks.ts";
import { findRestriction } from "../support/restricting_keys.ts";
import { namesWith } from "../support/row.ts";
import type { Hook } from "./config.ts";

export const DEFAULT_HOOK_SECONDS = 600;
/** A timer of more than 2^31 ms would fire at once. */
const MAX_HOOK_SECONDS = 2_000_000;

const TEXT = v.pipe(v.string(), v.regex(/\S/, "must not be empty"));
const FLAG = v.optional(v.boolean());
const STRINGS = v.optional(v.array(v.string()));
const COMMON = {
  if: v.optional(v.string()),
  timeout: v.optional(v.pipe(v.number(), v.gtValue(0), v.maxValue(MAX_HOOK_SECONDS)), DEFAULT_HOOK_SECONDS),
  onFailure: v.optional(v.picklist(["continue", "block"])),
  once: FLAG,
};
const ENTRY = v.variant("type", [
  v.object({
    ...COMMON,
    type: v.literal("command"),
    command: TEXT,
    args: STRINGS,
    shell: v.optional(v.picklist(["bash", "powershell"])),
    async: FLAG,
    asyncRewake: FLAG,
  }),
  v.object({
    ...COMMON,
    type: v.literal("http"),
    url: v.pipe(
      v.string(),
      v.check((url) => /^https?:\/\//i.test(url) && URL.canParse(url), "must be an http or https URL"),
    ),
    headers: v.optional(fields(v.record(v.string(), v.string()))),
    allowedEnvVars: STRINGS,
  }),
  v.object({ ...COMMON, type: v.literal("prompt"), prompt: TEXT, model: v.optional(TEXT), continueOnBlock: FLAG }),
  v.object({ ...COMMON, type: v.picklist(["agent", "mcp_tool"]) }),
]);

const INERT_KEYS = namesWith("inert", HOOK_FIELD_ROWS);
/** Without one of these, a hook would let through what it was written to stop. */
const BINDING_KEYS = ["args", "onFailure", "continueOnBlock"];

type Entry = Omit<Hook, "event" | "matcher">;

/** Reads one item of a `hooks` list. A key that is not set is absent from the result. */
export function parseEntry(given: Fields, origin: string): { entry: Entry; warnings: Problem[] } | Problem {
  const result = matchShape(ENTRY, { type: "command", ...given });
  if (!("value" in result)) return result;
  const { value } = result;
  const rule = value.if === undefined ? undefined : parseRestriction(value.if, origin);
  if (rule && "error" in rule) {
    return { at: ["if"], message: `is not a permission rule: ${quote(value.if)} ${rule.error}` };
  }
  const unknown = Object.keys(given).filter((key) => !(key in value) && !INERT_KEYS.includes(key));
  for (const key of unknown) {
    const meant = findRestriction(key, BINDING_KEYS);
    if (meant && meant !== key) return { at: [key], message: `is not a key of a hook; write ${meant}` };
  }
  const all: Entry = {
    ...actionOf(value),
    timeoutMs: Math.ceil(value.timeout * 1000),
    origin,
    if: rule,
    onFailure: value.onFailure,
    once: value.once || undefined,
  };
  const entry = Object.fromEntries(Object.entries(all).filter(([, field]) => field !== undefined)) as Entry;
  const warnings = entry.type === "unsupported"
    ? [{ at: [], message: `has ${entry.run}, which deputy cannot run; a run that it could restrict is refused` }]
    : unknown.map((key) => ({ at: [key], message: `is not a key of a ${value.type} hook, so it is ignored` }));
  return { entry, warnings };
}

function actionOf(value: v.InferOutput<typeof ENTRY>): Omit<Entry, "timeoutMs" | "origin"> {
  switch (value.type) {
    case "command": {
      if (value.shell === "powershell" && !value.args) return { type: "unsupported", run: 'the shell "powershell"' };
      const background = value.asyncRewake ? "rewake" : value.async ? "async" : undefined;
      return { run: value.command, args: value.args, background };
    }
    case "http":
      return { type: "http", run: value.url, headers: value.headers, allowedEnvVars: value.allowedEnvVars };
    case "prompt":
      return { type: "prompt", run: value.prompt, model: value.model, continueOnBlock: value.continueOnBlock };
    default:
      return { type: "unsupported", run: `the type ${quote(value.type)}` };
  }
}
