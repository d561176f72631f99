import type { AgentRow, Denial, ModelUsage } from "../core/runs/events.ts";
import type { EffectPort } from "../core/runs/effects.ts";
import type { Charge } from "../core/runs/history.ts";
import { findModelFacts, UNKNOWN_MODEL } from "../core/models/prices.ts";
import { findRouteFacts, type Models, type Route } from "../core/models/route.ts";
import {
  addDetails,
  addUsage,
  type Nanos,
  NANOS_PER_USD,
  NO_DETAILS,
  NO_USAGE,
  priceUsage,
  type ReportedUsage,
  splitUsageByModel,
  type Usage,
  type UsageDetails,
} from "../core/models/usage.ts";
import type { Start } from "../core/runs/start.ts";
import type { Agent } from "./agent.ts";

interface Account {
  usage: Usage;
  cost: Nanos;
}

const EMPTY: Account = { usage: NO_USAGE, cost: 0 };

/** What the whole tree has used and been denied. */
export class Ledger {
  readonly denials: Denial[];
  /** The hosts that the sandbox refused. */
  readonly refusedHosts = new Set<string>();
  private readonly byAgent = new Map<string, Account>();
  private readonly byModel = new Map<string, Account>();
  private readonly details = new Map<string, UsageDetails>();
  private spent: Nanos = 0;
  private waitedMs = 0;
  private reusedOutputTokens = 0;

  constructor(
    private readonly models: Models,
    private readonly recorder: Pick<EffectPort, "note">,
    carried?: Start["carried"],
  ) {
    this.denials = [...carried?.denials ?? []];
    for (const charge of carried?.charges ?? []) this.book(charge);
  }

  get total(): Nanos {
    return this.spent;
  }

  /** The time that requests have taken, added up over all agents. */
  get apiMs(): number {
    return this.waitedMs;
  }

  /** Reused responses count too, so that a script which reads this does the same under `--reuse`. */
  get outputTokens(): number {
    return [...this.byModel.values()].reduce((sum, { usage }) => sum + usage.output_tokens, this.reusedOutputTokens);
  }

  addApiTime(ms: number): void {
    this.waitedMs += ms;
  }

  getAccount({ id }: Pick<Agent, "id">): Account {
    return this.byAgent.get(id) ?? EMPTY;
  }

  getUsageDetails({ id }: Pick<Agent, "id">): UsageDetails {
    return this.details.get(id) ?? NO_DETAILS;
  }

  /** Books one response to a request on `route`, and returns its cost. */
  charge(agent: Pick<Agent, "id">, route: Route, reported: ReportedUsage): Nanos {
    const before = this.spent;
    this.details.set(agent.id, addDetails(reported, this.getUsageDetails(agent)));
    for (const charge of this.price(agent, route, reported)) {
      this.book(charge);
      this.recorder.note({ type: "charge", ...charge });
    }
    return this.spent - before;
  }

  /** Counts a response that `--reuse` gave for nothing. */
  addSaving(agent: Agent, route: Route, reported: ReportedUsage): void {
    const { requests = 0, saved = 0 } = agent.state.reused ?? {};
    const charges = this.price(agent, route, reported);
    const total = charges.reduce((sum, { cost }) => sum + cost, saved);
    for (const { usage } of charges) this.reusedOutputTokens += usage.output_tokens ?? 0;
    agent.update({ reused: { requests: requests + 1, saved: total } });
  }

  modelUsage(): Record<string, ModelUsage> {
    return Object.fromEntries([...this.byModel].map(([model, { usage, cost }]) => {
      const facts = findModelFacts(this.models.prices, model);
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

  buildRow(agent: Agent): AgentRow {
    const { profile, system, status, turns, flags, ending, keptWorktree } = agent.state;
    const { usage, cost } = this.getAccount(agent);
    const hasModel = agent.parent || system !== undefined;
    return {
      agent_id: agent.id,
      agent_type: profile.type,
      parent_id: agent.parent?.id ?? null,
      model: hasModel ? agent.lastRoute.model : null,
      status,
      turns,
      cost_usd: cost / NANOS_PER_USD,
      usage,
      ...flags.length > 0 && { flags },
      ...ending?.failure && { error: ending.failure.message },
      ...keptWorktree && { worktree: keptWorktree },
    };
  }

  private price(agent: Pick<Agent, "id">, route: Route, reported: ReportedUsage): Charge[] {
    return splitUsageByModel(reported, route.model).map(({ model, usage }) => {
      const cost = priceUsage(addUsage(usage), findRouteFacts(route, this.models, model));
      return { agent: agent.id, model, usage, cost };
    });
  }

  private book({ agent, model, usage, cost }: Charge): void {
    for (const [accounts, key] of [[this.byAgent, agent], [this.byModel, model]] as const) {
      const sum = accounts.get(key) ?? EMPTY;
      accounts.set(key, { usage: addUsage(usage, sum.usage), cost: cost + sum.cost });
    }
    this.spent += cost;
  }
}
