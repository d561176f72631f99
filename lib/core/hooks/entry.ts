import * as v from "npm:valibot@1.6.0";
import { type Fields, quote } from "../data.ts";
import { fields, matchShape, type Problem } from "../documents/shape.ts";
import { parseRestriction, type Rule } from "../permissions/rule.ts";
import { HOOK_FIELD_ROWS } from "../support/hooks.ts";
import { findRestriction } from "../support/restricting_keys.ts";
import { namesWith } from "../support/row.ts";
import type { Hook } from "./config.ts";

/** @limit Timers: A hook gets {value} (`timeout`, in seconds). */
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

type Place = Pick<Hook, "event" | "matcher" | "origin">;

/** Reads one item of a `hooks` list. A key that is not set is absent from the result. */
export function parseEntry(given: Fields, place: Place): { hook: Hook; warnings: Problem[] } | Problem {
  const result = matchShape(ENTRY, { type: "command", ...given });
  if (!("value" in result)) return result;
  const { value } = result;
  const rule = value.if === undefined ? undefined : parseRestriction(value.if, place.origin);
  if (rule && "error" in rule) {
    return { at: ["if"], message: `is not a permission rule: ${quote(value.if)} ${rule.error}` };
  }
  const unknown = Object.keys(given).filter((key) => !(key in value) && !INERT_KEYS.includes(key));
  for (const key of unknown) {
    const meant = findRestriction(key, BINDING_KEYS);
    if (meant && meant !== key) return { at: [key], message: `is not a key of a hook; write ${meant}` };
  }
  const hook = buildHook(value, place, rule);
  const warnings = hook.type === "unsupported"
    ? [{ at: [], message: `has ${hook.feature}, which deputy cannot run; a run that it could restrict is refused` }]
    : unknown.map((key) => ({ at: [key], message: `is not a key of a ${value.type} hook, so it is ignored` }));
  return { hook, warnings };
}

function buildHook(value: v.InferOutput<typeof ENTRY>, place: Place, rule?: Rule): Hook {
  const base = {
    ...place,
    timeoutMs: Math.ceil(value.timeout * 1000),
    ...rule && { if: rule },
    ...value.onFailure && { onFailure: value.onFailure },
    ...value.once && { once: true },
  };
  switch (value.type) {
    case "command": {
      const { type, command, args, shell } = value;
      if (shell === "powershell" && !args) return { ...base, type: "unsupported", feature: 'the shell "powershell"' };
      const background = value.asyncRewake ? "rewake" : value.async ? "async" : undefined;
      return { ...base, type, command, ...args && { args }, ...background && { background } };
    }
    case "http": {
      const { type, url, headers, allowedEnvVars } = value;
      return { ...base, type, url, ...headers && { headers }, ...allowedEnvVars && { allowedEnvVars } };
    }
    case "prompt": {
      const { type, prompt, model, continueOnBlock } = value;
      return { ...base, type, prompt, ...model && { model }, ...continueOnBlock !== undefined && { continueOnBlock } };
    }
    default:
      return { ...base, type: "unsupported", feature: `the type ${quote(value.type)}` };
  }
}
