/** Whether a failed model request is sent again, and after how long. */
import { isRateLimit, type Pace } from "./pace.ts";
import type { ModelFailure } from "./provider.ts";

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 32_000;

/** The failed attempts that count against one request's retries. */
export interface FailedAttempts {
  /** Rate limits since anybody last got through. */
  refusals: number;
  /** Failures of every other kind. */
  errors: number;
  /** The provider's count of successes at the last attempt. */
  successes: number;
}

export function newTally({ successes }: Pace): FailedAttempts {
  return { refusals: 0, errors: 0, successes };
}

/** A rate limit is not held against a request while others are getting through. `pace` already reflects `failure`. */
export function countFailure(tally: FailedAttempts, failure: ModelFailure, pace: Pace): FailedAttempts {
  const { successes } = pace;
  const othersGotThrough = successes > tally.successes;
  const refusals = othersGotThrough ? 0 : tally.refusals;
  if (!isRateLimit(failure)) return { refusals, errors: tally.errors + 1, successes };
  return { refusals: othersGotThrough || pace.wasCrowded ? refusals : refusals + 1, errors: tally.errors, successes };
}

export function retriesUsed({ refusals, errors }: FailedAttempts): number {
  return refusals + errors;
}

export function mayRetry(tally: FailedAttempts, failure: ModelFailure, pace: Pace, maxRetries: number): boolean {
  if (isRateLimit(failure) && pace.isLasting) return false;
  return failure.retryable && retriesUsed(tally) <= maxRetries;
}

/** The provider asks for a wait that the run's time limit would cut short. */
export function outlastsRun(failure: ModelFailure, msLeft: number): failure is ModelFailure & { retryAfterMs: number } {
  const { retryable, retryAfterMs } = failure;
  return retryable && retryAfterMs !== undefined && retryAfterMs > msLeft;
}

/** Doubles each time, less up to a quarter that depends on the agent's id, so that siblings do not retry in step. */
export function backoffMs(agentId: string, retries: number): number {
  const spread = [...agentId].reduce((hash, char) => (hash * 31 + char.charCodeAt(0)) % 251, retries) / 1000;
  return Math.round(Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** retries) * (1 - spread));
}

/** Whether an error says that the account is out of money. It may have the status 429, but a retry cannot succeed. */
export function isSpendLimit(message: string): boolean {
  return /spend(ing)?[ _]limit|credit balance is too low|specified (\w+ )?API usage limits|insufficient_quota|budget_exceeded|billing_error/i
    .test(message);
}
