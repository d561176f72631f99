/** What the next run of a session starts from, worked out from the last run's history. */
import { MAIN_ID } from "./agent_state.ts";
import type { AgentHistory, ResumableHistory } from "./history.ts";
import { isToolUse, type Message, toolResult } from "../models/messages.ts";
import type { SavedAgent, UnfinishedAgent } from "./profile.ts";
import type { Start } from "./start.ts";
import { say } from "../text/wording.ts";

/** The agents for a run with a new job. One that a kill caught running counts as stopped. */
export function savedAgents({ agents, contexts, elapsedMs }: ResumableHistory): SavedAgent[] {
  return agents.filter(({ id, state }) => state.system !== undefined || id === MAIN_ID).map((agent) => {
    const context = contexts.get(agent.id) ?? [];
    const saved = savedAgent(agent, agent.state.deferred ? context : withCallsClosed(agent, context), elapsedMs);
    if (!agent.state.activation) return saved;
    const isEphemeral = agent.state.profile.ttlMs !== undefined;
    return { ...saved, status: "stopped", idleLeftMs: isEphemeral ? 0 : undefined };
  });
}

/** The start of a run that finishes the job of `history`, from where each agent was. */
export function planContinuation({ start, agents, contexts, denials, elapsedMs }: ResumableHistory): Start {
  // A child that had not been admitted is spawned anew, so that the hooks that guard it run.
  const known = agents.filter(({ id, state }) =>
    id === MAIN_ID || state.system !== undefined || state.activation?.admitted
  );
  const earlier = known.map((agent) => ({
    ...savedAgent(agent, contexts.get(agent.id) ?? [], elapsedMs),
    unfinished: saveUnfinished(agent),
  }));
  const charges = known.flatMap(({ charges }) => charges);
  const held = agents.reduce((sum, { state }) => sum + (state.held ?? 0), start.carried?.held ?? 0);
  return { ...start, run: start.run + 1, earlier, carried: { elapsedMs, charges, held, denials } };
}

function savedAgent({ id, state }: AgentHistory, history: Message[], now: number): SavedAgent {
  const { profile, tools, ownTools, system, inbox, status, spawned, worktree, releaseAt } = state;
  const idleLeftMs = releaseAt === null ? undefined : Math.max(0, releaseAt - now);
  return {
    id,
    profile,
    tools,
    ownTools,
    system,
    inbox,
    status,
    spawned,
    worktree,
    ...state.deferred && { deferred: state.deferred },
    history,
    idleLeftMs,
  };
}

function saveUnfinished({ id, state, spawnCallId, stop, results, spans }: AgentHistory): UnfinishedAgent {
  const { ending, shellDir, backgroundCommands, flags, keptWorktree, reused } = state;
  const goesOn = state.activation?.admitted && (!ending || id === MAIN_ID);
  // A request that was never answered is made again, as the same turn.
  const unanswered = spans.some(({ kind, to }) => kind === "model" && to === undefined) ? 1 : 0;
  const counts = { turns: state.turns - unanswered, requests: state.requests - unanswered };
  const activation = goesOn ? state.activation : null;
  return {
    state: { activation, ending, ...counts, shellDir, backgroundCommands, flags, keptWorktree, reused },
    spawnCallId,
    stop,
    results,
  };
}

/** The API refuses a conversation in which a call has no result. */
function withCallsClosed({ results }: AgentHistory, context: Message[]): Message[] {
  const open = context.at(-1)?.content.filter(isToolUse) ?? [];
  const content = open.map(({ id }) =>
    results.find(({ tool_use_id }) => tool_use_id === id) ?? toolResult(id, say("mayHaveHappened"), true)
  );
  return open.length ? [...context, { role: "user", content }] : context;
}
