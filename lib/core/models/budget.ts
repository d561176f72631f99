import { type ModelFacts, ratesFor } from "./prices.ts";
import { type Nanos, priceTokens } from "./usage.ts";

/** Room for any ordinary answer. While the unspent money covers this many tokens, a request waits for them. */
const FULL_ANSWER = 32_000;
/** While other requests are in flight, `max_tokens` is never lowered past this. */
export const TOKEN_FLOOR = 4096;
/** An answer shorter than this is not worth its prompt. */
const SHORTEST_ANSWER = 64;

export interface Need {
  facts: ModelFacts;
  /** An upper bound on the input tokens that will be billed. */
  promptTokens: number;
  maxTokens: number;
}

export interface Grant {
  maxTokens: number;
  /** The most that the request can cost. */
  reserved: Nanos;
}

/** The state of the budget when a request asks for its share. */
export interface Funds {
  /** Neither spent nor reserved. */
  free: Nanos;
  /** Reserved by the requests in flight. */
  reserved: Nanos;
  /** The agents that could ask now, this one included. */
  ready: number;
}

/** The most that a request can cost if it writes `outputTokens`. */
export function worstCase({ facts, promptTokens }: Need, outputTokens: number): Nanos {
  const rates = ratesFor(facts, promptTokens);
  // Each of the three input counts is rounded up on its own.
  const prompt = priceTokens(promptTokens, Math.max(rates.input, rates.cacheWrite, rates.cacheRead)) + 2;
  return prompt + outputTokens * priceTokens(1, rates.output);
}

/** The least money with which a request is sent at all. */
export function leastNeeded(need: Need): Nanos {
  return worstCase(need, Math.min(SHORTEST_ANSWER, need.maxTokens));
}

/** Decides how much of the free money one request may reserve. */
export function allot(need: Need, { free, reserved, ready }: Funds): Grant | "wait" | "exhausted" {
  const prompt = worstCase(need, 0);
  const perToken = worstCase(need, 1) - prompt;
  const affordable = (money: Nanos): number =>
    money < prompt ? 0 : Math.min(need.maxTokens, perToken ? Math.floor((money - prompt) / perToken) : Infinity);
  const coversFullAnswer = free + reserved >= worstCase(need, FULL_ANSWER);
  const floor = Math.min(coversFullAnswer ? FULL_ANSWER : TOKEN_FLOOR, need.maxTokens);
  const most = affordable(free);
  if (most < floor && reserved > 0) return "wait";
  if (free < leastNeeded(need)) return "exhausted";
  const maxTokens = Math.min(most, Math.max(floor, affordable(free / Math.max(1, ready))));
  return { maxTokens, reserved: worstCase(need, maxTokens) };
}
