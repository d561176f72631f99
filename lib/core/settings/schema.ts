/** The keys of a settings file that deputy reads, and the values that each takes. The reference shows their comments. */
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
  /** Children get `CLAUDE.md`. */
  childInstructions: BOOLEAN,
  /** `true` always loads MCP tools on demand, and `false` never. */
  deferMcpTools: BOOLEAN,
  /** Children run in the background. */
  backgroundByDefault: BOOLEAN,
  /** A broken hook is only a warning. */
  hooksFailOpen: BOOLEAN,
  maxLiveAgents: maybe(wholeNumber(0)),
  maxSpawns: maybe(wholeNumber(0)),
  /** More endpoints, by name. */
  providers: maybe(fields(v.record(v.string(), fields(PROVIDER)))),
  /** Dollars per million tokens, by model id. */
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
  /** The main agent's model. */
  model: maybe(FILLED_TEXT),
  /** The main agent's effort. */
  effortLevel: maybe(v.picklist(EFFORTS)),
  lockedEffortLevel: maybe(v.picklist(EFFORTS)),
  /** A cap on every agent's effort. */
  maxEffortLevel: maybe(v.picklist(EFFORTS)),
  modelSettings: maybe(
    fields(v.record(v.string(), fields(v.looseObject({ maxEffortLevel: maybe(v.picklist(EFFORTS)) })))),
  ),
  /** How long an unused session is kept. */
  cleanupPeriodDays: maybe(wholeNumber(0)),
  /** `Explanatory`, `Learning`, or the name of a file in `.claude/output-styles/`. */
  outputStyle: maybe(v.string()),
  claudeMd: maybe(v.string()),
  managedMcpServers: v.optional(v.unknown()),
  fallbackModel: maybe(v.lazy((value) => Array.isArray(value) ? v.array(FILLED_TEXT) : FILLED_TEXT)),
  /** Variables for tools, hooks, servers and providers. */
  env: maybe(STRING_TABLE),
  /** A command that prints a key. */
  apiKeyHelper: maybe(v.string()),
  hooks: v.optional(v.unknown()),
  /** Only managed hooks run. A project cannot set this. */
  disableAllHooks: BOOLEAN,
  disableWorkflows: BOOLEAN,
  enableWorkflows: BOOLEAN,
  allowManagedHooksOnly: BOOLEAN,
  allowedHttpHookUrls: NAMES,
  httpHookAllowedEnvVars: NAMES,
  disabledMcpjsonServers: NAMES,
  /** Globs of instruction files to skip. */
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
    /** Rules for the calls that may run. */
    allow: NAMES,
    /** Rules for the calls that need approval. */
    ask: NAMES,
    /** Rules for the calls that never run. */
    deny: NAMES,
    additionalDirectories: NAMES,
    blockReadsOutsideWorkingDirectories: BOOLEAN,
    blockWritesOutsideWorkingDirectories: BOOLEAN,
    denyInsteadOfPrompting: BOOLEAN,
    /** The permission mode. */
    defaultMode: maybe(MODE),
    /** `"disable"` refuses that mode. */
    disableBypassPermissionsMode: maybe(v.literal("disable")),
  }))),
  /** Each is a model id, or `{model, provider, reasoningEffort}`. */
  "model-aliases": maybe(fields(v.record(v.string(), v.lazy((value) => isFields(value) ? ROUTE : FILLED_TEXT)))),
  "actor-contract": maybe(fields(v.strictObject({
    /** An agent file keeps its `<!-- actor-contract:start -->` blocks only if it names one of these models. */
    models: NAMES,
  }))),
  "cc-handoff": maybe(fields(v.strictObject({
    /** Offer the handoff tools. */
    enabled: BOOLEAN,
    /** The size above which the model is told to use them. */
    "threshold-chars": maybe(wholeNumber(0)),
  }))),
  // Any other key must be the table of a kind of job, which checks it.
  deputy: maybe(fields(v.looseObject(DEPUTY_SETTINGS))),
}));

export type Settings = v.InferOutput<typeof SETTINGS>;
