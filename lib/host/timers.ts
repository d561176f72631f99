/** A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** `setTimeout` for a delay that a user chose, which may be longer than a timer can hold. */
export function startTimer(onDue: () => void, ms: number): ReturnType<typeof setTimeout> {
  return setTimeout(onDue, Math.min(ms, MAX_TIMER_MS));
}

/** Resolves after `ms`, or at once when `signal` aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = startTimer(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}
