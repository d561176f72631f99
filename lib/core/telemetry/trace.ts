/**
 * Telemetry: a run as an OpenTelemetry trace. This file folds the lines of a journal into spans. It copies names, ids
 * and numbers, and never what a user, a model or a tool wrote.
 */
import type { ProviderKind } from "../models/provider_settings.ts";
import { MAIN_ID } from "../runs/agent_state.ts";
import type { Fields } from "../data.ts";
import { isToolResult, isToolUse, type Message, type ToolResult, type ToolUse } from "../models/messages.ts";
import { addUsage, type Nanos, NO_USAGE, type Usage } from "../models/usage.ts";
import type { Outcome } from "../runs/effects.ts";
import type { Result } from "../runs/events.ts";
import type { AgentState, Charge, Line } from "../runs/history.ts";
import type { Start } from "../runs/start.ts";
import { BUILT_IN_NAMES, canonicalName } from "../tools/names.ts";
import { type Attributes, billAttributes, outcomeAttributes, providerName, runAttributes } from "./attributes.ts";

export interface TraceSpan {
  operation: "invoke_agent" | "chat" | "execute_tool";
  /** The agent's type, the model or the tool. */
  subject: string;
  /** Only the root span has none. */
  parent?: TraceSpan;
  /** Logical time, in milliseconds. */
  from: number;
  to?: number;
  /** A span that failed has `error.type`. */
  attributes: Attributes;
}

interface TracedAgent {
  state: Partial<AgentState>;
  activation?: TraceSpan;
  /** A journal stores only what differs from the agent's last request. */
  request: { provider?: unknown; model?: unknown; maxTokens?: unknown };
  /** The request that ended last, which the charges that follow are for. */
  answered?: TraceSpan;
  /** Its next assistant message is a response, and not one that a fork inherits. */
  hasReply?: boolean;
  /** The tool calls of its last response. */
  calls: TraceSpan[];
}

/** Makes the spans of one run. The same lines always give the same spans. */
export class TraceReader {
  /** Parents come before their children. */
  spans: TraceSpan[] = [];
  private readonly agents = new Map<string, TracedAgent>();
  private readonly openRequests = new Map<string, TraceSpan>();
  private readonly bills = new Map<TraceSpan, { usage: Usage; cost: Nanos }>();
  private readonly root: TraceSpan;
  private now: number;

  constructor(private readonly start: Start, private readonly providerKinds: Record<string, ProviderKind>) {
    this.now = start.carried?.elapsedMs ?? 0;
    this.root = this.open("invoke_agent", start.job.kind, undefined, { "gen_ai.agent.id": MAIN_ID });
    for (const { id, profile } of start.earlier) this.agent(id).state = { profile };
    this.agent(MAIN_ID).activation = this.root;
  }

  add(line: Line): void {
    if ("at" in line) this.now = Math.max(this.now, line.at);
    switch (line.type) {
      case "agent":
        return this.changeAgent(line.agent, line.state);
      case "ask":
        return this.beginEffect(line.key, line.request);
      case "got":
        return this.endRequest(line.key, line.outcome as Outcome<"model">);
      case "charge":
        return this.charge(line);
      case "message":
        return this.addMessage(line.agent, line.message);
      case "result":
        return this.endCall(line.agent, line.result);
      case "end":
        return this.end(line.result);
    }
  }

  /** Drops the spans that have ended, and all bills so far, since an earlier process has exported them. */
  forgetEnded(): void {
    const needed = new Set<TraceSpan>();
    for (const open of this.spans.filter(({ to }) => to === undefined)) {
      for (let span: TraceSpan | undefined = open; span; span = span.parent) needed.add(span);
    }
    this.spans = this.spans.filter((span) => needed.has(span));
    this.bills.clear();
  }

  private agent(id: string): TracedAgent {
    const agent = this.agents.get(id) ?? { state: {}, request: {}, calls: [] };
    this.agents.set(id, agent);
    return agent;
  }

  private open(operation: TraceSpan["operation"], subject: string, parent?: TraceSpan, own?: Attributes): TraceSpan {
    const attributes = { "gen_ai.operation.name": operation, "gen_ai.conversation.id": this.start.sessionId, ...own };
    const span = { operation, subject, parent, from: this.now, attributes };
    this.spans.push(span);
    return span;
  }

  private changeAgent(id: string, change: Partial<AgentState>): void {
    const agent = this.agent(id);
    const { profile, ending } = Object.assign(agent.state, change);
    const { activation } = change;
    if (activation && !agent.activation) {
      const waiter = this.agent(activation.waiter ?? MAIN_ID);
      const call = waiter.calls.find(({ attributes }) => attributes["gen_ai.tool.call.id"] === activation.callId);
      agent.activation = this.open("invoke_agent", "", call ?? waiter.activation, { "gen_ai.agent.id": id });
      agent.state.ending = null;
    }
    const span = agent.activation;
    if (!span || !profile) return;
    // A root that only coordinates has no model, and is named after its job.
    const isCoordinator = span === this.root && profile.type === this.start.job.kind;
    span.subject = span.attributes["gen_ai.agent.name"] = profile.type;
    span.attributes["gen_ai.provider.name"] = providerName(profile.route.provider, this.providerKinds);
    if (!isCoordinator) span.attributes["gen_ai.request.model"] = profile.route.model;
    if (change.activation !== null || span === this.root) return;
    // Only an activation that was refused stores no ending.
    const status = ending?.status ?? "refused";
    span.attributes["deputy.agent.status"] = status;
    if (status !== "completed") span.attributes["error.type"] = ending?.failure?.terminalReason ?? status;
    span.to = this.now;
    agent.activation = undefined;
  }

  /** A key is `AGENT:TURN:STEP`. */
  private beginEffect(key: string, request: Fields): void {
    const id = key.slice(0, key.indexOf(":"));
    const agent = this.agent(id);
    // A call may wait for the ones before it, which is not the tool's time.
    const call = agent.calls[Number(/^[^:]+:\d+:call(\d+)\.tool$/.exec(key)?.[1]) - 1];
    if (call) call.from = this.now;
    if (request.kind !== "model") return;
    const { provider, model, maxTokens } = { ...agent.request, ...request };
    agent.request = { provider, model, maxTokens };
    const span = this.open("chat", String(model), agent.activation ?? this.root, {
      "gen_ai.agent.id": id,
      "gen_ai.provider.name": providerName(String(provider), this.providerKinds),
      "gen_ai.request.model": String(model),
      "gen_ai.request.max_tokens": Number(maxTokens),
    });
    this.openRequests.set(key, span);
  }

  private endRequest(key: string, outcome: Outcome<"model">): void {
    const span = this.openRequests.get(key);
    if (!span) return;
    this.openRequests.delete(key);
    span.to = this.now;
    Object.assign(span.attributes, outcomeAttributes(outcome));
    const agent = this.agent(String(span.attributes["gen_ai.agent.id"]));
    agent.answered = span;
    agent.hasReply = "reply" in outcome;
  }

  private charge({ agent, usage, cost }: Charge): void {
    const { answered, activation } = this.agent(agent);
    for (const span of [answered, activation]) {
      if (!span) continue;
      const before = this.bills.get(span) ?? { usage: NO_USAGE, cost: 0 };
      this.bills.set(span, { usage: addUsage(before.usage, usage), cost: before.cost + cost });
    }
  }

  private addMessage(id: string, { role, content }: Message): void {
    const agent = this.agent(id);
    for (const result of content.filter(isToolResult)) this.endCall(id, result);
    if (role !== "assistant" || !agent.hasReply) return;
    agent.hasReply = false;
    agent.calls = content.filter(isToolUse).map((use) => this.beginCall(id, use));
  }

  private beginCall(id: string, use: ToolUse): TraceSpan {
    const { state, activation } = this.agent(id);
    const name = canonicalName(use.name);
    // A name that the model made up is the model's text.
    const tool = BUILT_IN_NAMES.includes(name) || state.offered?.includes(name) ? name : "unknown";
    return this.open("execute_tool", tool, activation ?? this.root, {
      "gen_ai.agent.id": id,
      "gen_ai.tool.name": tool,
      "gen_ai.tool.call.id": use.id,
      "gen_ai.tool.type": "function",
    });
  }

  private endCall(id: string, { tool_use_id, is_error }: ToolResult): void {
    const call = this.agent(id).calls.find(({ attributes }) => attributes["gen_ai.tool.call.id"] === tool_use_id);
    if (!call || call.to !== undefined) return;
    call.to = this.now;
    if (is_error) call.attributes["error.type"] = "tool_error";
  }

  private end(result: Result): void {
    this.root.to = this.now;
    Object.assign(this.root.attributes, runAttributes(this.start, result));
    for (const [span, { usage, cost }] of this.bills) Object.assign(span.attributes, billAttributes(usage, cost));
    for (const span of this.spans.filter(({ to }) => to === undefined)) {
      span.to = this.now;
      span.attributes["error.type"] = "unfinished";
    }
  }
}
