import { cappedEffort, modelRefusal } from "../core/models/lists.ts";
import type { Lost, ModelFailure, ModelOutcome, ModelRequest } from "../core/models/provider.ts";
import type { Outcome } from "../core/runs/effects.ts";
import { EXIT } from "../core/runs/events.ts";
import { executionFailure, limitFailure } from "../core/runs/failure.ts";
import type { Failure } from "../core/runs/history.ts";
import { type Grant, leastNeeded, type Need } from "../core/models/budget.ts";
import type { Message } from "../core/models/messages.ts";
import { backoffMs, countFailure, mayRetry, newTally, outlastsRun, retriesUsed } from "../core/models/retry.ts";
import { effortFor, findRouteFacts, type Route } from "../core/models/route.ts";
import { findModelFacts, type ModelFacts } from "../core/models/prices.ts";
import { chooseThinking } from "../core/models/thinking_choice.ts";
import { type Bill, billFor } from "../core/models/unreported.ts";
import { type Nanos, NANOS_PER_USD, usdDigits } from "../core/models/usage.ts";
import { fitOutput, USUAL_BYTES_PER_TOKEN } from "../core/models/window.ts";
import type { WireTool } from "../core/tools/specs.ts";
import { countPromptBytes } from "../core/models/images.ts";
import { say } from "../core/text/wording.ts";
import type { Agent } from "./agent.ts";
import { Budget, SharedBudget } from "./budget.ts";
import { CacheGate } from "./cache_gate.ts";
import type { Run } from "./run.ts";
import { ATTEMPTS_BEFORE_FALLBACK, fallbackTrigger } from "../core/models/fallback.ts";

/** One thing to ask a model, which stays the same over its attempts. */
interface PromptContent {
  route: Route;
  system: string;
  tools: readonly WireTool[];
  toolChoice?: "none";
  messages: readonly Message[];
  /** An upper bound on the input tokens that it will be billed for. */
  maxPromptTokens: number;
  /** Without this, the likely count is estimated from the prompt's bytes. */
  likelyPromptTokens?: number;
  /** The most that its server tools can cost, beside tokens. */
  fees?: Nanos;
  /** The agent's count of turns once it has been sent. */
  turn: number;
}

/** A request with the signal that cancels it. That of a `prompt` hook or a web search is none of the agent's turns. */
export type Prompt =
  & PromptContent
  & ({ signal: AbortSignal; aside?: undefined } | {
    aside: { by: "hook" | "search"; signal: AbortSignal; sequence: number };
  });

/** `lost` means that a kill cut the request off. `cancelled` means that the agent was interrupted. */
export type ModelAnswer = ModelOutcome | Lost | { cancelled: true };

/** Sends an agent's requests: within the budget, and with retries. */
export class ModelClient {
  private readonly budget?: Budget;
  private readonly cacheGate: CacheGate;

  constructor(
    private readonly run: Pick<
      Run,
      "fallbacks" | "start" | "effects" | "timeLimit" | "scheduler" | "ledger" | "reporter"
    >,
  ) {
    this.cacheGate = new CacheGate(run.effects);
    const cap = run.start.options.maxBudgetUsd;
    if (cap === undefined) return;
    const used = run.ledger.total + (run.start.carried?.held ?? 0);
    this.budget = new Budget(Math.floor(cap * NANOS_PER_USD) - used, () => run.scheduler.readyCount);
  }

  getFacts(route: Route): ModelFacts {
    return findRouteFacts(route, this.run.start.config.models);
  }

  /** Why no request may be made on a route, if none may. */
  checkRoute({ model }: Route): Failure | undefined {
    const isUnpriced = this.budget && !findModelFacts(this.run.start.config.models.prices, model);
    return isUnpriced ? executionFailure("budget_unpriced", say("unpriced", { model })) : undefined;
  }

  /** A failure that it returns is final: retrying would not help, the retries are used up, or a fallback is due. */
  async send(agent: Agent, prompt: Prompt): Promise<ModelAnswer> {
    const { signal } = prompt.aside ? prompt.aside : prompt;
    const reused = this.run.start.sources.reuse && !signal.aborted && await this.reuse(agent, prompt, signal);
    if (reused) return reused;
    const pacer = this.run.scheduler.getPacer(prompt.route.provider);
    for (let tally = newTally(pacer.pace); !signal.aborted;) {
      const outcome = await this.cacheGate.pass(agent, prompt, signal, () => this.attempt(agent, prompt, signal));
      if ("fault" in outcome) return { failure: { message: outcome.fault, retryable: false } };
      // A script's turns are found by this count, and the lost one has not been used.
      if ("lost" in outcome && !prompt.aside) agent.update({ requests: agent.state.requests - 1 });
      if (!("failure" in outcome)) return outcome;
      const { failure } = outcome;
      if (outlastsRun(failure, this.run.timeLimit.msLeft)) return { failure: withWaitExplained(failure) };
      tally = countFailure(tally, failure, pacer.pace);
      if (!mayRetry(tally, failure, pacer.pace, this.run.start.config.limits.retries)) return outcome;
      const mayFallBack = !prompt.aside && fallbackTrigger(failure) && this.run.fallbacks.next(agent);
      if (mayFallBack && tally.errors >= ATTEMPTS_BEFORE_FALLBACK) return outcome;
      await this.backOff(agent, failure, Math.max(1, retriesUsed(tally)), signal);
    }
    return { cancelled: true };
  }

  /** Undefined if the request must go live. A recorded response waits for no cache entry, budget or pace. */
  private async reuse(agent: Agent, prompt: Prompt, signal: AbortSignal): Promise<ModelAnswer | undefined> {
    const { start, effects, ledger, scheduler } = this.run;
    if (modelRefusal(prompt.route, start.config.models)) return undefined;
    const request = this.buildRequest(agent, prompt, prompt.route.maxTokens);
    const outcome = await effects.perform(agent, "reuse", { kind: "reuse", ...request }, signal);
    if ("cancelled" in outcome) return outcome;
    if ("fault" in outcome) return { failure: { message: outcome.fault, retryable: false } };
    if ("reply" in outcome) {
      countRequest(agent, prompt);
      ledger.addSaving(agent, prompt.route, outcome.reply.usage);
      return outcome;
    }
    const { reason, noKey } = outcome.live;
    if (!noKey) return undefined;
    const message = `agent ${agent.profile.type} (${agent.id}) needs a live request: ${reason}\n${noKey}`;
    scheduler.halt({ ...executionFailure("not_recorded", message), exitCode: EXIT.diverged });
    return { cancelled: true };
  }

  /** One request, with its worst case held against the budget until its cost is known. */
  private async attempt(agent: Agent, prompt: Prompt, signal: AbortSignal): Promise<Outcome<"model">> {
    const { effects, ledger } = this.run;
    const { route, system, tools, messages } = prompt;
    const refusal = modelRefusal(route, this.run.start.config.models);
    if (refusal) return { failure: { message: refusal, retryable: false } };
    const facts = this.getFacts(route);
    const promptBytes = (): number => countPromptBytes([system, tools, messages]);
    const likely = prompt.likelyPromptTokens ?? promptBytes() / USUAL_BYTES_PER_TOKEN;
    const need = {
      facts,
      promptTokens: Math.min(facts.contextWindow, prompt.maxPromptTokens),
      maxTokens: fitOutput(route.maxTokens, facts.contextWindow, { most: prompt.maxPromptTokens, likely }),
      fees: prompt.fees,
      wasCutOff: !prompt.aside && agent.conversation.stop === "max_tokens",
    };
    const budget = this.getBudget(agent);
    // A parent that asks no model, such as the root of a review, needs no share.
    const grant = budget && await budget.reserve(need, !!agent.parent?.state.requests, signal);
    if (budget && grant === "exhausted") this.haltForBudget(agent, need, budget);
    if (typeof grant === "string") return { cancelled: true };

    const pacer = this.run.scheduler.getPacer(route.provider);
    if (!pacer.tryEnter() && !await pacer.enter(agent, signal)) {
      if (budget && grant) budget.release(grant, 0);
      return { cancelled: true };
    }

    if (grant) hold(agent, grant.reserved);
    const maxTokens = grant?.maxTokens ?? need.maxTokens;
    const request = this.buildRequest(agent, prompt, maxTokens);
    countRequest(agent, prompt);
    const began = effects.now();
    const outcome = await effects.perform(agent, "model", { kind: "model", ...request }, signal);
    pacer.leave(agent, outcome, this.run.timeLimit.msLeft);
    const elapsedMs = effects.now() - began;
    ledger.addApiTime(elapsedMs);
    if ("reply" in outcome && outcome.reply.warning) this.run.reporter.warn(outcome.reply.warning);

    const sent = { ...need, maxTokens, promptBytes };
    this.charge(agent, route, billFor(sent, outcome, elapsedMs), grant);
    return outcome;
  }

  private getBudget(agent: Agent): Budget | SharedBudget | undefined {
    return this.run.start.sharesBudget ? new SharedBudget(this.run.effects, agent) : this.budget;
  }

  private buildRequest(agent: Agent, prompt: Prompt, maxTokens: number): ModelRequest {
    const { route, system, tools, messages, toolChoice, aside } = prompt;
    const { options, config } = this.run.start;
    const facts = this.getFacts(route);
    const wanted = cappedEffort(route, config.models);
    const effort = effortFor(wanted, facts);
    if (effort && effort !== wanted) {
      this.run.reporter.warn(`${route.model} has no effort ${wanted}, so it gets ${effort}`);
    }
    const thinkingChoice = chooseThinking(options, config.models.preferences?.thinkingTokens);
    return {
      agent: aside ? { id: aside.by, type: aside.by } : { id: agent.id, type: agent.profile.type },
      sequence: aside?.sequence ?? agent.state.requests,
      provider: route.provider,
      model: route.model,
      maxTokens,
      effort,
      thinking: facts.adaptiveThinking,
      ...thinkingChoice && !aside && { thinkingChoice },
      system,
      tools,
      ...toolChoice && { toolChoice },
      messages,
    };
  }

  /** Records a request's usage. If its cost is uncertain, the budget keeps the most that it could have been. */
  private charge(agent: Agent, route: Route, { usage, isEstimate, ceiling = 0 }: Bill, grant?: Grant): void {
    const { ledger, reporter } = this.run;
    if (isEstimate) {
      reporter.warn(`a response from ${route.model} came without its usage, so its cost is estimated from its size`);
    }
    const cost = usage ? ledger.charge(agent, route, usage) : 0;
    if (!grant) return;
    const kept = Math.max(0, Math.min(ceiling, grant.reserved) - cost);
    hold(agent, kept - grant.reserved);
    this.getBudget(agent)?.release(grant, cost + kept);
  }

  private haltForBudget(agent: Agent, need: Need, { left }: Pick<Budget, "left">): void {
    const { start, ledger } = this.run;
    const cap = start.options.maxBudgetUsd!;
    const held = start.sharesBudget ? 0 : Math.floor(cap * NANOS_PER_USD) - ledger.total - left;
    const amounts = { cap, agent: agent.id, needed: usdDigits(leastNeeded(need)), left: usdDigits(left) };
    const message = say("budgetReached", amounts) + (held > 0 ? say("budgetHeld", { held: usdDigits(held) }) : "");
    this.run.scheduler.halt(limitFailure("error_max_budget_usd", "budget_exhausted", message));
  }

  private async backOff(
    agent: Agent,
    { message, status, retryAfterMs }: ModelFailure,
    attempt: number,
    signal: AbortSignal,
  ): Promise<void> {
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
    await effects.sleep(agent, "backoff", delay, signal);
  }
}

function countRequest(agent: Agent, { aside, turn }: Prompt): void {
  if (!aside) agent.update({ turns: turn, requests: agent.state.requests + 1 });
}

/** Kept in the agent's stored state, so that a run which resumes after a kill counts it too. */
function hold(agent: Agent, change: Nanos): void {
  agent.update({ held: (agent.state.held ?? 0) + change });
}

function withWaitExplained(failure: ModelFailure & { retryAfterMs: number }): ModelFailure {
  const seconds = Math.ceil(failure.retryAfterMs / 1000);
  return { ...failure, message: say("waitOutlastsRun", { message: failure.message, seconds }) };
}

export function providerFailure({ message, retryable, status }: ModelFailure): Failure {
  const exitCode = retryable ? EXIT.providerPassing : EXIT.providerFatal;
  return { ...executionFailure("api_error", say("providerFailed", { message })), exitCode, apiStatus: status };
}
