import * as v from "npm:valibot@1.6.0";
import { resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import type { Sources } from "../core/runs/config.ts";
import { type Env, type Fields, isFields } from "../core/data.ts";
import { EFFORTS } from "../core/models/route.ts";
import { DEFAULT_TIMEOUT_SECONDS, type Options } from "../core/runs/options.ts";
import type { JsonSchema } from "../core/schemas/output.ts";
import { type Mode, MODES, parseMode } from "../core/permissions/mode.ts";
import { schemaProblem } from "../core/schemas/schema.ts";
import type { Script } from "../core/models/script.ts";
import { fields, matchShape, problemInArgument, wholeNumber } from "../core/documents/shape.ts";
import { chosenTools } from "../core/tools/names.ts";
import { isInlineJson } from "../host/files.ts";
import type { Embedding } from "../run/embedding.ts";
import { modelNames } from "../core/models/fallback.ts";

type SharedOptions =
  | "model"
  | "effort"
  | "agent"
  | "name"
  | "tools"
  | "systemPrompt"
  | "appendSystemPrompt"
  | "maxTurns"
  | "maxBudgetUsd"
  | "includeHookEvents"
  | "includePartialMessages";
type SharedSources =
  | "settingSources"
  | "allowedTools"
  | "disallowedTools"
  | "addDirs"
  | "pluginDirs"
  | "strictMcpConfig"
  | "configRef";

/** The flags of `deputy run`, and what only a program can bring. */
export interface QueryOptions extends Embedding, Pick<Options, SharedOptions>, Partial<Pick<Sources, SharedSources>> {
  prompt: string;
  /** `auto` runs as `default`, with a warning. */
  permissionMode?: Mode | "auto";
  cwd?: string;
  /** Default: the process's own. */
  env?: Env;
  /** Definitions by name, with the body in `prompt`. */
  agents?: Record<string, Fields>;
  /** Settings, or the path of a file of them. */
  settings?: Fields | string;
  mcpServers?: Record<string, Fields>;
  jsonSchema?: JsonSchema;
  requireAgents?: string[];
  timeoutSeconds?: number;
  record?: string;
  sessionId?: string;
  resume?: string;
  /** Resumes the latest session of `cwd`. */
  continue?: boolean;
  forkSession?: boolean;
  /** Default: true. */
  persistSession?: boolean;
  /** One model, or several with commas between. */
  fallbackModel?: string;
  requireMcp?: string[];
  bare?: boolean;
  /** `true` is `--sandbox`. An object is the setting `sandbox`. */
  sandbox?: boolean | Fields;
  disableSlashCommands?: boolean;
  onWarning?(text: string): void;
  /** Ends the run as SIGINT would. So does leaving the loop early. */
  signal?: AbortSignal;
  script?: Script;
  fetch?: typeof globalThis.fetch;
}

function each<K extends string, S extends v.GenericSchema>(
  names: K[],
  schema: S,
): Record<K, v.OptionalSchema<S, undefined>> {
  return Object.fromEntries(names.map((name) => [name, v.optional(schema)])) as Record<
    K,
    v.OptionalSchema<S, undefined>
  >;
}

/** A JavaScript caller has no types, and a malformed budget or mode must not go unnoticed. */
export const QUERY_OPTIONS = {
  prompt: v.string(),
  effort: v.optional(v.picklist(EFFORTS)),
  permissionMode: v.optional(v.picklist([...MODES, "auto"])),
  settingSources: v.optional(v.array(v.picklist(["user", "project", "local"]))),
  sandbox: v.optional(
    v.custom((value) => typeof value === "boolean" || isFields(value), "must be a boolean or an object"),
  ),
  maxTurns: v.optional(wholeNumber(1)),
  ...each(
    ["strictMcpConfig", "continue", "forkSession", "persistSession", "bare", "disableSlashCommands"],
    v.boolean(),
  ),
  ...each(["includeHookEvents", "includePartialMessages"], v.boolean()),
  ...each(["maxBudgetUsd", "timeoutSeconds"], v.pipe(v.number(), v.finite(), v.gtValue(0))),
  ...each(
    ["cwd", "model", "agent", "configRef", "record", "sessionId", "resume", "name", "fallbackModel"],
    v.pipe(v.string(), v.nonEmpty("must not be empty")),
  ),
  ...each(["systemPrompt", "appendSystemPrompt"], v.string()),
  ...each(
    ["tools", "allowedTools", "disallowedTools", "addDirs", "pluginDirs", "requireAgents", "requireMcp"],
    v.array(v.string()),
  ),
  ...each(["canUseTool", "onWarning", "fetch"], v.function()),
  ...each(
    ["env", "agents", "settings", "mcpServers", "jsonSchema", "hooks", "customTools", "signal", "script"],
    v.unknown(),
  ),
};
const QUERY = fields(v.object(QUERY_OPTIONS));

/** Throws `BadInput` at an option that is malformed. */
export function optionsOf(given: QueryOptions): Options {
  const checked = matchShape(QUERY, given);
  if (!("value" in checked)) throw new BadInput(`${checked.at.join(".") || "the options"} ${checked.message}`);
  const problem = given.jsonSchema === undefined ? undefined : schemaProblem(given.jsonSchema);
  if (problem) throw problemInArgument("jsonSchema", problem);
  const goesOn = given.resume ? "resume" : given.continue && "continue";
  if (given.resume && given.continue) throw new BadInput("resume and continue exclude each other");
  if (goesOn && given.sessionId && !given.forkSession) throw new BadInput(`${goesOn} and sessionId exclude each other`);
  if (given.forkSession && !goesOn) throw new BadInput("forkSession needs resume or continue");
  return {
    format: "stream-json",
    model: given.model,
    effort: given.effort,
    agent: given.agent,
    tools: given.tools && chosenTools(given.tools, "tools"),
    permissionMode: given.permissionMode && parseMode(given.permissionMode),
    systemPrompt: given.systemPrompt,
    appendSystemPrompt: given.appendSystemPrompt,
    maxTurns: given.maxTurns,
    maxBudgetUsd: given.maxBudgetUsd,
    schema: given.jsonSchema,
    timeoutSeconds: given.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    requireAgents: given.requireAgents ?? [],
    requireServers: given.requireMcp,
    fallbackModels: given.fallbackModel ? modelNames(given.fallbackModel) : undefined,
    name: given.name,
    includeHookEvents: given.includeHookEvents,
    includePartialMessages: given.includePartialMessages,
  };
}

export function sourcesOf(given: QueryOptions, cwd: string): Sources {
  const { settings } = given;
  const sandbox = isFields(given.sandbox) && { sandbox: given.sandbox };
  return {
    cwd,
    settingSources: given.settingSources ?? ["user", "project", "local"],
    settings: [settings, sandbox].filter(Boolean).map(jsonOrPath),
    sandbox: given.sandbox === true || undefined,
    agents: given.agents && JSON.stringify(given.agents),
    mcpConfigs: given.mcpServers ? [JSON.stringify({ mcpServers: given.mcpServers })] : [],
    strictMcpConfig: given.strictMcpConfig ?? false,
    pluginDirs: (given.pluginDirs ?? []).map((dir) => resolve(dir)),
    allowedTools: given.allowedTools ?? [],
    disallowedTools: given.disallowedTools ?? [],
    addDirs: (given.addDirs ?? []).map((dir) => resolve(dir)),
    configRef: given.configRef,
    bare: given.bare || undefined,
    disableSlashCommands: given.disableSlashCommands || undefined,
  };
}

function jsonOrPath(value: unknown): string {
  if (typeof value !== "string") return JSON.stringify(value);
  return isInlineJson(value) ? value : resolve(value);
}
