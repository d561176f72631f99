import type { Grant } from "../core/models/budget.ts";
import { type Nanos, NANOS_PER_USD } from "../core/models/usage.ts";
import type { BudgetAccount } from "../core/runs/effects.ts";
import { Budget } from "../session/budget.ts";

/** One `--max-budget-usd` over sessions that run at once. Every request of every session reserves its worst case here. */
export class SharedCap {
  private readonly budget: Budget;
  private left: Nanos;

  /** `working` counts the sessions that are making a request or soon could. */
  constructor(capUsd: number, working: () => number) {
    this.left = Math.floor(capUsd * NANOS_PER_USD);
    this.budget = new Budget(this.left, working);
  }

  /** The cap, less what the sessions that have ended cost or may have cost. */
  get leftUsd(): number {
    return this.left / NANOS_PER_USD;
  }

  /** The account of one session. Close it when the session has ended, in whatever way. */
  openAccount(): BudgetAccount & { close(): void } {
    const closing = new AbortController();
    const open: Grant[] = [];
    let spent: Nanos = 0;
    const release: BudgetAccount["release"] = ({ grant, cost }) => {
      open.splice(open.findIndex(({ reserved }) => reserved === grant.reserved), 1);
      spent += cost;
      this.budget.release(grant, cost);
    };
    return {
      reserve: async ({ need, leavesShare }, signal = closing.signal) => {
        const grant = await this.budget.reserve(need, leavesShare, AbortSignal.any([signal, closing.signal]));
        if (grant === "aborted") return { cancelled: true };
        if (grant === "exhausted") return { left: this.budget.left };
        open.push(grant);
        return { grant };
      },
      release,
      close: () => {
        closing.abort();
        // A session that broke off has not said what its last requests cost.
        for (const grant of [...open]) release({ grant, cost: grant.reserved });
        this.left -= spent;
      },
    };
  }
}
