// This folder reads settings. schema.ts lists their keys, layer.ts checks one file, and this file merges the
// layers and fills in the defaults.

import { BadInput } from "../bad_input.ts";
import type { ProviderSettings } from "../models/provider_settings.ts";
import type { Config, Limits } from "../runs/config.ts";
import { type Env, quote } from "../data.ts";
import { DEFAULT_PROVIDER } from "../models/route.ts";
import { OUTSIDE_BLOCKS } from "../permissions/outside_blocks.ts";
import { cloudsSwitchedOn, listRegionalProviders } from "./clouds.ts";
import { listEffortCaps, managedSetting, mergeModelLists } from "./managed.ts";
import { findHookSwitch, type HttpHookLists, mergeHttpHookLists } from "./hook_settings.ts";
import type { Layer } from "./layer.ts";
import { modelNames } from "../models/fallback.ts";
import { buildPriceTable, mergeModelAliases, readDefaultModels, readForcedEffort } from "./models.ts";
import type { Settings } from "./schema.ts";
import { isOff } from "./variables.ts";

const DEFAULT_LIMITS = {
  /** @limit Agents: Delegation goes {value} levels deep (`CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH`). */
  depth: 3,
  /** @limit Agents: {value} children work at once, and the others wait (`CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS`). */
  concurrent: 20,
  /**
   * @limit Agents: A spawn is refused while {value} are unfinished (`deputy.maxLiveAgents`), a number that rises with
   * the previous limit.
   */
  live: 25,
  /** @limit Agents: A run may spawn {value} (`deputy.maxSpawns`). */
  spawns: 500,
  /** @limit Requests: A request is retried {value} times (`CLAUDE_CODE_MAX_RETRIES`). */
  retries: 6,
};
const DEFAULT_CLEANUP_DAYS = 30;
const DEFAULT_HANDOFF_THRESHOLD_CHARS = 8192;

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
  enabledPlugins: string[];
  disabledServers: string[];
  instructionExcludes: string[];
  /** The managed setting `claudeMd`. */
  managedInstructions?: string;
  outputStyle?: string;
  /** How long a session that is not used is kept. */
  cleanupPeriodDays: number;
}

/**
 * Joins settings from the weakest layer to the strongest. Lists and hooks add up; otherwise the last one wins.
 *
 * @variable `ANTHROPIC_MODEL` overrides the setting `model`, and `ANTHROPIC_DEFAULT_MODEL` yields to it.
 * @variable `CLAUDE_CODE_SUBAGENT_MODEL`: the model of a child that names none.
 * @variable `MAX_THINKING_TOKENS`, `CLAUDE_CODE_MAX_OUTPUT_TOKENS`: the most thinking and output in one response.
 * @variable `CLAUDE_CODE_DISABLE_BACKGROUND_TASKS`: only a tool call can put a child in the background.
 */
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
  const concurrent = envInteger("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", 1) ?? DEFAULT_LIMITS.concurrent;
  const concurrentInJob = envInteger("CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS", 1);
  const scaledLive = Math.ceil(DEFAULT_LIMITS.live * Math.max(1, concurrent / DEFAULT_LIMITS.concurrent));
  const limits: Limits = {
    depth: envInteger("CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH", 0) ?? DEFAULT_LIMITS.depth,
    concurrent,
    ...concurrentInJob && { concurrentInJob },
    live: deputySetting("maxLiveAgents") ?? scaledLive,
    spawns: deputySetting("maxSpawns") ?? DEFAULT_LIMITS.spawns,
    retries: envInteger("CLAUDE_CODE_MAX_RETRIES", 0) ?? DEFAULT_LIMITS.retries,
  };
  const providers = mergedTable((s) => s.deputy?.providers);
  if (env.ANTHROPIC_MODEL) origins.model = "ANTHROPIC_MODEL";
  const mainAgent = lastSet("agent", (s) => s.agent);
  const lists = mergeModelLists(layers);
  const effortCaps = listEffortCaps(layers);
  const lockedEffort = managedSetting(layers, "lockedEffortLevel");
  if (lockedEffort) origins.lockedEffortLevel = "lockedEffortLevel";
  const neverAsks = lastSet("permissions.denyInsteadOfPrompting", (s) => s.permissions?.denyInsteadOfPrompting);
  lastSet("sandbox.enabled", (s) => s.sandbox?.enabled || undefined);
  const regionalProviders = listRegionalProviders(providers, env);
  const onlyManagedHooks = findHookSwitch(layers);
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
      ...mergeOutsideBlocks(layers),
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
      ...regionalProviders.length > 0 && { regionalProviders },
      aliases: mergeModelAliases(layers, providers),
      defaults: readDefaultModels(
        env,
        providers[DEFAULT_PROVIDER] ? providers[DEFAULT_PROVIDER].kind : cloudsSwitchedOn(env)[0],
      ),
      prices: buildPriceTable(mergedTable((s) => s.deputy?.prices)),
      maxOutputTokens: envInteger("CLAUDE_CODE_MAX_OUTPUT_TOKENS", 1),
      preferences: {
        forcedEffort: lockedEffort ?? readForcedEffort(env),
        mainEffort: lastSet("effortLevel", (s) => s.effortLevel),
        thinkingTokens: envInteger("MAX_THINKING_TOKENS", 0),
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
    apiKeyHelper: findKeyHelper(layers),
    env: settingsEnv,
    httpHooks: { managed: mergeHttpHookLists(layers, true), others: mergeHttpHookLists(layers, false) },
    enabledPlugins: Object.entries(mergedTable((s) => s.enabledPlugins)).filter(([, on]) => on).map(([id]) => id),
    instructionExcludes: layers.flatMap(({ settings }) => settings.claudeMdExcludes ?? []),
    managedInstructions: managedSetting(layers, "claudeMd") ?? undefined,
    outputStyle: lastSet("outputStyle", (s) => s.outputStyle),
    cleanupPeriodDays: lastSet("cleanupPeriodDays", (s) => s.cleanupPeriodDays) ?? DEFAULT_CLEANUP_DAYS,
    disabledServers: layers.flatMap(({ settings }) => settings.disabledMcpjsonServers ?? []),
  };
}

/** `true` in any layer wins, so that no file can undo another's block. */
function mergeOutsideBlocks(layers: readonly Layer[]): Pick<Config["policy"], "outsideBlocks"> {
  const blocks = OUTSIDE_BLOCKS.flatMap((key) =>
    layers.filter(({ settings }) => settings.permissions?.[key]).map((
      { origin },
    ) => [key, origin(["permissions", key])])
  );
  return blocks.length ? { outsideBlocks: Object.fromEntries(blocks) } : {};
}

function findKeyHelper(layers: readonly Layer[]): KeyHelper | undefined {
  const layer = layers.findLast(({ settings }) => settings.apiKeyHelper != null);
  const command = layer?.settings.apiKeyHelper?.trim();
  return command ? { command, projectDir: layer?.projectDir } : undefined;
}
