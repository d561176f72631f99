import { lookUp } from "../data.ts";

/** US dollars per million tokens. */
export interface Rates {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface ModelFacts extends Rates {
  contextWindow: number;
  /** What deputy asks for unless it is told otherwise. */
  maxTokens: number;
  /** The highest `max_tokens` that it accepts, where that is known. */
  outputLimit?: number;
  takesEffort: boolean;
  /** The effort levels that it refuses, though it takes others. */
  lacksEfforts?: string[];
  adaptiveThinking: boolean;
  /** Dearer rates for a prompt of more than `above` tokens. */
  long?: Rates & { above: number };
  /** What a cloud's regional endpoint multiplies the rates by. A price from the settings is final, and has none. */
  regionalFactor?: number;
}

export type PriceTable = Record<string, ModelFacts>;

function model(input: number, output: number, cacheRead: number, rest: Partial<ModelFacts> = {}): ModelFacts {
  const usual = { contextWindow: 1_000_000, maxTokens: 64_000, takesEffort: true, adaptiveThinking: true };
  return {
    input,
    output,
    cacheRead,
    cacheWrite: input * 1.25,
    outputLimit: 128_000,
    regionalFactor: 1.1,
    ...usual,
    ...rest,
  };
}

const SMALL = { contextWindow: 200_000, maxTokens: 32_000, outputLimit: 64_000 };
const OLD = { ...SMALL, takesEffort: false, adaptiveThinking: false };

export const PRICES: PriceTable = {
  "claude-opus-5-6": model(4, 20, 0.2),
  "claude-opus-5-5": model(4, 20, 0.2),
  "claude-sonnet-5-6": model(2, 10, 0.1),
  "claude-sonnet-5-5": model(2, 10, 0.1),
  "claude-haiku-5-5": model(0.1, 0.5, 0.01, {
    long: { above: 100_000, input: 0.5, output: 2.5, cacheRead: 0.05, cacheWrite: 0.625 },
  }),
  "claude-fable-5-2": model(8, 40, 0.2),
  "claude-mythos-5-2": model(8, 40, 0.2),
  "claude-fable-5-1": model(10, 50, 0.25),
  "claude-mythos-5-1": model(10, 50, 0.25),
  "claude-fable-5": model(10, 50, 1),
  "claude-mythos-5": model(10, 50, 1),
  "claude-sonnet-5": model(2, 10, 0.2),
  "claude-opus-5": model(5, 25, 0.5),
  "claude-opus-4-8": model(5, 25, 0.5),
  "claude-opus-4-7": model(5, 25, 0.5),
  "claude-opus-4-6": model(5, 25, 0.5, { contextWindow: 200_000, lacksEfforts: ["xhigh"] }),
  "claude-opus-4-5": model(5, 25, 0.5, { ...SMALL, adaptiveThinking: false, lacksEfforts: ["xhigh", "max"] }),
  "claude-sonnet-4-6": model(3, 15, 0.3, { ...SMALL, lacksEfforts: ["xhigh"] }),
  "claude-sonnet-4-5": model(3, 15, 0.3, OLD),
  "claude-haiku-4-5": model(1, 5, 0.1, OLD),
};

/** What is assumed of a model that the table lacks. Good enough for an estimate, never for a budget. */
export const UNKNOWN_MODEL: ModelFacts = model(4, 20, 0.2, {
  ...SMALL,
  outputLimit: undefined,
  adaptiveThinking: false,
});

/** What Bedrock puts before a model's id: an ARN, a region and the maker. */
const CLOUD_PREFIX = /^(arn:[^/]*\/)?([a-z-]+\.)?anthropic\./;
/** Bedrock's `-v1:0`, or Vertex's `@20250929`. */
const CLOUD_VERSION = /(-v\d+(:\w+)*)?(@\w+)?$/;

/** The table's row for a model id: in any case, as a cloud spells it, and with or without a date at its end. */
export function findModelFacts(prices: PriceTable, id: string): ModelFacts | undefined {
  const name = id.toLowerCase();
  const unprefixed = name.replace(CLOUD_PREFIX, "");
  // To other makers, `-v3` names another model.
  const plain = unprefixed.startsWith("claude-") ? unprefixed.replace(CLOUD_VERSION, "") : name;
  return lookUp(prices, name) ?? lookUp(prices, plain) ?? lookUp(prices, plain.replace(/-(\d{8}|latest)$/, ""));
}

/** Bedrock keeps every id of a model in a region or a group of regions, but for those that begin with `global.`. */
export function isRegionalId(id: string): boolean {
  const [prefix, , area] = CLOUD_PREFIX.exec(id.toLowerCase()) ?? [];
  return prefix !== undefined && area !== "global.";
}

export function withRegionalRates(facts: ModelFacts): ModelFacts {
  const { regionalFactor = 1, long } = facts;
  const raise = ({ input, output, cacheRead, cacheWrite }: Rates): Rates => ({
    input: input * regionalFactor,
    output: output * regionalFactor,
    cacheRead: cacheRead * regionalFactor,
    cacheWrite: cacheWrite * regionalFactor,
  });
  return { ...facts, ...raise(facts), ...long && { long: { ...long, ...raise(long) } } };
}

export function ratesFor(facts: ModelFacts, promptTokens: number): Rates {
  return facts.long && promptTokens > facts.long.above ? facts.long : facts;
}
