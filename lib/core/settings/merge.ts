// This folder reads settings. layer.ts checks one file, mcp.ts reads MCP server entries, and this file merges the
// layers and fills in the defaults.

import { BadInput } from "../bad_input.ts";
import type { Config, Limits, ProviderSettings } from "../runs/config.ts";
import { type KeyPath, quote } from "../data.ts";
import { factsOf, PRICES, type PriceTable, UNKNOWN_MODEL } from "../models/prices.ts";
import { type Alias, DEFAULT_MODELS, DEFAULT_PROVIDER, type Effort, EFFORTS } from "../models/route.ts";
import { OUTSIDE_BLOCKS } from "../permissions/outside_blocks.ts";
import { cloudsSwitchedOn, idOn, modelOn, type ProviderKind } from "./clouds.ts";
import { effortCapsOf, managedSetting, modelListsOf } from "./managed.ts";
import { hookSwitchOf, type HttpHookLists, httpHookListsOf } from "./hook_settings.ts";
import type { Layer, Settings } from "./layer.ts";
import { modelNames } from "../models/fallback.ts";
import type { ReviewSettings } from "../review/policy.ts";
import { reviewSettingsOf } from "./review.ts";
import { isOff } from "./variables.ts";

export type Env = Readonly<Record<string, string>>;

const DEFAULT_LIMITS = { depth: 3, concurrent: 20, live: 25, spawns: 500, retries: 6 };
const DEFAULT_HANDOFF_THRESHOLD_CHARS = 8192;
/** Cache prices as multiples of the input price, for a model whose settings give none. */
const CACHE_READ_FACTOR = 0.1;
const CACHE_WRITE_FACTOR = 1.25;

/** The setting `apiKeyHelper`, and the project whose settings gave it. */
export interface KeyHelper {
  command: string;
  projectDir?: string;
}

export interface Merged {
  config: Pick<Config, "policy" | "models" | "limits" | "features" | "mainModel" | "mainAgent" | "origins">;
  providers: Record<string, ProviderSettings>;
  apiKeyHelper?: KeyHelper;
  /** The `env` of the settings. */
  env: Record<string, string>;
  /** What HTTP hooks may reach and send. */
  httpHooks: Record<"managed" | "others", HttpHookLists>;
  review: ReviewSettings;
  enabledPlugins: string[];
  disabledServers: string[];
  instructionExcludes: string[];
  /** The managed setting `claudeMd`. */
  managedInstructions?: string;
}

/** Joins settings from the weakest layer to the strongest. Lists and hooks add up; otherwise the last one wins. */
export function mergeLayers(layers: readonly Layer[], processEnv: Env): Merged {
  const origins: Record<string, string> = {};
  const lastSet = <T>(name: string, pick: (settings: Settings) => T | null | undefined): T | undefined => {
    const layer = layers.findLast(({ settings }) => pick(settings) != null);
    if (layer) origins[name] = layer.origin(name.split("."));
    return (layer && pick(layer.settings)) ?? undefined;
  };
  const mergedTable = <T>(pick: (settings: Settings) => Record<string, T> | null | undefined): Record<string, T> =>
    Object.assign({}, ...layers.map(({ settings }) => pick(settings)));
  const deputySetting = <K extends keyof NonNullable<Settings["deputy"]>>(key: K): NonNullable<Settings["deputy"]>[K] =>
    lastSet(`deputy.${key}`, (s) => s.deputy?.[key]);

  const settingsEnv = mergedTable((s) => s.env);
  const env = { ...processEnv, ...settingsEnv };
  const envInteger = (name: string, least: number): number | undefined => {
    const text = env[name]?.trim();
    if (!text) return undefined;
    if (!/^\d{1,9}$/.test(text) || Number(text) < least) {
      throw new BadInput(`${name} must be a whole number of at least ${least}, not ${quote(text)}`);
    }
    origins[name] = name;
    return Number(text);
  };
  const limits: Limits = {
    depth: envInteger("CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH", 0) ?? DEFAULT_LIMITS.depth,
    concurrent: envInteger("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", 1) ?? DEFAULT_LIMITS.concurrent,
    live: deputySetting("maxLiveAgents") ?? DEFAULT_LIMITS.live,
    spawns: deputySetting("maxSpawns") ?? DEFAULT_LIMITS.spawns,
    retries: envInteger("CLAUDE_CODE_MAX_RETRIES", 0) ?? DEFAULT_LIMITS.retries,
  };
  const providers = mergedTable((s) => s.deputy?.providers);
  if (env.ANTHROPIC_MODEL) origins.model = "ANTHROPIC_MODEL";
  const mainAgent = lastSet("agent", (s) => s.agent);
  const lists = modelListsOf(layers);
  const effortCaps = effortCapsOf(layers);
  const lockedEffort = managedSetting(layers, "lockedEffortLevel");
  if (lockedEffort) origins.lockedEffortLevel = "lockedEffortLevel";
  const neverAsks = lastSet("permissions.denyInsteadOfPrompting", (s) => s.permissions?.denyInsteadOfPrompting);
  const onlyManagedHooks = hookSwitchOf(layers);
  const config: Merged["config"] = {
    ...mainAgent && { mainAgent },
    mainModel: env.ANTHROPIC_MODEL || (lastSet("model", (s) => s.model) ?? (env.ANTHROPIC_DEFAULT_MODEL || undefined)),
    limits,
    origins,
    policy: {
      allow: layers.flatMap(({ rules }) => rules.allow),
      ask: layers.flatMap(({ rules }) => rules.ask),
      deny: layers.flatMap(({ rules }) => rules.deny),
      hooks: layers.flatMap(({ hooks, managed }) => managed ? hooks.map((hook) => ({ ...hook, managed })) : hooks),
      extraDirs: layers.flatMap(({ settings }) => settings.permissions?.additionalDirectories ?? []),
      ...outsideBlocksOf(layers),
      defaultMode: lastSet("permissions.defaultMode", (s) => s.permissions?.defaultMode),
      bypassDisabled: !!lastSet(
        "permissions.disableBypassPermissionsMode",
        (s) => s.permissions?.disableBypassPermissionsMode,
      ),
      ...onlyManagedHooks && { onlyManagedHooks },
      ...neverAsks && { neverAsks },
      hooksFailOpen: deputySetting("hooksFailOpen") ?? false,
    },
    models: {
      ...lists && { lists },
      ...effortCaps.length > 0 && { effortCaps },
      aliases: aliasesOf(layers, providers),
      defaults: defaultModelsOf(
        env,
        providers[DEFAULT_PROVIDER] ? providers[DEFAULT_PROVIDER].kind : cloudsSwitchedOn(env)[0],
      ),
      prices: pricesOf(mergedTable((s) => s.deputy?.prices)),
      maxOutputTokens: envInteger("CLAUDE_CODE_MAX_OUTPUT_TOKENS", 1),
      preferences: {
        forcedEffort: lockedEffort ?? forcedEffortOf(env),
        mainEffort: lastSet("effortLevel", (s) => s.effortLevel),
        childModel: env.CLAUDE_CODE_SUBAGENT_MODEL?.trim() || undefined,
        fallbackModels: lastSet("fallbackModel", (s) => s.fallbackModel ? modelNames(s.fallbackModel) : undefined),
      },
    },
    features: {
      childInstructions: deputySetting("childInstructions") ?? true,
      deferMcpTools: deputySetting("deferMcpTools") ?? undefined,
      backgroundByDefault: deputySetting("backgroundByDefault") ?? false,
      backgroundPins: isOff(env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS),
      actorContractModels: lastSet("actor-contract.models", (s) => s["actor-contract"]?.models) ?? ["glm-*"],
      handoffs: lastSet("cc-handoff.enabled", (s) => s["cc-handoff"]?.enabled) ?? true,
      handoffThreshold: lastSet("cc-handoff.threshold-chars", (s) => s["cc-handoff"]?.["threshold-chars"]) ??
        DEFAULT_HANDOFF_THRESHOLD_CHARS,
    },
  };
  return {
    config,
    providers,
    apiKeyHelper: keyHelperOf(layers),
    env: settingsEnv,
    review: reviewSettingsOf(layers),
    httpHooks: { managed: httpHookListsOf(layers, true), others: httpHookListsOf(layers, false) },
    enabledPlugins: Object.entries(mergedTable((s) => s.enabledPlugins)).filter(([, on]) => on).map(([id]) => id),
    instructionExcludes: layers.flatMap(({ settings }) => settings.claudeMdExcludes ?? []),
    managedInstructions: managedSetting(layers, "claudeMd") ?? undefined,
    disabledServers: layers.flatMap(({ settings }) => settings.disabledMcpjsonServers ?? []),
  };
}

/** `true` in any layer wins, so that no file can undo another's block. */
function outsideBlocksOf(layers: readonly Layer[]): Pick<Config["policy"], "outsideBlocks"> {
  const blocks = OUTSIDE_BLOCKS.flatMap((key) =>
    layers.filter(({ settings }) => settings.permissions?.[key]).map((
      { origin },
    ) => [key, origin(["permissions", key])])
  );
  return blocks.length ? { outsideBlocks: Object.fromEntries(blocks) } : {};
}

function keyHelperOf(layers: readonly Layer[]): KeyHelper | undefined {
  const layer = layers.findLast(({ settings }) => settings.apiKeyHelper != null);
  const command = layer?.settings.apiKeyHelper?.trim();
  return command ? { command, projectDir: layer?.projectDir } : undefined;
}

function aliasesOf(layers: readonly Layer[], providers: Merged["providers"]): Record<string, Alias> {
  return Object.fromEntries(
    layers.flatMap((layer) =>
      Object.entries(layer.settings["model-aliases"] ?? {}).map(([name, target]): [string, Alias] => {
        const at: KeyPath = ["model-aliases", name];
        const origin = layer.origin(at);
        if (typeof target === "string") return [name.toLowerCase(), { model: target, origin }];
        const provider = target.provider ?? undefined;
        if (provider && provider !== DEFAULT_PROVIDER && !Object.hasOwn(providers, provider)) {
          throw new BadInput(
            `${origin}: ${at.join(".")} names the provider ${quote(provider)}, which deputy.providers lacks`,
          );
        }
        return [name.toLowerCase(), {
          model: provider && provider !== DEFAULT_PROVIDER
            ? modelOn(providers[provider]!.kind, target.model)
            : target.model,
          provider,
          effort: target.reasoningEffort ?? undefined,
          origin,
        }];
      })
    ),
  );
}

function defaultModelsOf(env: Env, kind: ProviderKind | undefined): Record<string, Alias> {
  return Object.fromEntries(
    Object.entries(DEFAULT_MODELS).map(([name, model]) => {
      const variable = `ANTHROPIC_DEFAULT_${name.toUpperCase()}_MODEL`;
      return [
        name,
        env[variable] ? { model: env[variable], origin: variable } : { model: idOn(kind, model), origin: "built in" },
      ];
    }),
  );
}

function forcedEffortOf(env: Env): Effort | undefined {
  const text = env.CLAUDE_CODE_EFFORT_LEVEL?.trim().toLowerCase();
  if (!text || text === "auto" || text === "unset") return undefined;
  const level = EFFORTS.find((name) => name === text);
  if (!level) throw new BadInput(`CLAUDE_CODE_EFFORT_LEVEL must be ${EFFORTS.join(", ")} or auto, not ${quote(text)}`);
  return level;
}

function pricesOf(own: NonNullable<NonNullable<Settings["deputy"]>["prices"]>): PriceTable {
  const rows = Object.entries(own).map(([id, row]) => {
    const known = factsOf(PRICES, id) ?? UNKNOWN_MODEL;
    return [id.toLowerCase(), {
      input: row.input,
      output: row.output,
      cacheRead: row.cacheRead ?? row.input * CACHE_READ_FACTOR,
      cacheWrite: row.cacheWrite ?? row.input * CACHE_WRITE_FACTOR,
      contextWindow: row.contextWindow ?? known.contextWindow,
      maxTokens: row.maxTokens ?? known.maxTokens,
      outputLimit: row.maxTokens ?? known.outputLimit,
      takesEffort: row.effort ?? known.takesEffort,
      lacksEfforts: known.lacksEfforts,
      adaptiveThinking: known.adaptiveThinking,
    }];
  });
  return { ...PRICES, ...Object.fromEntries(rows) };
}
