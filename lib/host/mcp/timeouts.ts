import type { Env } from "../../core/data.ts";
import { MAX_TIMER_MS } from "../timers.ts";
import { raceAbort, timeLimit } from "../abort.ts";

/** @limit MCP: A server gets {value} to start (`MCP_TIMEOUT`). */
const DEFAULT_START_TIMEOUT_MS = 15_000;
/** @limit MCP: A call gets {value} (`MCP_TOOL_TIMEOUT`). */
const DEFAULT_CALL_TIMEOUT_MS = 120_000;
/** As in Claude Code, a server's own `timeout` is ignored below this value. */
const MIN_OWN_TIMEOUT_MS = 1000;
export const EXIT_GRACE_MS = 500;

export function startTimeoutMs(env: Env): number {
  return usable(Number(env.MCP_TIMEOUT), DEFAULT_START_TIMEOUT_MS);
}

/** `ownMs` is the `timeout` of the server's entry. */
export function callTimeoutMs(env: Env, ownMs = 0): number {
  return usable(ownMs >= MIN_OWN_TIMEOUT_MS ? ownMs : Number(env.MCP_TOOL_TIMEOUT), DEFAULT_CALL_TIMEOUT_MS);
}

function usable(givenMs: number, defaultMs: number): number {
  return givenMs > 0 ? Math.min(givenMs, MAX_TIMER_MS - EXIT_GRACE_MS) : defaultMs;
}

/** The client's own timeout covers one request. This also stops a transport that never opens, or an endless list. */
export function withTimeout<T>(work: Promise<T>, ms: number, signal?: AbortSignal): Promise<T> {
  return raceAbort(work, timeLimit(ms, signal), () => {
    if (signal?.aborted) throw new Error("the run was stopped");
    throw new Error("it did not answer in time; MCP_TIMEOUT sets the limit in ms");
  });
}
