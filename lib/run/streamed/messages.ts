/** Reads what a program sends, in the Agent SDK's shapes. */
import * as v from "npm:valibot@1.6.0";
import { BadInput } from "../../core/bad_input.ts";
import { isClear } from "../../core/commands/names.ts";
import { type Fields, isFields, quote } from "../../core/data.ts";
import { fields, matchShape } from "../../core/documents/shape.ts";
import { type Block, isText, text } from "../../core/models/messages.ts";
import { MODES, parseMode } from "../../core/permissions/mode.ts";
import { readRules } from "../../core/permissions/rule.ts";
import type { PermissionUpdate } from "../../core/permissions/update.ts";
import { UPDATE_ORIGIN } from "../../core/runs/permission_updates.ts";
import type { Effects } from "../../core/runs/effects.ts";
import { MAX_PROMPT_CHARS } from "../../core/runs/start.ts";
import type { ControlRequest, UserPrompt } from "../../core/runs/streamed.ts";
import { parseCommandCall } from "../slash.ts";
import type { StartedRun } from "./streamed_run.ts";

const MODE = v.pipe(
  v.string(),
  v.transform((name): string => parseMode(name) ?? name),
  v.picklist(MODES, `must be one of ${MODES.join(", ")}`),
);
const SOURCE = fields(v.looseObject({ type: v.string() }));
/** These leave out `cache_control`: a request may have only four, and deputy places them. */
const BLOCK = v.variant("type", [
  v.object({ type: v.literal("text"), text: v.string() }),
  v.object({ type: v.literal("image"), source: SOURCE }),
  v.object({
    type: v.literal("document"),
    source: SOURCE,
    title: v.nullish(v.string()),
    context: v.nullish(v.string()),
    citations: v.optional(v.unknown()),
  }),
]);
const CONTENT = v.pipe(
  v.unknown(),
  v.transform((content): unknown => typeof content === "string" ? [text(content)] : content),
  v.array(BLOCK),
);
const USER_MESSAGE = fields(v.object({
  message: fields(v.object({ role: v.optional(v.literal("user")), content: CONTENT })),
  shouldQuery: v.optional(v.boolean()),
  client_composed: v.optional(v.boolean()),
  uuid: v.nullish(v.string()),
}));

const CONTROLS = {
  interrupt: v.object({ subtype: v.literal("interrupt"), cancel_queued: v.optional(v.boolean()) }),
  set_model: v.object({ subtype: v.literal("set_model"), model: v.nullish(v.string()) }),
  set_permission_mode: v.object({ subtype: v.literal("set_permission_mode"), mode: MODE }),
  stop_task: v.object({ subtype: v.literal("stop_task"), task_id: v.string() }),
  mcp_status: v.object({ subtype: v.literal("mcp_status") }),
} satisfies Record<ControlRequest["subtype"], v.GenericSchema>;
const CONTROL = v.variant("subtype", Object.values(CONTROLS));

const DESTINATION = { destination: v.nullish(v.string(), "session") };
const RULE = v.pipe(
  v.object({ toolName: v.string(), ruleContent: v.nullish(v.string()) }),
  v.transform(({ toolName, ruleContent }) => ruleContent ? `${toolName}(${ruleContent})` : toolName),
);
const UPDATE = v.variant("type", [
  v.object({
    ...DESTINATION,
    type: v.picklist(["addRules", "replaceRules", "removeRules"]),
    behavior: v.picklist(["allow", "ask", "deny"]),
    rules: v.array(RULE),
  }),
  v.object({
    ...DESTINATION,
    type: v.picklist(["addDirectories", "removeDirectories"]),
    directories: v.array(v.string()),
  }),
  v.object({ ...DESTINATION, type: v.literal("setMode"), mode: MODE }),
]);
const PERMISSION_RESULT = v.variant("behavior", [
  v.object({
    behavior: v.literal("allow"),
    updatedInput: v.nullish(fields(v.looseObject({}))),
    updatedPermissions: v.nullish(v.array(UPDATE), []),
  }),
  v.object({ behavior: v.literal("deny"), message: v.nullish(v.string()), interrupt: v.nullish(v.boolean()) }),
]);

/** Throws `BadInput` at the first mismatch. `what` names the value. */
export function read<T>(schema: v.GenericSchema<unknown, T>, value: unknown, what: string): T {
  const result = matchShape(schema, value);
  if ("value" in result) return result.value;
  throw new BadInput(`${what}${result.at.length ? `: ${result.at.join(".")}` : ""} ${result.message}`);
}

export function parseControl(given: unknown): ControlRequest {
  const subtype = isFields(given) ? given.subtype : undefined;
  if (typeof subtype !== "string" || !Object.hasOwn(CONTROLS, subtype)) {
    const known = Object.keys(CONTROLS).join(", ");
    throw new BadInput(`the control request ${quote(subtype)} is not supported; deputy has ${known}`);
  }
  return read(CONTROL, given, subtype);
}

/** An `SDKUserMessage` as the session takes it. */
export function parseUserPrompt(given: unknown, setup: StartedRun): UserPrompt {
  const { uuid, origin }: Fields = isFields(given) ? given : {};
  const echoed = { ...typeof uuid === "string" && { uuid }, ...isFields(origin) && { origin } };
  try {
    return { ...readPrompt(given, setup), ...echoed };
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    return { prompt: "", problem: error.message, ...echoed };
  }
}

function readPrompt(given: unknown, { start, loaded, context }: StartedRun): UserPrompt {
  const { message, shouldQuery, client_composed: isVerbatim } = read(USER_MESSAGE, given, "the user message");
  const blocks = (message.content as Block[]).filter((block) => !isText(block) || block.text.trim());
  const texts = blocks.filter(isText);
  const prompt = texts.map(({ text }) => text).join("\n");
  if (!blocks.length) return { prompt };
  if (prompt.length > MAX_PROMPT_CHARS) throw new BadInput("the prompt is larger than the limit of 16 MiB");
  const typed = isVerbatim ? undefined : [texts.at(-1), texts[0]].find((one) => one?.text.trimStart().startsWith("/"));
  if (typed && !start.sources.disableSlashCommands && isClear(typed.text, loaded.config.skills)) {
    return { prompt, clears: true };
  }
  const command = typed && parseCommandCall(typed.text, loaded, start.sources, context);
  const isPlain = blocks.length === 1 && texts.length === 1;
  return {
    prompt,
    ...command && { command },
    ...!isPlain && { blocks: blocks.filter((block) => !command || block !== typed) },
    ...shouldQuery === false && { isDeferred: true },
  };
}

/** A `PermissionResult` as the session takes it. Throws at a malformed one, which denies the call. */
export function parseApproval(given: unknown, warn: (text: string) => void): Effects["approval"]["outcome"] {
  const answer = read(PERMISSION_RESULT, given, "the answer of canUseTool");
  if (answer.behavior === "deny") {
    return { allowed: false, message: answer.message ?? undefined, ...answer.interrupt && { interrupt: true } };
  }
  const updates = answer.updatedPermissions.map(({ destination, ...update }): PermissionUpdate => {
    if ("rules" in update) readRules(update.rules, UPDATE_ORIGIN, update.behavior);
    if (destination.endsWith("Settings")) {
      warn(`${UPDATE_ORIGIN} hold for this run, and are not saved to ${destination}`);
    }
    return update;
  });
  return { allowed: true, updatedInput: answer.updatedInput ?? undefined, ...updates.length > 0 && { updates } };
}
