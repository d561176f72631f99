/** This folder has the pure logic about models: routes, prices, usage, the budget, messages and scripted turns. */
import { lookUp } from "../data.ts";
import type { Mode } from "../permissions/mode.ts";
import {
  findModelFacts,
  isRegionalId,
  type ModelFacts,
  type PriceTable,
  UNKNOWN_MODEL,
  withRegionalRates,
} from "./prices.ts";
import { dropContextMark } from "../text/context_mark.ts";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = typeof EFFORTS[number];

/** What `parseEffort` takes, for an error. */
export const EFFORT_FORMS = `${EFFORTS.join(", ")} or a whole number`;

/** The API takes only levels, so a number is read on a scale of 100, of which each level has a fifth. */
export function parseEffort(given: unknown): Effort | undefined {
  const text = typeof given === "string" || typeof given === "number" ? String(given).toLowerCase() : "";
  if (!/^\d+$/.test(text)) return EFFORTS.find((level) => level === text);
  return EFFORTS.find((_, i) => Number(text) <= (i + 1) * 100 / EFFORTS.length) ?? "max";
}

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
  /** The providers whose every request goes to a regional endpoint. */
  regionalProviders?: string[];
  maxOutputTokens?: number;
  lists?: ModelLists;
  /** One for each settings file that has any. */
  effortCaps?: EffortCaps[];
  /** Absent from the runs of a release that did not read them. */
  preferences?: Preferences;
}

/** The settings `availableModels` and `deniedModels`. */
export interface ModelLists {
  available?: string[];
  /** From `availableModelsMatch`: an id in `available` does not admit later versions. */
  exact?: boolean;
  denied: string[];
}

/** A file's `maxEffortLevel`, and those in its `modelSettings`, which replace it for their model. */
export interface EffortCaps {
  all?: Effort;
  byModel: Record<string, Effort>;
}

export interface Preferences {
  /** From `lockedEffortLevel`, else `CLAUDE_CODE_EFFORT_LEVEL`. It beats every other effort, for every agent. */
  forcedEffort?: Effort;
  /** From `effortLevel`: the main agent's effort, when nothing else gives one. */
  mainEffort?: Effort;
  /** From `CLAUDE_CODE_SUBAGENT_MODEL`: the model of a child whose call and file name none. */
  childModel?: string;
  /** From `MAX_THINKING_TOKENS`. */
  thinkingTokens?: number;
  /** From `fallbackModel`. */
  fallbackModels?: string[];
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

/** `default` and `opusplan` stand for other aliases, unless the settings define them. */
function plainName(name: string, { aliases }: Models, mode?: Mode): string {
  const key = dropContextMark(name.toLowerCase());
  if (lookUp(aliases, key)) return key;
  if (key === "opusplan") return mode === "plan" ? "opus" : "sonnet";
  return key === "default" ? "sonnet" : key;
}

/** The aliases that a name passes through: the setting, the setting once more, then the defaults. */
export function aliasChain(name: string, models: Models, mode?: Mode): Alias[] {
  const chain: Alias[] = [];
  for (const table of [models.aliases, models.aliases, models.defaults]) {
    const last = chain.at(-1);
    const alias = lookUp(table, plainName(last?.model ?? name, models, mode));
    // Another provider's model names are its own.
    const isOurs = !last?.provider || (last.provider === DEFAULT_PROVIDER && table === models.defaults);
    if (alias && isOurs) chain.push(alias);
  }
  return chain;
}

/** The route of a model name or alias. `effort` beats the alias's own, and `mode` is the agent's. */
export function resolveRoute(name: string, effort: Effort | undefined, models: Models, mode?: Mode): Route {
  const chain = aliasChain(name, models, mode);
  const model = dropContextMark(chain.at(-1)?.model ?? name);
  const facts = findModelFacts(models.prices, model) ?? UNKNOWN_MODEL;
  return {
    provider: chain.find((alias) => alias.provider)?.provider ?? DEFAULT_PROVIDER,
    model,
    effort: models.preferences?.forcedEffort ?? effort ?? chain.find((alias) => alias.effort)?.effort,
    maxTokens: Math.min(models.maxOutputTokens ?? facts.maxTokens, facts.outputLimit ?? Infinity),
  };
}

/** A model's facts, with the rates that are paid for it on `route`. A response may bill another model than the route's. */
export function findRouteFacts(route: Route, models: Models, model = route.model): ModelFacts {
  const facts = findModelFacts(models.prices, model) ?? UNKNOWN_MODEL;
  const isRegional = isRegionalId(route.model) || models.regionalProviders?.includes(route.provider);
  return isRegional ? withRegionalRates(facts) : facts;
}

/** A child's route. The parent's effort reaches it only when both run the same model. */
export function childRoute(
  named: string | undefined,
  effort: Effort | undefined,
  parent: Route,
  models: Models,
  mode?: Mode,
): Route {
  const { childModel, forcedEffort } = models.preferences ?? {};
  const name = named || childModel;
  if (inherits(name)) return { ...parent, effort: forcedEffort ?? effort ?? parent.effort };
  const route = resolveRoute(name, effort, models, mode);
  if (route.model.toLowerCase() === "inherit") return { ...parent, effort: route.effort ?? parent.effort };
  return { ...route, effort: route.effort ?? (route.model === parent.model ? parent.effort : undefined) };
}

/** The effort to send: the highest level that the model has, up to the one wanted. */
export function effortFor(
  wanted: Effort | undefined,
  { takesEffort, lacksEfforts = [] }: ModelFacts,
): Effort | undefined {
  if (!wanted || !takesEffort) return undefined;
  return EFFORTS.slice(0, EFFORTS.indexOf(wanted) + 1).findLast((level) => !lacksEfforts.includes(level));
}
