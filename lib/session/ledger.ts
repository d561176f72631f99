import type { AgentRow, Denial, ModelUsage } from "../core/events.ts";
import { factsOf, type PriceTable, UNKNOWN_MODEL } from "../core/models/prices.ts";
import {
  addUsage,
  billOf,
  costOf,
  type Nanos,
  NANOS_PER_USD,
  type ReportedUsage,
  type Usage,
} from "../core/models/usage.ts";
import type { Agent } from "./agent.ts";

/** What the whole tree has used and been denied. */
export class Ledger {
  readonly denials: Denial[] = [];
  total: Nanos = 0;
  apiMs = 0;
  private readonly byModel = new Map<string, { usage: Usage; cost: Nanos }>();

  constructor(private readonly prices: PriceTable) {}

  /** Books one response, and returns its cost. */
  charge(agent: Agent, reported: ReportedUsage): Nanos {
    const before = this.total;
    for (const { model, usage } of billOf(reported, agent.profile.route.model)) {
      const cost = costOf(usage, factsOf(this.prices, model) ?? UNKNOWN_MODEL);
      const sum = this.byModel.get(model);
      this.byModel.set(model, { usage: addUsage(usage, sum?.usage), cost: cost + (sum?.cost ?? 0) });
      agent.row.usage = addUsage(agent.row.usage, usage);
      agent.row.cost += cost;
      this.total += cost;
    }
    return this.total - before;
  }

  modelUsage(): Record<string, ModelUsage> {
    return Object.fromEntries([...this.byModel].map(([model, { usage, cost }]) => {
      const facts = factsOf(this.prices, model);
      return [model, {
        inputTokens: usage.input_tokens,
        outputTokens: usage.output_tokens,
        cacheReadInputTokens: usage.cache_read_input_tokens,
        cacheCreationInputTokens: usage.cache_creation_input_tokens,
        webSearchRequests: usage.server_tool_use.web_search_requests,
        costUSD: cost / NANOS_PER_USD,
        contextWindow: (facts ?? UNKNOWN_MODEL).contextWindow,
        maxOutputTokens: (facts ?? UNKNOWN_MODEL).maxTokens,
        costBasis: facts ? "list" : "unknown",
      }];
    }));
  }
}

export function rowOf(agent: Agent): AgentRow {
  const { turns, cost, usage, flags, error, kept } = agent.row;
  return {
    agent_id: agent.id,
    agent_type: agent.profile.type,
    parent_id: agent.parent?.id ?? null,
    // The root of a review has no model.
    model: agent.system || agent.parent ? agent.profile.route.model : null,
    status: agent.status,
    turns,
    cost_usd: cost / NANOS_PER_USD,
    usage,
    ...flags.length > 0 && { flags },
    ...error !== undefined && { error },
    ...kept && { worktree: kept },
  };
}

/** Orders agents as a tree is read: `0.2` before `0.2.1` before `0.10`. */
export function byId(a: { id: string }, b: { id: string }): number {
  const [left, right] = [a.id.split("."), b.id.split(".")];
  const at = left.findIndex((step, i) => step !== right[i]);
  return at < 0 ? left.length - right.length : Number(left[at]) - Number(right[at] ?? 0);
}
