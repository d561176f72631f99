/** Cancelling and time limits. Each function here removes its listener when the work ends. */

import { MAX_TIMER_MS } from "./timers.ts";

/** A signal that aborts after `ms`, or with `outer`. It keeps the process alive only while something listens to it. */
export function timeLimit(ms: number, outer?: AbortSignal): AbortSignal {
  const timeout = AbortSignal.timeout(Math.min(Math.max(0, Math.ceil(ms) || 0), MAX_TIMER_MS));
  return outer ? AbortSignal.any([outer, timeout]) : timeout;
}

/** Waits for `work`. Calls `onAbort` if `signal` aborts meanwhile, or has already. */
export async function onAbortDuring<T>(
  work: T | Promise<T>,
  signal: AbortSignal | undefined,
  onAbort: () => void,
): Promise<T> {
  signal?.addEventListener("abort", onAbort);
  if (signal?.aborted) onAbort();
  try {
    return await work;
  } finally {
    signal?.removeEventListener("abort", onAbort);
  }
}

/** The outcome of `work`, or that of `fallback` if `signal` aborts first. The work itself is not stopped. */
export function raceAbort<T, Fallback>(
  work: T | Promise<T>,
  signal: AbortSignal | undefined,
  fallback: () => Fallback,
): Promise<T | Fallback> {
  const aborted = Promise.withResolvers<void>();
  return onAbortDuring(Promise.race([work, aborted.promise.then(fallback)]), signal, () => aborted.resolve());
}

/** For work that cannot be cancelled, such as a program's callback, and must not hold up the end of a run. */
export function unlessAborted<T>(work: T | Promise<T>, signal?: AbortSignal): Promise<T | { cancelled: true }> {
  return raceAbort(work, signal, () => ({ cancelled: true } as const));
}
