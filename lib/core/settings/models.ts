/** What the settings and variables say of models: aliases, defaults, effort and prices. */
import { BadInput } from "../bad_input.ts";
import { type Env, lookUp, quote } from "../data.ts";
import { findModelFacts, PRICES, type PriceTable, UNKNOWN_MODEL } from "../models/prices.ts";
import type { ProviderKind, ProviderSettings } from "../models/provider_settings.ts";
import {
  type Alias,
  DEFAULT_MODELS,
  DEFAULT_PROVIDER,
  type Effort,
  EFFORT_FORMS,
  parseEffort,
} from "../models/route.ts";
import { idOn, modelOn } from "./clouds.ts";
import type { Layer } from "./layer.ts";
import type { Settings } from "./schema.ts";

/** Cache prices as multiples of the input price, for a model whose settings give none. */
const CACHE_READ_FACTOR = 0.1;
const CACHE_WRITE_FACTOR = 1.25;

/** The `model-aliases` of all layers, by their names in lower case. The strongest layer wins. */
export function mergeModelAliases(
  layers: readonly Layer[],
  providers: Record<string, ProviderSettings>,
): Record<string, Alias> {
  const aliases = new Map<string, Alias>();
  for (const layer of layers) {
    for (const [name, target] of Object.entries(layer.settings["model-aliases"] ?? {})) {
      const origin = layer.origin(["model-aliases", name]);
      if (typeof target === "string") {
        aliases.set(name.toLowerCase(), { model: target, origin });
        continue;
      }
      const provider = target.provider ?? undefined;
      const isOther = provider !== undefined && provider !== DEFAULT_PROVIDER;
      const entry = isOther ? lookUp(providers, provider) : undefined;
      if (isOther && !entry) {
        throw new BadInput(
          `${origin}: model-aliases.${name} names the provider ${quote(provider)}, which deputy.providers lacks`,
        );
      }
      const model = entry ? modelOn(entry.kind, target.model) : target.model;
      aliases.set(name.toLowerCase(), { model, provider, effort: target.reasoningEffort ?? undefined, origin });
    }
  }
  return Object.fromEntries(aliases);
}

/** @variable `ANTHROPIC_DEFAULT_HAIKU_MODEL`, and likewise for each alias: the model that the alias means. */
export function readDefaultModels(env: Env, kind: ProviderKind | undefined): Record<string, Alias> {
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

/** @variable `CLAUDE_CODE_EFFORT_LEVEL`: the effort of every agent. */
export function readForcedEffort(env: Env): Effort | undefined {
  const text = env.CLAUDE_CODE_EFFORT_LEVEL?.trim().toLowerCase();
  if (!text || text === "auto" || text === "unset") return undefined;
  const level = parseEffort(text);
  if (!level) throw new BadInput(`CLAUDE_CODE_EFFORT_LEVEL must be auto, ${EFFORT_FORMS}, not ${quote(text)}`);
  return level;
}

export function buildPriceTable(own: NonNullable<NonNullable<Settings["deputy"]>["prices"]>): PriceTable {
  const rows = Object.entries(own).map(([id, row]) => {
    const known = findModelFacts(PRICES, id) ?? UNKNOWN_MODEL;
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
