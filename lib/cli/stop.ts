/** The signals and the time limit of this process. Once a run listens for them, they hold until the process exits. */
import type { Input } from "../core/runs/effects.ts";
import { EXIT } from "../core/runs/events.ts";
import { MAX_TIMER_MS } from "../host/timers.ts";

export type Signal = Extract<Input, { type: "signal" }>["signal"];
export type Stop = Signal | "timeout";

const SIGNALS: Signal[] = ["SIGINT", "SIGTERM", "SIGHUP"];

const listeners = new Set<(stop: Stop) => void>();
let isListening = false;

/** Every stop so far, in order. */
export const stops: Stop[] = [];

function announce(stop: Stop): void {
  stops.push(stop);
  for (const listener of [...listeners]) listener(stop);
}

/** From now on a signal no longer ends the process by itself. */
export function catchSignals(): void {
  if (isListening) return;
  isListening = true;
  for (const signal of SIGNALS) Deno.addSignalListener(signal, () => announce(signal));
}

/**
 * The runtime ignores SIGPIPE, which any pipe could raise, so this stands in for it when stdout's reader has left. After
 * another stop it adds nothing: Ctrl+C ends the reader too, and a second signal would cut the closing hooks short.
 */
export function stopForClosedStdout(): void {
  if (!stops.length) announce("SIGPIPE");
}

/** Announces the time limit after `ms`. Returns how to call that off. */
export function limitTime(ms: number): () => void {
  const timer = ms <= MAX_TIMER_MS ? setTimeout(() => announce("timeout"), Math.max(0, ms)) : undefined;
  return () => clearTimeout(timer);
}

/** Returns how to stop listening. */
export function onStop(listener: (stop: Stop) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function pickExitCode(stop: Stop): number {
  return stop === "timeout" ? EXIT.limit : EXIT[stop];
}
