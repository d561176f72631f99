import { byId, restoredState } from "../core/runs/agent_state.ts";
import type { Denial, Notice, Result, StreamEvent } from "../core/runs/events.ts";
import type { AgentHistory, AgentState, Charge, History, Line, ResumableHistory, Span } from "../core/runs/history.ts";
import { addUsage } from "../core/models/usage.ts";
import { isToolUse, type Message, type ToolUse } from "../core/models/messages.ts";
import { parseAgentId } from "./format.ts";
import type { Journal, Recording } from "./journal.ts";
import { readDenialRule } from "./migrations.ts";

const SPAN_KINDS: readonly Span["kind"][] = ["model", "tool", "hook"];

/** What to keep of one of an agent's messages. All of them together may be too large for memory. */
export type KeepMessage<Kept> = (message: Message, agentId: string) => Kept;

export function keepNothing(): null {
  return null;
}

/** The history that a journal holds, whatever wrote it. It stops before the first line for which `isCut` is true. */
export async function readHistory<Kept>(
  journal: Recording,
  keep: KeepMessage<Kept>,
  isCut?: (line: Line) => boolean,
): Promise<History<Kept>> {
  const reader = new HistoryReader(journal, keep);
  await feed(journal, reader, isCut);
  return reader.history;
}

/** As `readHistory`, with each agent's context. */
export async function readResumableHistory(
  journal: Recording,
  keep: KeepMessage<unknown> = keepNothing,
  isCut?: (line: Line) => boolean,
): Promise<ResumableHistory> {
  const contexts = new Map<string, Message[]>();
  const reader = new HistoryReader(journal, keep, contexts);
  await feed(journal, reader, isCut);
  return { ...reader.history, contexts };
}

async function feed<Kept>(
  journal: Recording,
  reader: HistoryReader<Kept>,
  isCut?: (line: Line) => boolean,
): Promise<void> {
  for await (const entries of journal.entries()) {
    for (const { line, number } of entries) {
      if (isCut?.(line)) return;
      reader.add(line, number);
    }
  }
}

/** Folds a journal's lines into a `History`. It runs no session, so it works for every engine. */
export class HistoryReader<Kept = unknown> {
  private readonly agents = new Map<string, AgentHistory<Kept>>();
  /** By agent, the calls in its last message. */
  private readonly lastCalls = new Map<string, ToolUse[]>();
  private readonly openSpans = new Map<string, Span>();
  private readonly denials: Denial[];
  private readonly progress: History["progress"] = [];
  private now: number;
  private result?: Result;

  /** `contexts`, if given, is kept up to date with the messages that each agent's model sees. */
  constructor(
    private readonly journal: Pick<Journal, "start" | "engine" | "blame">,
    private readonly keep: KeepMessage<Kept>,
    private readonly contexts?: Map<string, Message[]>,
  ) {
    const { earlier, carried } = journal.start;
    this.now = carried?.elapsedMs ?? 0;
    try {
      this.denials = [...carried?.denials ?? []];
      for (const saved of earlier) {
        const { id, history, unfinished } = saved;
        this.agents.set(id, {
          ...this.newAgent(id, restoredState(saved, this.now)),
          inherited: history.length,
          spawnCallId: unfinished?.spawnCallId,
          stop: unfinished?.stop ?? null,
          results: [...unfinished?.results ?? []],
          charges: carried?.charges.filter(({ agent }) => agent === id) ?? [],
        });
        for (const message of history) this.addMessage(id, message);
      }
    } catch (error) {
      throw journal.blame(error, 1);
    }
  }

  get history(): History<Kept> {
    const { journal: { start }, denials, progress, now, result } = this;
    return { start, agents: [...this.agents.values()].sort(byId), denials, progress, elapsedMs: now, result };
  }

  agent(id: string): AgentHistory<Kept> | undefined {
    return this.agents.get(id);
  }

  /** Throws if no earlier line has introduced the agent, which only a damaged journal can cause. */
  requireAgent(id: string): AgentHistory<Kept> {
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
        this.addMessage(line.agent, line.message);
        agent.results = [];
        if (line.message.role === "assistant") agent.stop = line.stop ?? null;
        return;
      }
      case "context":
        this.requireAgent(line.agent);
        return void this.contexts?.set(line.agent, [...line.messages]);
      case "result":
        return void this.requireAgent(line.agent).results.push(line.result);
      case "charge": {
        const { type: _, ...charge } = line;
        return addCharge(this.requireAgent(line.agent).charges, charge);
      }
      case "end":
        return void (this.result = line.result);
    }
  }

  private newAgent(id: string, state: AgentState): AgentHistory<Kept> {
    this.contexts?.set(id, []);
    this.lastCalls.delete(id);
    return { id, state, messages: [], inherited: 0, stop: null, results: [], charges: [], spans: [], wentLive: [] };
  }

  private addMessage(id: string, message: Message): void {
    this.requireAgent(id).messages.push(this.keep(message, id));
    this.contexts?.get(id)?.push(message);
    this.lastCalls.set(id, message.content.filter(isToolUse));
  }

  private changeAgent(id: string, change: Partial<AgentState>): void {
    const agent = this.agents.get(id) ?? this.newAgent(id, change as AgentState);
    this.agents.set(id, agent);
    agent.state = { ...agent.state, ...change };
    // An agent gets its system prompt only after it is spawned.
    if (agent.state.system === undefined) agent.spawnCallId ??= change.activation?.callId ?? undefined;
  }

  private addEvent(event: StreamEvent): void {
    if (event.type !== "system" || event.subtype !== "permission_denied") return;
    const [agent_id, tool_use_id] = [String(event.agent_id), String(event.tool_use_id)];
    const calls = this.lastCalls.get(agent_id);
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

function addCharge(sums: Charge[], charge: Charge): void {
  const at = sums.findIndex(({ model }) => model === charge.model);
  const sum = sums[at];
  const usage = addUsage(charge.usage, sum?.usage);
  sums[sum ? at : sums.length] = { ...charge, usage, cost: charge.cost + (sum?.cost ?? 0) };
}
