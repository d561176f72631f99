import { isReleased } from "../../core/runs/agent_state.ts";
import { defuse } from "../../core/text/defuse.ts";
import type { ToolOutcome } from "../../core/runs/effects.ts";
import { executionFailure } from "../../core/runs/failure.ts";
import { text } from "../../core/models/messages.ts";
import { toolError } from "../../core/agents/call.ts";
import { say } from "../../core/text/wording.ts";
import type { Agent } from "../agent.ts";
import type { Run } from "../run.ts";

/** Who operates a child: one of its ancestors, or a person, who reaches every agent. */
export type Caller = Agent | "operator";

/** Sends to, stops, releases and lists agents, for the model's tools and for `deputy tasks` alike. */
export class Control {
  constructor(private readonly run: Pick<Run, "start" | "tree" | "effects" | "scheduler" | "spawner">) {}

  /** A running agent reads the message before its next turn. One that has ended continues in the background. */
  async send(caller: Caller, id: string, message: string, callId?: string): Promise<ToolOutcome> {
    const { scheduler, spawner } = this.run;
    const agent = this.find(caller, id);
    if (!agent) return toolError(say("noSuchAgent", { id }));
    if (agent.isEphemeral) return toolError(say("agentEphemeral", { id }));
    if (!message.trim()) return toolError(say("emptyPrompt"));
    while (agent.parent && agent.activation && !scheduler.isOpen(agent)) await agent.activation.done;
    if (scheduler.isOpen(agent)) {
      scheduler.post(agent, text(envelope(caller, message)));
      return { text: say("messageQueued", { id }) };
    }
    let waiter = caller === "operator" ? agent.parent : caller;
    while (caller === "operator" && waiter && !scheduler.isOpen(waiter)) waiter = waiter.parent;
    if (!waiter || !scheduler.isOpen(waiter)) return toolError(say("sessionEnding"));
    const obstacle = this.findObstacle(agent);
    if (obstacle) return toolError(obstacle);
    const assignment = { message: envelope(caller, message), waiter, background: true, callId };
    return await spawner.delegate(agent, assignment, { tool_name: "SendMessage", tool_input: { to: id, message } });
  }

  /** Why an agent that has ended cannot be continued, if it cannot. */
  findObstacle(agent: Agent): string | undefined {
    const { start, tree, effects, scheduler } = this.run;
    const { id, worktreeOwner: owner } = agent;
    if (tree.get(id) !== agent) return say("noSuchAgent", { id });
    if (isReleased(agent.state, effects.now())) {
      return say(agent.isEphemeral ? "agentEphemeral" : "agentReleased", { id });
    }
    if (owner && owner !== agent && !owner.activation) return say("agentHomeless", { id, owner: owner.id });
    return scheduler.isFull ? say("tooManyLive", { limit: start.config.limits.live }) : undefined;
  }

  /** Interrupts an agent. Its report reaches its waiter as any other would. */
  async stop(caller: Caller, id: string): Promise<ToolOutcome> {
    const agent = this.find(caller, id);
    if (!agent) return toolError(say("noSuchAgent", { id }));
    if (!agent.activation) return toolError(say("agentIdle", { id, status: agent.state.status }));
    const { done } = agent.activation;
    this.run.scheduler.stop(
      agent,
      "stopped",
      executionFailure("stopped", say("stoppedBy", { who: nameCaller(caller) })),
    );
    const status = agent.parent ? (await done).status : "stopped";
    return { text: say("agentLine", { id, type: agent.profile.type, status }) };
  }

  async release(caller: Caller, id: string): Promise<ToolOutcome> {
    const agent = this.find(caller, id);
    if (!agent?.parent) return toolError(say("noSuchAgent", { id }));
    if (agent.activation && agent.isEphemeral) return toolError(say("agentEphemeral", { id }));
    while (agent.activation) await this.stop(caller, id);
    if (this.find(caller, id)) {
      agent.update({ releaseAt: Math.min(agent.state.releaseAt ?? Infinity, this.run.effects.now()) });
    }
    return { text: say("released", { id }) };
  }

  list(caller: Agent): ToolOutcome {
    const { tree, effects } = this.run;
    const lines = tree.all().filter((agent) => agent.descendsFrom(caller)).map(({ id, state }) => {
      const tag = isReleased(state, effects.now()) ? `, ${say("releasedTag")}` : "";
      return say("agentLine", {
        id,
        type: state.profile.type,
        status: state.activation ? "running" : state.status + tag,
      });
    });
    return { text: lines.join("\n") || say("noAgents") };
  }

  /** Ctrl+B: the main agent stops waiting for the children of its tool calls. */
  moveToBackground(): void {
    const { tree: { main }, scheduler } = this.run;
    for (const { activation, isEphemeral, profile } of scheduler.runningUnder(main)) {
      const { waiter, admitted, callId } = activation.state;
      const mayDetach = callId !== null && !isEphemeral && !profile.step;
      if (waiter === main.id && admitted && mayDetach) activation.detach();
    }
  }

  private find(caller: Caller, id: string): Agent | undefined {
    const agent = this.run.tree.get(id.trim());
    return caller === "operator" || agent?.descendsFrom(caller) ? agent : undefined;
  }
}

/** A message as its receiver reads it. An agent's text is defused; a person's is not. */
export function envelope(caller: Caller, message: string): string {
  return say("message", { from: nameCaller(caller), text: caller === "operator" ? message : defuse(message).text });
}

function nameCaller(caller: Caller): string {
  return caller === "operator" ? say("operator") : say("agentName", { id: caller.id });
}
