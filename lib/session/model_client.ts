import type { ModelFailure, Outcome, Reply } from "../core/runs/effects.ts";
import { EXIT } from "../core/runs/events.ts";
import { executionFailure, limitFailure } from "../core/runs/failure.ts";
import type { Failure } from "../core/runs/history.ts";
import type { Grant } from "../core/models/budget.ts";
import { factsOf, type ModelFacts, UNKNOWN_MODEL } from "../core/models/prices.ts";
import { addUsage, type Nanos, NANOS_PER_USD, promptTokens, type ReportedUsage } from "../core/models/usage.ts";
import type { WireTool } from "../core/tools/specs.ts";
import { builtInTool } from "../core/tools/table.ts";
import { say } from "../core/text/wording.ts";
import type { Agent } from "./agent.ts";
import { Budget } from "./budget.ts";
import { bytesOf } from "./conversation.ts";
import type { Run } from "./run.ts";

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 32_000;
/** deputy's own tools are plain English, at no fewer than two bytes a token. */
const BUILT_IN_TOKENS_PER_BYTE = 0.5;

/** What stays the same over the attempts of one turn. */
interface Prompt {
  facts: ModelFacts;
  tools: readonly WireTool[];
  fixedBytes: number;
}

/** Gets an agent's next response: within the budget and the context window, and with retries. */
export class ModelClient {
  private readonly budget?: Budget;
  private readonly fixedBytes = new WeakMap<readonly WireTool[], number>();

  constructor(
    private readonly run: Pick<Run, "start" | "effects" | "scheduler" | "ledger" | "reporter" | "toolbox">,
  ) {
    const cap = run.start.options.maxBudgetUsd;
    if (cap === undefined) return;
    this.budget = new Budget(Math.floor(cap * NANOS_PER_USD) - run.ledger.total, () => run.scheduler.readyCount);
  }

  /**
   * Takes one turn. Undefined when the agent was interrupted. `readInbox` brings the conversation up to date before a
   * request that a kill cut off is made again.
   */
  async respond(agent: Agent, readInbox: () => void): Promise<{ reply: Reply } | Failure | undefined> {
    const { start: { config }, toolbox } = this.run;
    const { conversation, profile: { route } } = agent;
    const { signal } = agent.activation!;
    const priced = factsOf(config.models.prices, route.model);
    if (this.budget && !priced) return executionFailure("budget_unpriced", say("unpriced", { model: route.model }));
    const tools = toolbox.wireToolsOf(agent);
    const prompt = { facts: priced ?? UNKNOWN_MODEL, tools, fixedBytes: this.fixedBytesOf(agent, tools) };
    conversation.makeRoom(prompt.facts.contextWindow, route.maxTokens, prompt.fixedBytes);

    const turn = agent.state.turns + 1;
    for (let retries = 0; !signal.aborted;) {
      const outcome = await this.attempt(agent, turn, prompt);
      if ("reply" in outcome) return outcome;
      if ("cancelled" in outcome) return undefined;
      if ("fault" in outcome) return providerFailure({ message: outcome.fault, retryable: false });
      if ("lost" in outcome) {
        // A script's turns are found by this count, and the lost one has not been used.
        agent.update({ requests: agent.state.requests - 1 });
        readInbox();
        continue;
      }
      const { failure } = outcome;
      if (failure.tooLong && conversation.elideHalf()) continue;
      if (!failure.retryable || retries >= config.limits.retries) return providerFailure(failure);
      await this.backOff(agent, failure, ++retries);
    }
    return undefined;
  }

  /** One request, with its worst case held against the budget until its cost is known. */
  private async attempt(agent: Agent, turn: number, { facts, tools, fixedBytes }: Prompt): Promise<Outcome<"model">> {
    const { effects, ledger } = this.run;
    const { conversation, profile: { route, type } } = agent;
    const { signal } = agent.activation!;
    const grant = this.budget && await this.budget.reserve(
      {
        facts,
        promptTokens: Math.min(facts.contextWindow, conversation.maxPromptTokens(fixedBytes)),
        maxTokens: route.maxTokens,
      },
      !!agent.parent,
      signal,
    );
    if (grant === "exhausted") this.haltForBudget();
    if (typeof grant === "string") return { cancelled: true };

    const sequence = agent.state.requests;
    agent.update({ turns: turn, requests: sequence + 1 });
    const began = effects.now();
    const outcome = await effects.perform(agent, "model", {
      kind: "model",
      agent: { id: agent.id, type },
      sequence,
      provider: route.provider,
      model: route.model,
      maxTokens: grant?.maxTokens ?? route.maxTokens,
      effort: facts.takesEffort ? route.effort : undefined,
      thinking: facts.adaptiveThinking,
      system: agent.state.system!,
      tools,
      messages: conversation.messages,
    }, signal);
    ledger.addApiTime(effects.now() - began);

    const cost = this.charge(agent, outcome, grant);
    if (grant) this.budget!.release(grant, cost);
    const tokens = "reply" in outcome ? promptTokens(addUsage(outcome.reply.usage)) : 0;
    if (tokens) conversation.setMeasure(tokens, fixedBytes);
    return outcome;
  }

  /** Books what the provider reported. Returns what counts against the budget. */
  private charge(agent: Agent, outcome: Outcome<"model">, grant: Grant | undefined): Nanos {
    const { ledger } = this.run;
    if ("reply" in outcome) return ledger.charge(agent, outcome.reply.usage);
    if ("lost" in outcome) return 0;
    const failure = "failure" in outcome ? outcome.failure : undefined;
    const cost = failure?.usage ? ledger.charge(agent, usageOfBrokenStream(failure, grant)) : 0;
    // Nobody knows what an abandoned request will cost, so the budget keeps its worst case.
    return failure && !failure.abandoned ? cost : Math.max(cost, grant?.reserved ?? 0);
  }

  private haltForBudget(): void {
    const message = say("budgetReached", { cap: this.run.start.options.maxBudgetUsd! });
    this.run.scheduler.halt(limitFailure("error_max_budget_usd", "budget_exhausted", message));
  }

  private async backOff(agent: Agent, { message, status, retryAfterMs }: ModelFailure, attempt: number): Promise<void> {
    const { start, reporter, effects } = this.run;
    const delay = retryAfterMs ?? backoffMs(agent.id, attempt - 1);
    reporter.system("api_retry", {
      attempt,
      max_retries: start.config.limits.retries,
      retry_delay_ms: delay,
      error_status: status ?? null,
      error: message,
      agent_id: agent.id,
    });
    reporter.warn(`agent ${agent.id}: ${message}; retry ${attempt} in ${delay} ms`);
    await effects.sleep(agent, "backoff", delay, agent.activation!.signal);
  }

  /** No fewer than the tokens of an agent's system prompt and tools. */
  private fixedBytesOf(agent: Agent, tools: readonly WireTool[]): number {
    if (!this.fixedBytes.has(tools)) {
      // The description of ToolSearch lists the names of other people's tools.
      const weight = ({ name }: WireTool): number =>
        builtInTool(name) && name !== "ToolSearch" ? BUILT_IN_TOKENS_PER_BYTE : 1;
      const bytes = tools.reduce((sum, tool) => sum + bytesOf(tool) * weight(tool), bytesOf(agent.state.system));
      this.fixedBytes.set(tools, Math.ceil(bytes));
    }
    return this.fixedBytes.get(tools)!;
  }
}

/** A broken stream never reports its output, so each byte that came counts as a token. */
function usageOfBrokenStream({ usage, receivedBytes = 0 }: ModelFailure, grant: Grant | undefined): ReportedUsage {
  const output = Math.min(receivedBytes, grant?.maxTokens ?? Infinity);
  return { ...usage, output_tokens: Math.max(usage?.output_tokens ?? 0, output) };
}

/** Doubles each time, less up to a quarter that depends on the agent's id, so that siblings do not retry in step. */
function backoffMs(agentId: string, retries: number): number {
  const spread = [...agentId].reduce((hash, char) => (hash * 31 + char.charCodeAt(0)) % 251, retries) / 1000;
  return Math.round(Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** retries) * (1 - spread));
}

function providerFailure({ message, retryable, status }: ModelFailure): Failure {
  const exitCode = retryable ? EXIT.providerPassing : EXIT.providerFatal;
  return { ...executionFailure("api_error", say("providerFailed", { message })), exitCode, apiStatus: status };
}
