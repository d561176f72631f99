import { type ModelFacts, ratesFor } from "./prices.ts";
import { type Nanos, priceOf } from "./usage.ts";

/** While other requests are in flight, `max_tokens` is never lowered past this. */
export const TOKEN_FLOOR = 4096;
/** An answer shorter than this is not worth its prompt. */
const SHORTEST_ANSWER = 64;

export interface Need {
  facts: ModelFacts;
  /** No fewer than the prompt will be billed for. */
  promptTokens: number;
  maxTokens: number;
}

export interface Grant {
  maxTokens: number;
  /** The most that the request can cost. */
  reserved: Nanos;
}

/**
 * What one request may have of the money that is neither spent nor reserved.
 * `ready` counts the agents that could ask now, this one included.
 */
export function allot(need: Need, free: Nanos, ready: number, inFlight: number): Grant | "wait" | "exhausted" {
  const rates = ratesFor(need.facts, need.promptTokens);
  // Each of the three input counts is rounded up on its own.
  const prompt = priceOf(need.promptTokens, Math.max(rates.input, rates.cacheWrite, rates.cacheRead)) + 2;
  const perToken = priceOf(1, rates.output);
  const affordable = (money: Nanos): number =>
    money < prompt ? 0 : Math.min(need.maxTokens, perToken ? Math.floor((money - prompt) / perToken) : Infinity);
  const floor = Math.min(TOKEN_FLOOR, need.maxTokens);
  const most = affordable(free);
  if (most < floor && inFlight > 0) return "wait";
  if (most < Math.min(SHORTEST_ANSWER, floor)) return "exhausted";
  const maxTokens = Math.min(most, Math.max(floor, affordable(free / Math.max(1, ready))));
  return { maxTokens, reserved: prompt + maxTokens * perToken };
}
