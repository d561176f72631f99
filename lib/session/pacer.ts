import { afterRefusal, afterSuccess, FULL_PACE, isRateLimit, type Pace } from "../core/models/pace.ts";
import { backoffMs, outlastsRun } from "../core/models/retry.ts";
import type { Outcome } from "../core/runs/effects.ts";
import type { Agent } from "./agent.ts";
import type { EffectClient } from "./effect_client.ts";

/** Holds requests to one provider to its pace, and lets them go in the order that they came. */
export class Pacer {
  private current = FULL_PACE;
  private inFlight = 0;
  private readonly queue: { wake?(): void }[] = [];

  constructor(private readonly effects: EffectClient, private readonly maxRetries: number) {}

  get pace(): Pace {
    return this.current;
  }

  /** Lets a request go at once, if nothing holds it back. One that is let go must `leave`. */
  tryEnter(): boolean {
    if (this.queue.length || this.pauseMs > 0 || this.inFlight >= this.current.limit) return false;
    this.inFlight++;
    return true;
  }

  /** Resolves to true when the agent's request may go, or to false once `signal` aborts. */
  async enter(agent: Agent, signal: AbortSignal): Promise<boolean> {
    const waiter: { wake?(): void } = {};
    const wake = (): void => waiter.wake?.();
    this.queue.push(waiter);
    signal.addEventListener("abort", wake);
    while (!signal.aborted) {
      // Only the first in line watches the clock, so a pause costs one timer however many wait.
      const isFirst = this.queue[0] === waiter;
      if (isFirst && this.pauseMs > 0) await this.effects.sleep(agent, "pace", this.pauseMs, signal);
      else if (isFirst && this.inFlight < this.current.limit) break;
      else await new Promise<void>((resolve) => waiter.wake = resolve);
    }
    signal.removeEventListener("abort", wake);
    this.queue.splice(this.queue.indexOf(waiter), 1);
    if (!signal.aborted) this.inFlight++;
    this.queue[0]?.wake?.();
    return !signal.aborted;
  }

  /** Takes note of how a request ended. `msLeft` is the time until the run's limit. */
  leave(agent: Agent, outcome: Outcome<"model">, msLeft: number): void {
    const now = this.effects.now();
    this.inFlight--;
    if ("reply" in outcome) this.current = afterSuccess(this.current, now);
    // A pause that outlasts the run would turn the provider's failure into a timeout.
    if ("failure" in outcome && isRateLimit(outcome.failure) && !outlastsRun(outcome.failure, msLeft)) {
      const waitMs = outcome.failure.retryAfterMs ?? backoffMs(agent.id, this.current.blockade?.refusals ?? 0);
      const refusal = { now, waitMs, othersInFlight: this.inFlight, maxRetries: this.maxRetries };
      this.current = afterRefusal(this.current, refusal);
    }
    this.queue[0]?.wake?.();
  }

  private get pauseMs(): number {
    return this.current.pausedUntil - this.effects.now();
  }
}
