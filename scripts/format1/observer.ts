/** Turns what the released session does into facts. The patches in `generate.ts` call it. */
import type { Fields } from "released/core/data.ts";
import type { ToolOutcome } from "released/core/effects.ts";
import { toolResult } from "released/core/messages.ts";
import type { Nanos, ReportedUsage, Usage } from "released/core/models/usage.ts";
import type { SavedAgent } from "released/core/profile.ts";
import { firstDifference } from "released/journal/difference.ts";
import type { Agent } from "released/session/agent.ts";
import type { Run } from "released/session/run.ts";
import type { AgentState, Ending, Fact, RunState } from "../../lib/core/history.ts";

/** What a reader of the facts so far knows of an agent, and the state that the released session does not keep. */
interface Tracked {
  reported: Partial<AgentState>;
  reportedMessages: number;
  ending: Ending | null;
  turnsBefore: number;
  /** The released session marks only children as admitted. */
  isAdmittedRoot: boolean;
  backgroundCommands: string[];
}

const EMPTY_RUN_STATE: RunState = {
  activation: null,
  ending: null,
  turns: 0,
  requests: 0,
  shellDir: null,
  backgroundCommands: [],
  flags: [],
  keptWorktree: null,
};

export class Observer {
  private readonly tracked = new Map<string, Tracked>();
  private run?: Run;
  private fault?: { error: unknown };

  constructor(private readonly emit: (fact: Fact) => void) {}

  /** An activation began. A fork's inherited messages are reported here. */
  began(run: Run, agent: Agent): void {
    this.guard(() => {
      if (!this.run) run.start.earlier.forEach((saved) => this.tracked.set(saved.id, track(saved)));
      this.run = run;
      const tracked = this.tracked.get(agent.id) ?? track();
      this.tracked.set(agent.id, { ...tracked, ending: null, turnsBefore: agent.account?.turns ?? 0 });
      this.reportState(agent);
      this.reportMessages(agent);
    });
  }

  admitted(root: Agent): void {
    this.guard(() => this.tracked.get(root.id)!.isAdmittedRoot = true);
  }

  /** A review's summary is left out of the ending: it belongs to the result. */
  ended(run: Run, agent: Agent, { summary: _summary, ...ending }: Ending & { summary?: unknown }): void {
    this.guard(() => {
      if (run.agents.has(agent.id)) {
        this.tracked.get(agent.id)!.ending = ending;
        return this.reportState(agent);
      }
      this.tracked.delete(agent.id);
      this.emit({ type: "removed", agent: agent.id });
    });
  }

  told(agent: Agent): void {
    this.guard(() => this.reportMessages(agent));
  }

  heard(agent: Agent, stop: string | null): void {
    this.guard(() => this.reportMessages(agent, { stop }));
  }

  callEnded(agent: Agent, callId: string, outcome: ToolOutcome): void {
    this.guard(() =>
      this.emit({ type: "result", agent: agent.id, result: toolResult(callId, outcome.text, !!outcome.isError) })
    );
  }

  /** A response with `iterations` is charged once for each, and each charge has only its own share of the usage. */
  charged(agent: Agent, model: string, reported: ReportedUsage, share: Usage, cost: Nanos): void {
    this.guard(() =>
      this.emit({ type: "charge", agent: agent.id, model, usage: reported.iterations?.length ? share : reported, cost })
    );
  }

  /** An ask is in the journal, so it may have started. */
  asked(key: string, { kind, tool, input }: Fields): void {
    if (kind !== "tool" || tool !== "Bash" || input.run_in_background !== true) return;
    const id = key.slice(0, key.indexOf(":"));
    const tracked = this.tracked.get(id)!;
    tracked.backgroundCommands = [...tracked.backgroundCommands, String(input.command)];
    this.reportState(this.run!.agents.get(id)!);
  }

  /** Reports whatever else has changed. Call it once the session has done all that a delivery lets it. */
  catchUp(): void {
    for (const agent of this.run!.agents.values()) this.reportState(agent);
  }

  throwIfFaulty(): void {
    if (this.fault) throw this.fault.error;
  }

  /** Keeps a bug of this file out of the session, where it would pass for a divergence or for damage. */
  private guard(observe: () => void): void {
    try {
      observe();
    } catch (error) {
      this.fault ??= { error };
    }
  }

  private reportState(agent: Agent): void {
    const tracked = this.tracked.get(agent.id)!;
    const changes = Object.entries(stateOf(agent, tracked)).filter(([key, value]) =>
      value !== undefined &&
      (!(key in tracked.reported) || firstDifference(tracked.reported[key as keyof AgentState], value))
    );
    if (!changes.length) return;
    const state: Partial<AgentState> = Object.fromEntries(changes);
    Object.assign(tracked.reported, state);
    this.emit({ type: "agent", agent: agent.id, state });
  }

  private reportMessages({ id, history }: Agent, extra: { stop?: string | null } = {}): void {
    const tracked = this.tracked.get(id)!;
    while (tracked.reportedMessages < history.length) {
      this.emit({ type: "message", agent: id, message: history[tracked.reportedMessages++], ...extra });
    }
  }
}

/** A reader knows an agent of an earlier run from the header, and nothing of a new one. */
function track(saved?: SavedAgent): Tracked {
  const unreported = { ending: null, turnsBefore: 0, isAdmittedRoot: false, backgroundCommands: [] };
  if (!saved) return { ...unreported, reported: {}, reportedMessages: 0 };
  const { id: _id, history, idleLeftMs, ...lasting } = saved;
  const reported = { ...lasting, ...EMPTY_RUN_STATE, releaseAt: idleLeftMs ?? null };
  return { ...unreported, reported, reportedMessages: history.length };
}

/** It reads `account`, never `row`: that getter would add the agent to the result. */
function stateOf(agent: Agent, tracked: Tracked): AgentState {
  const { activation, account } = agent;
  return {
    profile: agent.profile,
    tools: agent.tools,
    ownTools: agent.ownTools,
    system: agent.system || undefined,
    // The session changes this list in place.
    inbox: [...agent.inbox],
    status: agent.status,
    spawned: agent.spawned,
    worktree: agent.worktree,
    activation: activation
      ? {
        ...activation.waiter && { waiter: activation.waiter.id },
        callId: activation.callId,
        background: activation.background,
        admitted: activation.admitted || tracked.isAdmittedRoot,
        turnsBefore: tracked.turnsBefore,
        ...activation.interruption && { interruption: activation.interruption },
      }
      : null,
    ending: tracked.ending,
    turns: account?.turns ?? 0,
    requests: account?.requests ?? 0,
    shellDir: agent.shellDir ?? null,
    backgroundCommands: tracked.backgroundCommands,
    flags: account?.flags ?? [],
    keptWorktree: account?.kept ?? null,
    offered: agent.wireTools?.map(({ name }) => name),
    releaseAt: agent.releaseAt === Infinity ? null : agent.releaseAt,
  };
}
