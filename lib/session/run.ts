import type { Config } from "../core/config.ts";
import type { EffectKind, Gate, Outcome, Request } from "../core/effects.ts";
import { type AgentStatus, type Denial, EXIT, type Listener } from "../core/events.ts";
import { NANOS_PER_USD } from "../core/models/usage.ts";
import type { Start } from "../core/start.ts";
import type { ToolRegistry } from "../core/tools/sanitize.ts";
import type { ExternalTool } from "../core/tools/specs.ts";
import { type Say, speaker } from "../core/wording.ts";
import type { Agent, Failure } from "./agent.ts";
import { Budget } from "./budget.ts";
import { Ledger } from "./ledger.ts";
import { Reporter } from "./reporter.ts";
import { Slots } from "./slots.ts";

/** How long a closing hook may hold up a run that has been halted. */
export const GRACE_MS = 5000;

/** What the agents of one run share. */
export class Run {
  readonly config: Config;
  readonly say: Say;
  readonly report: Reporter;
  readonly ledger: Ledger;
  readonly slots: Slots;
  readonly budget?: Budget;

  readonly agents = new Map<string, Agent>();
  /** The agents that have not settled, the main one included. */
  readonly active = new Set<Agent>();
  /** Ids of children that have been called for and are still being approved. */
  readonly expected = new Set<string>();
  spawns = 0;

  /** The session's MCP and in-process tools. */
  external: ExternalTool[] = [];
  registry: ToolRegistry = { names: [], deferred: [] };

  halted?: Failure;
  /** Aborts the closing hooks that were under way when the run was halted. */
  readonly grace: AbortController = new AbortController();
  /** Aborts the run's own timers. */
  readonly over: AbortController = new AbortController();

  private readonly steps = new WeakMap<Agent, { turn: number; counts: Map<string, number> }>();

  constructor(readonly start: Start, readonly gate: Gate, listener: Listener) {
    this.config = start.config;
    this.say = speaker(start.wording);
    this.report = new Reporter(start, listener);
    this.ledger = new Ledger(start.config.models.prices);
    this.slots = new Slots(start.config.limits.concurrent);
    const cap = start.options.maxBudgetUsd;
    if (cap !== undefined) this.budget = new Budget(Math.floor(cap * NANOS_PER_USD), () => this.working());
  }

  get main(): Agent {
    return this.agents.get("0")!;
  }

  /** Asks under the key `agent:turn:step`, numbered if that turn has had the step before. */
  ask<K extends EffectKind>(
    agent: Agent,
    step: string,
    request: Request<K> & { kind: K },
    signal?: AbortSignal,
  ): Promise<Outcome<K>> {
    const turn = agent.row.turns;
    if (this.steps.get(agent)?.turn !== turn) this.steps.set(agent, { turn, counts: new Map() });
    const { counts } = this.steps.get(agent)!;
    const count = counts.set(step, (counts.get(step) ?? 0) + 1).get(step)!;
    return this.gate.ask(`${agent.id}:${turn}:${step}${count > 1 ? `#${count}` : ""}`, request, signal);
  }

  /** Resolves to true after `ms` of logical time, or to false once `signal` aborts. */
  async sleep(agent: Agent, step: string, ms: number, signal: AbortSignal): Promise<boolean> {
    const outcome = await this.ask(agent, step, { kind: "timer", at: this.gate.now() + ms }, signal);
    return !("cancelled" in outcome) && !signal.aborted;
  }

  /** The unsettled agents that `agent` must not finish before. */
  runningUnder(agent: Agent): Agent[] {
    return [...this.active].filter((other) => other.parent === agent || other.activation?.waiter === agent);
  }

  /** Interrupts an agent and all that runs under it. */
  stop(agent: Agent, status: AgentStatus, failure: Failure): void {
    agent.activation?.interrupt(status, failure);
    agent.wake?.();
    for (const child of this.runningUnder(agent)) this.stop(child, "stopped", failure);
  }

  /** Ends the whole run. The first cause stands. */
  halt(failure: Failure): void {
    if (this.halted) return;
    this.halted = failure;
    for (const agent of this.active) agent.activation?.interrupt("stopped", failure);
    for (const agent of this.active) agent.wake?.();
    if (this.over.signal.aborted) return;
    this.sleep(this.main, "grace", GRACE_MS, this.over.signal).then(() => this.grace.abort());
  }

  recordDenial(agent: Agent, call: Omit<Denial, "agent_id" | "reason">, reason: string): void {
    this.ledger.denials.push({ ...call, agent_id: agent.id, reason });
    const { tool_name, tool_use_id } = call;
    this.report.system("permission_denied", { tool_name, tool_use_id, agent_id: agent.id, message: reason });
    this.report.warn(`agent ${agent.id} was denied ${tool_name}: ${reason}`);
  }

  workspaceOf(agent: Agent): string {
    return agent.isolatedAs?.worktree?.path ?? this.start.cwd;
  }

  private working(): number {
    const ready = [...this.active].filter((agent) => !agent.waits && !this.slots.isQueued(agent));
    return Math.min(ready.length + this.expected.size, this.config.limits.concurrent + 1);
  }
}

/** A failure that leaves no trustworthy result. */
export function untrusted(terminalReason: string, message: string): Failure {
  return { subtype: "error_during_execution", exitCode: EXIT.untrusted, terminalReason, message };
}
