import type { AgentTree } from "./agent_tree.ts";
import type { EffectClient } from "./effect_client.ts";

/** Counts a run's time at work against `--timeout`. Time before the session began counts too. */
export class TimeLimit {
  private readonly reaching = Promise.withResolvers<void>();
  private timer?: AbortController;
  private pausedAt?: number;
  private pausedMs = 0;

  readonly whenReached: Promise<void> = this.reaching.promise;

  constructor(
    private readonly seconds: number,
    private readonly effects: EffectClient,
    private readonly tree: AgentTree,
  ) {}

  get msLeft(): number {
    return Math.ceil(this.seconds * 1000) + this.pausedMs - (this.pausedAt ?? this.effects.now());
  }

  /** Starts counting, unless it is counting already. */
  async count(): Promise<void> {
    if (this.timer) return;
    this.pausedMs += this.effects.now() - (this.pausedAt ?? this.effects.now());
    this.pausedAt = undefined;
    this.timer = new AbortController();
    if (await this.effects.sleep(this.tree.main, "timeout", this.msLeft, this.timer.signal)) this.reaching.resolve();
  }

  pause(): void {
    this.pausedAt ??= this.effects.now();
    this.timer?.abort();
    this.timer = undefined;
  }
}
