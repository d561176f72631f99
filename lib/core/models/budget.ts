import { type ModelFacts, ratesFor } from "./prices.ts";
import { type Nanos, priceTokens } from "./usage.ts";

/** Room for any ordinary answer. A request whose last answer was cut off waits for this many tokens. */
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
  /** The agent's last response ran out of tokens, so another small share would be wasted. */
  wasCutOff?: boolean;
  /** The most that its server tools can cost, beside tokens. */
  fees?: Nanos;
}

export interface Grant {
  maxTokens: number;
  /** No less than the most that the request can cost. */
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
export function worstCase({ facts, promptTokens, fees = 0 }: Need, outputTokens: number): Nanos {
  const rates = ratesFor(facts, promptTokens);
  // Each of the three input counts is rounded up on its own.
  const prompt = priceTokens(promptTokens, Math.max(rates.input, rates.cacheWrite, rates.cacheRead)) + 2;
  return fees + prompt + outputTokens * priceTokens(1, rates.output);
}

/** The least money with which a request is sent at all. */
export function leastNeeded(need: Need): Nanos {
  return worstCase(need, Math.min(SHORTEST_ANSWER, need.maxTokens));
}

/**
 * Decides how much of the free money one request may reserve. The least that it waits for does not depend on the funds,
 * and more free money never leaves less for the next request. So a larger cap never lets fewer requests run at once.
 */
export function allot(need: Need, { free, reserved, ready }: Funds): Grant | "wait" | "exhausted" {
  const least = worstCase(need, Math.min(need.wasCutOff ? FULL_ANSWER : TOKEN_FLOOR, need.maxTokens));
  if (free < least && reserved > 0) return "wait";
  if (free < leastNeeded(need)) return "exhausted";
  const share = Math.max(least, Math.floor(free / Math.max(1, ready)));
  const money = Math.min(share, free, worstCase(need, need.maxTokens));
  const prompt = worstCase(need, 0);
  const perToken = worstCase(need, 1) - prompt;
  return { maxTokens: perToken ? Math.floor((money - prompt) / perToken) : need.maxTokens, reserved: money };
}
