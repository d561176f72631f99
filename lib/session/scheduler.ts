import type { Limits } from "../core/runs/config.ts";
import type { AgentStatus } from "../core/runs/events.ts";
import type { ActivationState, Failure } from "../core/runs/history.ts";
import type { Block } from "../core/models/messages.ts";
import type { Agent, RunningAgent } from "./agent.ts";
import type { EffectClient } from "./effect_client.ts";
import { Pacer } from "./pacer.ts";
import { Slots } from "./slots.ts";
import type { TimeLimit } from "./time_limit.ts";

/** What the scheduler knows of an agent that is running. */
interface Running {
  agent: RunningAgent;
  /** The agent that gets its report. */
  waiter?: Agent;
  /** How many of its calls are waiting for other agents. */
  waits: number;
  /** It will take no more turns. */
  isClosing: boolean;
  wake?(): void;
}

/**
 * Knows who runs, who holds a slot, who waits on whom, who is closing, and each provider's pace. It alone starts and
 * stops agents.
 */
export class Scheduler {
  private readonly running = new Map<Agent, Running>();
  /** Ids of children whose `Agent` call is still waiting for approval. */
  private readonly expected = new Set<string>();
  private readonly slots: Slots;
  private readonly pacers = new Map<string, Pacer>();
  private readonly halting = Promise.withResolvers<void>();
  private haltCause?: Failure;
  private awaitsPrompt = false;

  /** Resolves when the whole run is halted. */
  readonly whenHalted: Promise<void> = this.halting.promise;

  constructor(
    private readonly limits: Pick<Limits, "concurrent" | "live" | "retries">,
    private readonly effects: EffectClient,
    private readonly timeLimit: TimeLimit,
  ) {
    this.slots = new Slots(limits.concurrent);
  }

  /** Why the whole run is ending early, if it is. */
  get halted(): Failure | undefined {
    return this.haltCause;
  }

  /** No more children may start until one has ended. */
  get isFull(): boolean {
    return [...this.running.keys()].filter((agent) => agent.parent).length >= this.limits.live;
  }

  /** How many agents are making a model request, or soon could. */
  get readyCount(): number {
    const ready = [...this.running].filter(([agent, { waits }]) => !waits && !this.slots.isQueued(agent));
    return Math.min(ready.length + this.expected.size, this.limits.concurrent + 1);
  }

  expectChild(id: string): void {
    this.expected.add(id);
  }

  forgetChild(id: string): void {
    this.expected.delete(id);
  }

  /** Starts an activation. `state` overrides the defaults, which describe a new one in the foreground. */
  begin(agent: Agent, waiter?: Agent, state: Partial<ActivationState> = {}): RunningAgent {
    const fresh = { callId: null, background: false, admitted: false, turnsBefore: agent.state.turns };
    agent.activate({ ...fresh, ...state, waiter: waiter?.id });
    this.running.set(agent, { agent, waiter, waits: 0, isClosing: false });
    this.forgetChild(agent.id);
    if (this.awaitsPrompt) this.timeLimit.count();
    if (this.haltCause) agent.activation.interrupt("stopped", this.haltCause);
    return agent;
  }

  /** Ends an activation, and wakes those that may be waiting for it. */
  end(agent: RunningAgent): void {
    const { waiter } = this.running.get(agent)!;
    this.slots.release(agent);
    this.running.delete(agent);
    agent.deactivate();
    this.pauseIfIdle();
    for (const other of [waiter, agent.parent]) if (other) this.wake(other);
  }

  /** Resolves once the agent may work, or is interrupted. */
  takeSlot(agent: RunningAgent): Promise<void> | undefined {
    return this.slots.acquire(agent, agent.activation.signal);
  }

  /** What every request to `provider` passes through. */
  getPacer(provider: string): Pacer {
    const pacer = this.pacers.get(provider) ?? new Pacer(this.effects, this.limits.retries);
    this.pacers.set(provider, pacer);
    return pacer;
  }

  /** Marks an agent as taking no more turns. */
  close(agent: RunningAgent): void {
    this.running.get(agent)!.isClosing = true;
  }

  /** Whether an agent will still read what is posted to it. */
  isOpen(agent: Agent): boolean {
    return agent.isRunning() && !agent.activation.signal.aborted && this.running.get(agent)?.isClosing === false;
  }

  post(agent: Agent, ...blocks: Block[]): void {
    agent.update({ inbox: [...agent.state.inbox, ...blocks] });
    this.wake(agent);
  }

  /** The running agents that `agent` must not end before. */
  runningUnder(agent: Agent): RunningAgent[] {
    return [...this.running.values()].filter((other) => other.agent.parent === agent || other.waiter === agent)
      .map((other) => other.agent);
  }

  /** Has `agent` wait, holding no slot, for work that other agents do. */
  async waitFor<T>(agent: Agent, work: () => Promise<T>): Promise<T> {
    const running = this.running.get(agent)!;
    this.slots.release(agent);
    running.waits++;
    try {
      return await work();
    } finally {
      running.waits--;
    }
  }

  /** Waits until nothing runs under `agent`, or `isReady` holds after a post or an interruption. */
  async waitForChildren(agent: Agent, isReady: () => boolean = () => false): Promise<void> {
    while (!isReady() && this.runningUnder(agent).length) {
      await this.waitFor(agent, () => new Promise<void>((resolve) => this.running.get(agent)!.wake = resolve));
    }
  }

  /** Waits for a program's next prompt. That time is not counted, unless an operator has set a child to work. */
  async waitForPrompt(arrival: Promise<void>): Promise<void> {
    this.awaitsPrompt = true;
    this.pauseIfIdle();
    await arrival;
    this.awaitsPrompt = false;
    this.timeLimit.count();
  }

  /** Interrupts an agent and all that runs under it. */
  stop(agent: Agent, status: AgentStatus, failure: Failure): void {
    agent.activation?.interrupt(status, failure);
    this.wake(agent);
    for (const child of this.runningUnder(agent)) this.stop(child, "stopped", failure);
  }

  /** Ends the whole run. The first cause stands. */
  halt(failure: Failure): void {
    if (this.haltCause) return;
    this.haltCause = failure;
    for (const { agent } of this.running.values()) agent.activation.interrupt("stopped", failure);
    for (const agent of this.running.keys()) this.wake(agent);
    this.halting.resolve();
  }

  private pauseIfIdle(): void {
    if (this.awaitsPrompt && ![...this.running.keys()].some((agent) => agent.parent)) this.timeLimit.pause();
  }

  private wake(agent: Agent): void {
    this.running.get(agent)?.wake?.();
  }
}
