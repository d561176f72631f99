/** How fast requests may go to one provider. A refusal (a 429) slows them, and successes speed them up again. */
import type { ModelFailure } from "./provider.ts";

/** Each time that a raised limit is refused, the next raise takes this many times the successes, up to the maximum. */
const CAUTION_FACTOR = 4;
const MAX_SUCCESSES_PER_RAISE = 32;
/** Refusals must go on for this long to count as lasting, so a tiny `retry-after` cannot fail a whole tree in a moment. */
const MIN_LASTING_MS = 10_000;

export interface Pace {
  /** How many requests may be in flight at once. */
  limit: number;
  /** No request starts before this time. */
  pausedUntil: number;
  /** All of the run's successes so far. */
  successes: number;
  /** The limit rises by one after this many successes, of which `credit` have come. */
  successesPerRaise: number;
  credit: number;
  /** The limit has risen since the last refusal. */
  wasRaised: boolean;
  /** Other requests were in flight at the last refusal, and they may yet get through. */
  wasCrowded: boolean;
  /** The refusals since the last success that came with nothing else in flight. */
  blockade?: { since: number; refusals: number };
  /** The blockade has outlasted the retries of a request, so waiting longer is of no use. */
  isLasting: boolean;
}

export const FULL_PACE: Pace = {
  limit: Infinity,
  pausedUntil: 0,
  successes: 0,
  successesPerRaise: 1,
  credit: 0,
  wasRaised: false,
  wasCrowded: false,
  isLasting: false,
};

export interface Refusal {
  now: number;
  waitMs: number;
  othersInFlight: number;
  maxRetries: number;
}

export function isRateLimit({ retryable, status, rateLimited }: ModelFailure): boolean {
  return retryable && (status === 429 || !!rateLimited);
}

/** Lowers the limit to the requests still in flight, which is all that the provider is known to accept. */
export function afterRefusal(pace: Pace, { now, waitMs, othersInFlight, maxRetries }: Refusal): Pace {
  // After a long quiet, an old blockade says nothing about the present.
  const earlier = now - pace.pausedUntil > MIN_LASTING_MS ? undefined : pace.blockade;
  const wasCrowded = othersInFlight > 0;
  const blockade = { since: earlier?.since ?? now, refusals: (earlier?.refusals ?? 0) + (wasCrowded ? 0 : 1) };
  const isLasting = blockade.refusals > maxRetries && now - blockade.since >= MIN_LASTING_MS;
  const caution = pace.wasRaised ? CAUTION_FACTOR : 1;
  return {
    limit: Math.max(1, Math.min(pace.limit, othersInFlight)),
    // Under a lasting blockade each agent gets one try at once, since its model may not be the one that is limited.
    pausedUntil: Math.max(pace.pausedUntil, isLasting ? now : now + waitMs),
    successes: pace.successes,
    successesPerRaise: Math.min(MAX_SUCCESSES_PER_RAISE, pace.successesPerRaise * caution),
    credit: 0,
    wasRaised: false,
    wasCrowded,
    blockade,
    isLasting,
  };
}

export function afterSuccess(pace: Pace, now: number): Pace {
  const next = { ...pace, successes: pace.successes + 1, blockade: undefined, isLasting: false };
  // A success during a pause was sent before the refusal, so it does not show that the limit has lifted.
  if (now < pace.pausedUntil) return next;
  if (pace.credit + 1 < pace.successesPerRaise) return { ...next, credit: pace.credit + 1 };
  // The last raise has held, so the next may come sooner.
  const successesPerRaise = pace.wasRaised ? Math.ceil(pace.successesPerRaise / 2) : pace.successesPerRaise;
  return { ...next, limit: pace.limit + 1, successesPerRaise, credit: 0, wasRaised: true };
}
