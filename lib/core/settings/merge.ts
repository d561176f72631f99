import { BadInput } from "../bad_input.ts";
import type { Config, Limits, Provider } from "../config.ts";
import { type Fields, type KeyPath, quote } from "../data.ts";
import { factsOf, PRICES, type PriceTable, UNKNOWN_MODEL } from "../models/prices.ts";
import { type Alias, DEFAULT_MODELS, DEFAULT_PROVIDER } from "../models/route.ts";
import type { Layer, Settings } from "./layer.ts";

export type Env = Readonly<Record<string, string>>;

export interface Merged {
  config: Pick<Config, "policy" | "models" | "limits" | "features" | "mainModel" | "origins">;
  providers: Record<string, Provider>;
  /** The `env` of the settings. */
  env: Record<string, string>;
  enabledPlugins: string[];
  disabledServers: string[];
}

/** Joins settings from the weakest layer to the strongest. Lists and hooks add up; otherwise the last word stands. */
export function mergeLayers(layers: readonly Layer[], processEnv: Env): Merged {
  const origins: Record<string, string> = {};
  const last = <T>(name: string, pick: (settings: Settings) => T | null | undefined): T | undefined => {
    const layer = layers.findLast(({ settings }) => pick(settings) != null);
    if (layer) origins[name] = layer.origin(name.split("."));
    return (layer && pick(layer.settings)) ?? undefined;
  };
  const joined = <T>(pick: (settings: Settings) => Record<string, T> | null | undefined): Record<string, T> =>
    Object.assign({}, ...layers.map(({ settings }) => pick(settings)));
  const own = <K extends keyof NonNullable<Settings["deputy"]>>(key: K): NonNullable<Settings["deputy"]>[K] =>
    last(`deputy.${key}`, (s) => s.deputy?.[key]);

  const settingsEnv = joined((s) => s.env);
  const env = { ...processEnv, ...settingsEnv };
  const count = (name: string, least: number): number | undefined => {
    const text = env[name]?.trim();
    if (!text) return undefined;
    if (!/^\d{1,9}$/.test(text) || Number(text) < least) {
      throw new BadInput(`${name} must be a whole number of at least ${least}, not ${quote(text)}`);
    }
    origins[name] = name;
    return Number(text);
  };
  const limits: Limits = {
    depth: count("CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH", 0) ?? 3,
    concurrent: count("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", 1) ?? 20,
    live: own("maxLiveAgents") ?? 25,
    spawns: own("maxSpawns") ?? 500,
    retries: count("CLAUDE_CODE_MAX_RETRIES", 0) ?? 6,
  };
  const providers = joined((s) => s.deputy?.providers);
  if (env.ANTHROPIC_MODEL) origins.model = "ANTHROPIC_MODEL";
  const config: Merged["config"] = {
    mainModel: env.ANTHROPIC_MODEL || last("model", (s) => s.model),
    limits,
    origins,
    policy: {
      allow: layers.flatMap(({ rules }) => rules.allow),
      ask: layers.flatMap(({ rules }) => rules.ask),
      deny: layers.flatMap(({ rules }) => rules.deny),
      hooks: layers.flatMap(({ hooks }) => hooks),
      extraDirs: layers.flatMap(({ settings }) => settings.permissions?.additionalDirectories ?? []),
      defaultMode: last("permissions.defaultMode", (s) => s.permissions?.defaultMode),
      bypassDisabled: !!last(
        "permissions.disableBypassPermissionsMode",
        (s) => s.permissions?.disableBypassPermissionsMode,
      ),
      hooksFailOpen: own("hooksFailOpen") ?? false,
    },
    models: {
      aliases: aliasesOf(layers, providers),
      defaults: defaultsOf(env),
      prices: pricesOf(joined((s) => s.deputy?.prices)),
      maxOutputTokens: count("CLAUDE_CODE_MAX_OUTPUT_TOKENS", 1),
    },
    features: {
      childInstructions: own("childInstructions") ?? true,
      deferMcpTools: own("deferMcpTools") ?? undefined,
      backgroundByDefault: own("backgroundByDefault") ?? false,
      backgroundPins: /^(|0|false|no|off)$/i.test(env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS ?? ""),
      actorContractModels: last("actor-contract.models", (s) => s["actor-contract"]?.models) ?? ["glm-*"],
      handoffs: last("cc-handoff.enabled", (s) => s["cc-handoff"]?.enabled) ?? true,
      handoffThreshold: last("cc-handoff.threshold-chars", (s) => s["cc-handoff"]?.["threshold-chars"]) ?? 8192,
    },
  };
  return {
    config,
    providers,
    env: settingsEnv,
    enabledPlugins: Object.entries(joined((s) => s.enabledPlugins)).filter(([, on]) => on).map(([id]) => id),
    disabledServers: layers.flatMap(({ settings }) => settings.disabledMcpjsonServers ?? []),
  };
}

function aliasesOf(layers: readonly Layer[], providers: Fields): Record<string, Alias> {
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
          model: target.model,
          provider,
          effort: target.reasoningEffort ?? undefined,
          origin,
        }];
      })
    ),
  );
}

function defaultsOf(env: Env): Record<string, Alias> {
  return Object.fromEntries(
    Object.entries(DEFAULT_MODELS).map(([name, model]) => {
      const variable = `ANTHROPIC_DEFAULT_${name.toUpperCase()}_MODEL`;
      return [name, env[variable] ? { model: env[variable], origin: variable } : { model, origin: "built in" }];
    }),
  );
}

function pricesOf(own: NonNullable<NonNullable<Settings["deputy"]>["prices"]>): PriceTable {
  const rows = Object.entries(own).map(([id, row]) => {
    const known = factsOf(PRICES, id) ?? UNKNOWN_MODEL;
    return [id.toLowerCase(), {
      input: row.input,
      output: row.output,
      cacheRead: row.cacheRead ?? row.input * 0.1,
      cacheWrite: row.cacheWrite ?? row.input * 1.25,
      contextWindow: row.contextWindow ?? known.contextWindow,
      maxTokens: row.maxTokens ?? known.maxTokens,
      takesEffort: row.effort ?? known.takesEffort,
      adaptiveThinking: known.adaptiveThinking,
    }];
  });
  return { ...PRICES, ...Object.fromEntries(rows) };
}
