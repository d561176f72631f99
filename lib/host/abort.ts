/** For work that cannot be cancelled, such as a program's callback, and must not hold up the end of a run. */
export async function unlessAborted<T>(work: T | Promise<T>, signal?: AbortSignal): Promise<T | { cancelled: true }> {
  const { promise, resolve } = Promise.withResolvers<{ cancelled: true }>();
  const cancel = (): void => resolve({ cancelled: true });
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();
  try {
    return await Promise.race([work, promise]);
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}
