import type { AgentStatus } from "../core/runs/events.ts";
import type { ActivationState, Ending, Failure } from "../core/runs/history.ts";

/** One stretch of an agent's work: from its spawn, or from a message that continues it, to its ending. */
export class Activation {
  private readonly controller = new AbortController();
  private readonly ending = Promise.withResolvers<Ending>();
  private readonly detachment = Promise.withResolvers<undefined>();

  /** Aborts when it is interrupted. */
  readonly signal: AbortSignal = this.controller.signal;
  readonly done: Promise<Ending> = this.ending.promise;
  /** Resolves when its waiter stops waiting in the foreground. */
  readonly detached: Promise<undefined> = this.detachment.promise;

  constructor(private current: ActivationState, private readonly onChange: (state: ActivationState) => void) {
    if (current.interruption) this.controller.abort();
    if (current.background) this.detachment.resolve(undefined);
  }

  get state(): Readonly<ActivationState> {
    return this.current;
  }

  admit(): void {
    this.update({ admitted: true });
  }

  setCommands(commands: ActivationState["commands"]): void {
    this.update({ commands });
  }

  detach(): void {
    this.update({ background: true });
    this.detachment.resolve(undefined);
  }

  /** The first cause stands. */
  interrupt(status: AgentStatus, failure: Failure): void {
    if (!this.current.interruption) this.update({ interruption: { status, failure } });
    this.controller.abort();
  }

  finish(ending: Ending): void {
    this.ending.resolve(ending);
  }

  private update(change: Partial<ActivationState>): void {
    this.current = { ...this.current, ...change };
    this.onChange(this.current);
  }
}
