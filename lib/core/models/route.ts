/** Models: routes, prices, usage, the budget, messages and scripted turns. */
import { lookUp } from "../data.ts";
import { factsOf, type PriceTable, UNKNOWN_MODEL } from "./prices.ts";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = typeof EFFORTS[number];

export const DEFAULT_PROVIDER = "anthropic";

export const DEFAULT_MODELS: Record<string, string> = {
  haiku: "claude-haiku-5-5",
  sonnet: "claude-sonnet-5-6",
  opus: "claude-opus-5-6",
  best: "claude-opus-5-6",
  fable: "claude-fable-5-2",
};

/** An entry of `model-aliases`, or a default. */
export interface Alias {
  model: string;
  provider?: string;
  effort?: Effort;
  /** The file and line, or the variable, that set it. */
  origin: string;
}

export interface Models {
  /** From settings. Keys are lower-case. */
  aliases: Record<string, Alias>;
  /** From the environment, else built in. */
  defaults: Record<string, Alias>;
  prices: PriceTable;
  maxOutputTokens?: number;
}

/** Where an agent's requests go. */
export interface Route {
  provider: string;
  model: string;
  effort?: Effort;
  maxTokens: number;
}

export function inherits(name: string | undefined): name is undefined {
  return !name || name.toLowerCase() === "inherit";
}

/** The aliases that a name passes through: the setting, the setting once more, then the defaults. */
export function aliasChain(name: string, models: Models): Alias[] {
  const chain: Alias[] = [];
  for (const table of [models.aliases, models.aliases, models.defaults]) {
    const last = chain.at(-1);
    const alias = lookUp(table, (last?.model ?? name).toLowerCase().replace(/\[1m\]$/, ""));
    // Another provider's model names are its own.
    const isOurs = !last?.provider || (last.provider === DEFAULT_PROVIDER && table === models.defaults);
    if (alias && isOurs) chain.push(alias);
  }
  return chain;
}

/** The route of a model name or alias. `effort` beats the alias's own. */
export function resolveRoute(name: string, effort: Effort | undefined, models: Models): Route {
  const chain = aliasChain(name, models);
  const model = (chain.at(-1)?.model ?? name).replace(/\[1m\]$/, "");
  return {
    provider: chain.find((alias) => alias.provider)?.provider ?? DEFAULT_PROVIDER,
    model,
    effort: effort ?? chain.find((alias) => alias.effort)?.effort,
    maxTokens: models.maxOutputTokens ?? (factsOf(models.prices, model) ?? UNKNOWN_MODEL).maxTokens,
  };
}

/** A child's route. The parent's effort reaches it only when both run the same model. */
export function childRoute(name: string | undefined, effort: Effort | undefined, parent: Route, models: Models): Route {
  if (inherits(name)) return { ...parent, effort: effort ?? parent.effort };
  const route = resolveRoute(name, effort, models);
  if (route.model.toLowerCase() === "inherit") return { ...parent, effort: route.effort ?? parent.effort };
  return { ...route, effort: route.effort ?? (route.model === parent.model ? parent.effort : undefined) };
}
