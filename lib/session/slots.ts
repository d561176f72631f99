import type { Agent } from "./agent.ts";

/** Limits how many children work at once. The main agent needs no slot, and a child gives up its own while it waits. */
export class Slots {
  private readonly holders = new Set<Agent>();
  private readonly queue = new Map<Agent, () => void>();

  constructor(private readonly size: number) {}

  /** Resolves once `agent` holds a slot, or `signal` aborts. */
  acquire(agent: Agent, signal: AbortSignal): Promise<void> | undefined {
    if (!agent.parent || this.holders.has(agent) || signal.aborted) return undefined;
    if (this.holders.size < this.size) return void this.holders.add(agent);
    return new Promise((resolve) => {
      const leave = (): void => {
        this.queue.delete(agent);
        signal.removeEventListener("abort", leave);
        resolve();
      };
      this.queue.set(agent, leave);
      signal.addEventListener("abort", leave);
    });
  }

  release(agent: Agent): void {
    if (!this.holders.delete(agent)) return;
    for (const [next, leave] of this.queue) {
      this.holders.add(next);
      return leave();
    }
  }

  isQueued(agent: Agent): boolean {
    return this.queue.has(agent);
  }
}
