/** The keys of a settings file that deputy reads, and the values that each takes. */
import * as v from "npm:valibot@1.6.0";
import { isFields, quote } from "../data.ts";
import { fields, FILLED_TEXT, wholeNumber } from "../documents/shape.ts";
import { EFFORTS } from "../models/route.ts";
import { type Mode, MODES, parseMode } from "../permissions/mode.ts";
import { STRING_TABLE } from "../definitions/mcp_servers.ts";
import { PROVIDER } from "./provider_entry.ts";
import { SANDBOX } from "./sandbox.ts";
import { SERVER_PATTERN } from "./server_lists.ts";

const maybe = v.nullish;
const BOOLEAN = maybe(v.boolean());
const NAMES = maybe(v.array(v.string()));
const PRICE = v.pipe(v.number(), v.finite("must be finite"), v.minValue(0));
export const MODE = v.pipe(
  v.string(),
  v.rawTransform(({ dataset: { value }, addIssue, NEVER }): Mode => {
    const mode = parseMode(value);
    if (!mode) addIssue({ message: `must be ${MODES.join(" or ")}, not ${quote(value)}` });
    return mode ?? NEVER;
  }),
);
const ROUTE = v.strictObject({
  model: FILLED_TEXT,
  provider: maybe(FILLED_TEXT),
  reasoningEffort: maybe(v.picklist(EFFORTS)),
});

/** The engine's own keys under `deputy`. */
export const DEPUTY_SETTINGS = {
  childInstructions: BOOLEAN,
  deferMcpTools: BOOLEAN,
  backgroundByDefault: BOOLEAN,
  hooksFailOpen: BOOLEAN,
  maxLiveAgents: maybe(wholeNumber(0)),
  maxSpawns: maybe(wholeNumber(0)),
  providers: maybe(fields(v.record(v.string(), fields(PROVIDER)))),
  prices: maybe(fields(v.record(
    v.string(),
    fields(v.strictObject({
      input: PRICE,
      output: PRICE,
      cacheRead: maybe(PRICE),
      cacheWrite: maybe(PRICE),
      contextWindow: maybe(wholeNumber(1)),
      maxTokens: maybe(wholeNumber(1)),
      effort: BOOLEAN,
    })),
  ))),
};

/** Other products share these files, so unknown keys are fine at the top. Inside the tables that restrict, they are not. */
export const SETTINGS = fields(v.object({
  model: maybe(FILLED_TEXT),
  effortLevel: maybe(v.picklist(EFFORTS)),
  lockedEffortLevel: maybe(v.picklist(EFFORTS)),
  maxEffortLevel: maybe(v.picklist(EFFORTS)),
  modelSettings: maybe(
    fields(v.record(v.string(), fields(v.looseObject({ maxEffortLevel: maybe(v.picklist(EFFORTS)) })))),
  ),
  cleanupPeriodDays: maybe(wholeNumber(0)),
  outputStyle: maybe(v.string()),
  claudeMd: maybe(v.string()),
  managedMcpServers: v.optional(v.unknown()),
  fallbackModel: maybe(v.lazy((value) => Array.isArray(value) ? v.array(FILLED_TEXT) : FILLED_TEXT)),
  env: maybe(STRING_TABLE),
  apiKeyHelper: maybe(v.string()),
  hooks: v.optional(v.unknown()),
  disableAllHooks: BOOLEAN,
  disableWorkflows: BOOLEAN,
  enableWorkflows: BOOLEAN,
  allowManagedHooksOnly: BOOLEAN,
  allowedHttpHookUrls: NAMES,
  httpHookAllowedEnvVars: NAMES,
  disabledMcpjsonServers: NAMES,
  claudeMdExcludes: NAMES,
  agent: maybe(FILLED_TEXT),
  availableModels: maybe(v.array(FILLED_TEXT)),
  availableModelsMatch: maybe(v.picklist(["prefix", "exact"])),
  deniedModels: maybe(v.array(FILLED_TEXT)),
  allowedMcpServers: maybe(v.array(SERVER_PATTERN)),
  deniedMcpServers: maybe(v.array(SERVER_PATTERN)),
  allowManagedMcpServersOnly: BOOLEAN,
  allowManagedPermissionRulesOnly: BOOLEAN,
  sandbox: maybe(SANDBOX),
  enabledPlugins: maybe(fields(v.record(v.string(), v.unknown()))),
  permissions: maybe(fields(v.looseObject({
    allow: NAMES,
    ask: NAMES,
    deny: NAMES,
    additionalDirectories: NAMES,
    blockReadsOutsideWorkingDirectories: BOOLEAN,
    blockWritesOutsideWorkingDirectories: BOOLEAN,
    denyInsteadOfPrompting: BOOLEAN,
    defaultMode: maybe(MODE),
    disableBypassPermissionsMode: maybe(v.literal("disable")),
  }))),
  "model-aliases": maybe(fields(v.record(v.string(), v.lazy((value) => isFields(value) ? ROUTE : FILLED_TEXT)))),
  "actor-contract": maybe(fields(v.strictObject({ models: NAMES }))),
  "cc-handoff": maybe(fields(v.strictObject({ enabled: BOOLEAN, "threshold-chars": maybe(wholeNumber(0)) }))),
  // Any other key must be the table of a kind of job, which checks it.
  deputy: maybe(fields(v.looseObject(DEPUTY_SETTINGS))),
}));

export type Settings = v.InferOutput<typeof SETTINGS>;
