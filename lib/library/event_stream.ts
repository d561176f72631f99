import type { StreamEvent } from "../core/runs/events.ts";

/** Does a run. It reports to `emit`, and must end soon after `left` is aborted. */
type Producer = (emit: (event: StreamEvent) => void, left: AbortSignal) => Promise<unknown>;

/**
 * Starts a run, and yields its events and then throws what it throws. `return` and `throw`, which a loop calls when it
 * is left early, end the run and wait for it.
 */
export function eventStream(produce: Producer): AsyncGenerator<StreamEvent, void> {
  const waiting: StreamEvent[] = [];
  const left = new AbortController();
  let wake = (): void => {};
  let isOver = false;
  const running = produce((event) => {
    // A copy, so that nothing done to it can reach the session.
    waiting.push(structuredClone(event));
    wake();
  }, left.signal);
  running.catch(() => {}).then(() => {
    isOver = true;
    wake();
  });

  const events = (async function* (): AsyncGenerator<StreamEvent, void> {
    while ((waiting.length || !isOver) && !left.signal.aborted) {
      const event = waiting.shift();
      if (event) yield event;
      else await new Promise<void>((resolve) => wake = resolve);
    }
    await running;
  })();
  // A `finally` in the generator would not do: it never runs before the first `next`, and waits behind a pending one.
  const leaving = <A, R>(leave: (argument: A) => Promise<R>) => async (argument: A): Promise<R> => {
    left.abort();
    if (!isOver) await running;
    return await leave.call(events, argument);
  };
  return Object.assign(events, { return: leaving(events.return), throw: leaving(events.throw) });
}
