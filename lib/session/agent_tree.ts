import { byId, getParentId, MAIN_ID } from "../core/runs/agent_state.ts";
import type { EffectPort } from "../core/runs/effects.ts";
import { findAgentWorktree } from "../core/agents/agent_scope.ts";
import type { Profile } from "../core/runs/profile.ts";
import type { Start } from "../core/runs/start.ts";
import { Agent } from "./agent.ts";

/** Every agent of the session, those of earlier runs included. */
export class AgentTree {
  private readonly agents = new Map<string, Agent>();

  constructor(
    private readonly start: Pick<Start, "earlier" | "cwd">,
    private readonly port: Pick<EffectPort, "note" | "now" | "shelve">,
  ) {
    for (const saved of start.earlier) {
      this.agents.set(saved.id, Agent.restore(saved, this.get(getParentId(saved.id)), port));
    }
  }

  get main(): Agent {
    return this.agents.get(MAIN_ID)!;
  }

  get(id: string): Agent | undefined {
    return this.agents.get(id);
  }

  /** In tree order. */
  all(): Agent[] {
    return [...this.agents.values()].sort(byId);
  }

  add(id: string, profile: Profile): Agent {
    const agent = Agent.create(id, this.get(getParentId(id)), profile, this.port);
    this.agents.set(id, agent);
    return agent;
  }

  /** For a child whose spawn was refused. */
  remove({ id }: Agent): void {
    this.agents.delete(id);
    this.port.note({ type: "removed", agent: id });
  }

  getWorkspace(agent: Agent): string {
    return findAgentWorktree(agent.lineage)?.path ?? this.start.cwd;
  }
}
