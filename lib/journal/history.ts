import { byId, restoredState } from "../core/runs/agent_state.ts";
import type { Denial, Notice, Result, StreamEvent } from "../core/runs/events.ts";
import type { AgentHistory, AgentState, History, Line, Span } from "../core/runs/history.ts";
import { isToolUse } from "../core/models/messages.ts";
import { parseAgentId } from "./format.ts";
import type { Journal, Recording } from "./journal.ts";
import { readDenialRule } from "./migrations.ts";

const SPAN_KINDS: readonly Span["kind"][] = ["model", "tool", "hook"];

/** The history that a journal holds, whatever wrote it. With `isCut`, it stops before the first line for which that is true. */
export async function readHistory(journal: Recording, isCut?: (line: Line) => boolean): Promise<History> {
  const reader = new HistoryReader(journal);
  for await (const entries of journal.entries()) {
    for (const { line, number } of entries) {
      if (isCut?.(line)) return reader.history;
      reader.add(line, number);
    }
  }
  return reader.history;
}

/** Folds a journal's lines into a `History`. It runs no session, so it works for every engine. */
export class HistoryReader {
  private readonly agents = new Map<string, AgentHistory>();
  private readonly openSpans = new Map<string, Span>();
  private readonly denials: Denial[];
  private readonly progress: History["progress"] = [];
  private now: number;
  private result?: Result;

  constructor(private readonly journal: Pick<Journal, "start" | "engine" | "blame">) {
    const { earlier, carried } = journal.start;
    this.now = carried?.elapsedMs ?? 0;
    try {
      this.denials = [...carried?.denials ?? []];
      for (const saved of earlier) {
        const { id, history, unfinished } = saved;
        this.agents.set(id, {
          ...newAgent(id, restoredState(saved, this.now)),
          messages: [...history],
          inherited: history.length,
          context: [...history],
          spawnCallId: unfinished?.spawnCallId,
          stop: unfinished?.stop ?? null,
          results: [...unfinished?.results ?? []],
          charges: carried?.charges.filter(({ agent }) => agent === id) ?? [],
        });
      }
    } catch (error) {
      throw journal.blame(error, 1);
    }
  }

  get history(): History {
    const { journal: { start }, denials, progress, now, result } = this;
    return { start, agents: [...this.agents.values()].sort(byId), denials, progress, elapsedMs: now, result };
  }

  agent(id: string): AgentHistory | undefined {
    return this.agents.get(id);
  }

  /** Throws if no earlier line has introduced the agent, which only a damaged journal can cause. */
  requireAgent(id: string): AgentHistory {
    const agent = this.agents.get(id);
    if (!agent) throw new Error(`no earlier line introduces agent ${id}`);
    return agent;
  }

  add(line: Line, number: number): void {
    try {
      this.apply(line);
    } catch (error) {
      throw this.journal.blame(error, number);
    }
  }

  private apply(line: Line): void {
    if ("at" in line) this.now = Math.max(this.now, line.at);
    switch (line.type) {
      case "ask": {
        const kind = SPAN_KINDS.find((kind) => kind === line.request.kind);
        return kind && this.openSpan(line.key, parseAgentId(line.key), kind);
      }
      case "got":
        if ("live" in line.outcome && line.outcome.live.reason) {
          const { wentLive, messages } = this.requireAgent(parseAgentId(line.key));
          wentLive.push({ after: messages.length, reason: line.outcome.live.reason });
        }
        return this.closeSpan(line.key);
      case "event":
        return this.addEvent(line.event);
      case "notice":
        return this.addNotice(line.notice);
      case "agent":
        return this.changeAgent(line.agent, line.state);
      case "removed":
        return void this.agents.delete(line.agent);
      case "message": {
        const agent = this.requireAgent(line.agent);
        agent.messages.push(line.message);
        agent.context.push(line.message);
        agent.results = [];
        if (line.message.role === "assistant") agent.stop = line.stop ?? null;
        return;
      }
      case "context":
        return void (this.requireAgent(line.agent).context = [...line.messages]);
      case "result":
        return void this.requireAgent(line.agent).results.push(line.result);
      case "charge": {
        const { type: _, ...charge } = line;
        return void this.requireAgent(line.agent).charges.push(charge);
      }
      case "end":
        return void (this.result = line.result);
    }
  }

  private changeAgent(id: string, change: Partial<AgentState>): void {
    const agent = this.agents.get(id) ?? newAgent(id, change as AgentState);
    this.agents.set(id, agent);
    agent.state = { ...agent.state, ...change };
    // An agent gets its system prompt only after it is spawned.
    if (agent.state.system === undefined) agent.spawnCallId ??= change.activation?.callId ?? undefined;
  }

  private addEvent(event: StreamEvent): void {
    if (event.type !== "system" || event.subtype !== "permission_denied") return;
    const [agent_id, tool_use_id] = [String(event.agent_id), String(event.tool_use_id)];
    const calls = this.agents.get(agent_id)?.messages.at(-1)?.content.filter(isToolUse);
    this.denials.push({
      tool_name: String(event.tool_name),
      tool_use_id,
      tool_input: calls?.find(({ id }) => id === tool_use_id)?.input,
      agent_id,
      reason: String(event.message),
      rule: readDenialRule(event, this.journal.engine),
    });
  }

  private addNotice(notice: Notice): void {
    if (notice.kind === "started") this.openSpan(notice.agent.id, notice.agent.id, "activation");
    if (notice.kind === "settled") this.closeSpan(notice.agent.id);
    if (notice.kind === "phase" || notice.kind === "log") this.progress.push({ at: this.now, ...notice });
  }

  private openSpan(key: string, agentId: string, kind: Span["kind"]): void {
    const span = { kind, from: this.now };
    this.openSpans.set(key, span);
    this.agents.get(agentId)?.spans.push(span);
  }

  private closeSpan(key: string): void {
    const span = this.openSpans.get(key);
    if (span) span.to = this.now;
    this.openSpans.delete(key);
  }
}

function newAgent(id: string, state: AgentState): AgentHistory {
  return {
    id,
    state,
    messages: [],
    inherited: 0,
    context: [],
    stop: null,
    results: [],
    charges: [],
    spans: [],
    wentLive: [],
  };
}
