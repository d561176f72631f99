import { type ModelFacts, ratesFor } from "./prices.ts";

/** Token counts, named as the Messages API names them. */
export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
  server_tool_use: { web_search_requests: number; web_fetch_requests: number };
}

/** What a result's `usage` has beside the counts that are billed. */
export interface UsageDetails {
  /** Summed over the responses that gave it. The others are as the last response had them. */
  output_tokens_details: { thinking_tokens: number };
  service_tier: string;
  speed: string;
  inference_geo: string;
  iterations: NonNullable<ReportedUsage["iterations"]>;
  fallback_credit: unknown;
}

type Sparse<T> = { [K in keyof T]?: (T[K] extends object ? Sparse<T[K]> : T[K]) | null };

/** Usage as a provider reports it: any count may be absent, and `iterations`, when present, is the whole bill. */
export interface ReportedUsage extends Sparse<Usage> {
  iterations?: (Sparse<Usage> & { model?: string })[] | null;
}

/** Money is counted in whole billionths of a dollar, so that sums are exact. */
export type Nanos = number;

export const NANOS_PER_USD = 1e9;
export const NANOS_PER_WEB_SEARCH = 0.01 * NANOS_PER_USD;

/** An amount in dollars with no currency sign, and enough digits to tell small ones apart. */
export function usdDigits(amount: Nanos): string {
  return (amount / NANOS_PER_USD).toFixed(4);
}

export function addUsage(a: Sparse<Usage>, b: Sparse<Usage> = {}): Usage {
  const count = (value: unknown): number => typeof value === "number" && value > 0 ? value : 0;
  const sum = (pick: (usage: Sparse<Usage>) => unknown): number => count(pick(a)) + count(pick(b));
  const written = sum((u) => u.cache_creation_input_tokens);
  const forAnHour = sum((u) => u.cache_creation?.ephemeral_1h_input_tokens);
  return {
    input_tokens: sum((u) => u.input_tokens),
    output_tokens: sum((u) => u.output_tokens),
    cache_creation_input_tokens: written,
    cache_read_input_tokens: sum((u) => u.cache_read_input_tokens),
    cache_creation: {
      ephemeral_5m_input_tokens: Math.max(0, written - forAnHour),
      ephemeral_1h_input_tokens: forAnHour,
    },
    server_tool_use: {
      web_search_requests: sum((u) => u.server_tool_use?.web_search_requests),
      web_fetch_requests: sum((u) => u.server_tool_use?.web_fetch_requests),
    },
  };
}

export const NO_USAGE: Usage = addUsage({});

/** The details once one more response has come. deputy asks for no tier or speed, so both are standard unless reported. */
export function addDetails(
  reported: Sparse<Omit<UsageDetails, "iterations">> & ReportedUsage,
  before?: UsageDetails,
): UsageDetails {
  const thought = before?.output_tokens_details.thinking_tokens ?? 0;
  return {
    output_tokens_details: { thinking_tokens: thought + (reported.output_tokens_details?.thinking_tokens ?? 0) },
    service_tier: reported.service_tier ?? "standard",
    speed: reported.speed ?? "standard",
    inference_geo: reported.inference_geo ?? "",
    iterations: reported.iterations ?? [],
    fallback_credit: reported.fallback_credit ?? null,
  };
}

export const NO_DETAILS: UsageDetails = addDetails({});

export function promptTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
}

/** What one response is billed for, by model. */
export function splitUsageByModel(reported: ReportedUsage, model: string): { model: string; usage: ReportedUsage }[] {
  if (!reported.iterations?.length) return [{ model, usage: reported }];
  return reported.iterations.map((step, i) => ({
    model: step.model ?? model,
    usage: { ...step, server_tool_use: i === 0 ? reported.server_tool_use : null },
  }));
}

/** The price of `tokens` at `rate` dollars a million. */
export function priceTokens(tokens: number, rate: number): Nanos {
  return Math.ceil(tokens * Math.round(rate * 1e6) / 1000);
}

export function priceUsage(usage: Usage, facts: ModelFacts): Nanos {
  const rates = ratesFor(facts, promptTokens(usage));
  return priceTokens(usage.input_tokens, rates.input) + priceTokens(usage.output_tokens, rates.output) +
    priceTokens(usage.cache_read_input_tokens, rates.cacheRead) +
    priceTokens(usage.cache_creation.ephemeral_5m_input_tokens, rates.cacheWrite) +
    priceTokens(usage.cache_creation.ephemeral_1h_input_tokens, rates.input * 2) +
    usage.server_tool_use.web_search_requests * NANOS_PER_WEB_SEARCH;
}
