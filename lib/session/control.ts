import { defuse } from "../core/defuse.ts";
import type { ToolOutcome } from "../core/effects.ts";
import { text } from "../core/messages.ts";
import type { Agent } from "./agent.ts";
import { byId } from "./ledger.ts";
import { type Run, untrusted } from "./run.ts";
import { delegate, isFull } from "./spawn.ts";
import { failed } from "./tool_call.ts";

/** Who operates a child: one of its ancestors, or a person, who reaches every agent. */
export type Caller = Agent | "operator";

export function isReleased(run: Run, agent: Agent): boolean {
  return !agent.activation && run.gate.now() >= agent.releaseAt;
}

function find(run: Run, caller: Caller, id: string): Agent | undefined {
  const agent = run.agents.get(id.trim());
  return caller === "operator" || agent?.descendsFrom(caller) ? agent : undefined;
}

function nameOf(run: Run, caller: Caller): string {
  return caller === "operator" ? run.say("operator") : run.say("agentName", { id: caller.id });
}

export function envelope(run: Run, caller: Caller, message: string): string {
  return run.say("message", {
    from: nameOf(run, caller),
    text: caller === "operator" ? message : defuse(message).text,
  });
}

/** Why a settled agent cannot be continued, if it cannot. */
export function obstacleTo(run: Run, agent: Agent): string | undefined {
  const { id } = agent;
  const owner = agent.isolatedAs;
  if (isReleased(run, agent)) return run.say(agent.isEphemeral ? "agentEphemeral" : "agentReleased", { id });
  if (owner && owner !== agent && !owner.activation) return run.say("agentHomeless", { id, owner: owner.id });
  return isFull(run) ? run.say("tooManyLive", { limit: run.config.limits.live }) : undefined;
}

/** A running agent reads the message before its next turn. A settled one continues in the background. */
export async function sendMessage(
  run: Run,
  caller: Caller,
  id: string,
  message: string,
  callId?: string,
): Promise<ToolOutcome> {
  const { say } = run;
  const agent = find(run, caller, id);
  if (!agent) return failed(say("noSuchAgent", { id }));
  if (agent.isEphemeral) return failed(say("agentEphemeral", { id }));
  if (!message.trim()) return failed(say("emptyPrompt"));
  while (agent.parent && agent.activation && !isOpen(agent)) await agent.activation.done;
  if (isOpen(agent)) {
    agent.post(text(envelope(run, caller, message)));
    return { text: say("messageQueued", { id }) };
  }
  let waiter = caller === "operator" ? agent.parent : caller;
  while (caller === "operator" && waiter && !isOpen(waiter)) waiter = waiter.parent;
  if (!waiter || !isOpen(waiter)) return failed(say("sessionEnding"));
  const obstacle = obstacleTo(run, agent);
  if (obstacle) return failed(obstacle);
  const order = { message: envelope(run, caller, message), waiter, background: true, callId };
  return await delegate(run, agent, order, { tool_name: "SendMessage", tool_input: { to: id, message } });
}

function isOpen({ activation }: Agent): boolean {
  return !!activation && !activation.closing && !activation.interruption;
}

/** Interrupts an agent. Its report reaches its waiter as any other would. */
export async function stopAgent(run: Run, caller: Caller, id: string): Promise<ToolOutcome> {
  const agent = find(run, caller, id);
  if (!agent) return failed(run.say("noSuchAgent", { id }));
  if (!agent.activation) return failed(run.say("agentIdle", { id, status: agent.status }));
  const { done } = agent.activation;
  run.stop(agent, "stopped", untrusted("stopped", run.say("stoppedBy", { who: nameOf(run, caller) })));
  const status = agent.parent ? (await done).status : "stopped";
  return { text: run.say("agentLine", { id, type: agent.profile.type, status }) };
}

export async function releaseAgent(run: Run, caller: Caller, id: string): Promise<ToolOutcome> {
  const agent = find(run, caller, id);
  if (!agent?.parent) return failed(run.say("noSuchAgent", { id }));
  if (agent.activation && agent.isEphemeral) return failed(run.say("agentEphemeral", { id }));
  while (agent.activation) await stopAgent(run, caller, id);
  agent.releaseAt = Math.min(agent.releaseAt, run.gate.now());
  return { text: run.say("released", { id }) };
}

export function listAgents(run: Run, caller: Agent): ToolOutcome {
  const lines = [...run.agents.values()].filter((agent) => agent.descendsFrom(caller)).sort(byId).map((agent) => {
    const status = agent.activation
      ? "running"
      : isReleased(run, agent)
      ? `${agent.status}, ${run.say("releasedTag")}`
      : agent.status;
    return run.say("agentLine", { id: agent.id, type: agent.profile.type, status });
  });
  return { text: lines.join("\n") || run.say("noAgents") };
}

/** Ctrl+B: the main agent stops waiting for its children. */
export function moveToBackground(run: Run): void {
  if (run.start.job.kind !== "prompt") return;
  for (const { activation, isEphemeral } of run.runningUnder(run.main)) {
    if (activation?.waiter === run.main && activation.admitted && !isEphemeral) activation.detach();
  }
}
