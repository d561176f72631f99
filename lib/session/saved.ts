import { isToolUse, type Message, toolResult } from "../core/messages.ts";
import type { SavedAgent } from "../core/profile.ts";
import { Agent } from "./agent.ts";
import { byId } from "./ledger.ts";
import type { Run } from "./run.ts";

/** The agents as a later run will find them. One that a crash caught running counts as stopped. */
export function saveAgents(run: Run): SavedAgent[] {
  return [...run.agents.values()].filter((agent) => agent.system || !agent.parent).sort(byId).map((agent) => {
    const { id, profile, tools, ownTools, system, inbox, spawned, worktree, activation } = agent;
    const releaseAt = activation ? (agent.isEphemeral ? 0 : Infinity) : agent.releaseAt;
    return {
      id,
      profile,
      tools,
      ownTools,
      system,
      inbox,
      spawned,
      worktree,
      history: withCallsClosed(agent.history, run.say("mayHaveHappened")),
      status: activation ? "stopped" : agent.status,
      idleLeftMs: releaseAt === Infinity ? undefined : Math.max(0, releaseAt - run.gate.now()),
    };
  });
}

function withCallsClosed(history: Message[], note: string): Message[] {
  const open = history.at(-1)?.content.filter(isToolUse) ?? [];
  return open.length
    ? [...history, { role: "user", content: open.map(({ id }) => toolResult(id, note, true)) }]
    : history;
}

export function restoreAgents(run: Run): void {
  for (const { id, profile, history, inbox, idleLeftMs, ...rest } of run.start.earlier) {
    const agent = new Agent(id, run.agents.get(id.replace(/\.?\d+$/, "")), profile);
    const conversation = { history: [...history], window: [...history], inbox: [...inbox] };
    run.agents.set(id, Object.assign(agent, rest, conversation, { releaseAt: idleLeftMs ?? Infinity }));
  }
}
