import { allot, type Grant, type Need } from "../core/models/budget.ts";
import type { Nanos } from "../core/models/usage.ts";
import type { Agent } from "./agent.ts";
import type { EffectClient } from "./effect_client.ts";

type Reservation = Grant | "exhausted" | "aborted";

/** Holds each request's worst case against the cap until its real cost is known. */
export class Budget {
  private free: Nanos;
  private reserved: Nanos = 0;
  private inFlight = 0;
  private readonly queue: { need: Need; leavesShare: boolean; answer(answer: Reservation): void }[] = [];

  /** `working` counts the agents that are making a request or soon could. */
  constructor(available: Nanos, private readonly working: () => number) {
    this.free = available;
  }

  /** What is neither spent nor reserved. */
  get left(): Nanos {
    return Math.max(0, this.free);
  }

  /** Requests are served in the order that they came. `leavesShare` is for a child whose parent will ask again. */
  reserve(need: Need, leavesShare: boolean, signal: AbortSignal): Promise<Reservation> {
    if (signal.aborted) return Promise.resolve("aborted");
    return new Promise((resolve) => {
      const abort = (): void => waiter.answer("aborted");
      const waiter = {
        need,
        leavesShare,
        answer: (answer: Reservation): void => {
          this.queue.splice(this.queue.indexOf(waiter), 1);
          signal.removeEventListener("abort", abort);
          resolve(answer);
        },
      };
      signal.addEventListener("abort", abort);
      this.queue.push(waiter);
      this.serve();
    });
  }

  /** Gives back what a request had reserved, less what it cost. */
  release(grant: Grant, cost: Nanos): void {
    this.free += grant.reserved - cost;
    this.reserved -= grant.reserved;
    this.inFlight--;
    this.serve();
  }

  private serve(): void {
    for (let head; (head = this.queue[0]);) {
      // A child that is cut off may keep its whole reservation, so it leaves a share for its parent.
      const ready = Math.max(this.working() - this.inFlight, head.leavesShare ? 2 : 1);
      const grant = allot(head.need, { free: this.free, reserved: this.reserved, ready });
      if (grant === "wait") return;
      if (grant !== "exhausted") {
        this.free -= grant.reserved;
        this.reserved += grant.reserved;
        this.inFlight++;
      }
      head.answer(grant);
    }
  }
}

/** Stands in for a `Budget` that the host keeps for several sessions, in the requests of one agent. */
export class SharedBudget {
  /** What was left when a request was refused. */
  left: Nanos = 0;

  constructor(private readonly effects: EffectClient, private readonly agent: Agent) {}

  async reserve(need: Need, leavesShare: boolean, signal: AbortSignal): Promise<Reservation> {
    const outcome = await this.effects.perform(this.agent, "reserve", { kind: "reserve", need, leavesShare }, signal);
    if ("cancelled" in outcome) return "aborted";
    if ("left" in outcome) this.left = outcome.left;
    if (!("grant" in outcome)) return "exhausted";
    if (!signal.aborted) return outcome.grant;
    this.release(outcome.grant, 0);
    return "aborted";
  }

  /** A run does not end while an effect is open, so nothing needs to wait for this one. */
  release(grant: Grant, cost: Nanos): void {
    this.effects.perform(this.agent, "release", { kind: "release", grant, cost });
  }
}
