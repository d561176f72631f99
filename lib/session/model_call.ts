import { Buffer } from "node:buffer";
import type { ModelFailure, Reply } from "../core/effects.ts";
import { EXIT } from "../core/events.ts";
import type { Grant } from "../core/models/budget.ts";
import { elide } from "../core/models/elide.ts";
import { factsOf, type ModelFacts, UNKNOWN_MODEL } from "../core/models/prices.ts";
import { addUsage, promptTokens } from "../core/models/usage.ts";
import type { WireTool } from "../core/tools/specs.ts";
import type { Agent, Failure } from "./agent.ts";
import { type Run, untrusted } from "./run.ts";
import { wireToolsOf } from "./toolbox.ts";

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 32_000;
/** What the API adds to a prompt for tool use. */
const HIDDEN_PROMPT_TOKENS = 800;
const USUAL_BYTES_PER_TOKEN = 3.5;
const TOO_LONG = /prompt is too long|context (window|length)/i;

/** One turn's request, with its retries. Undefined when the agent was interrupted. */
export async function callModel(
  run: Run,
  agent: Agent,
  signal: AbortSignal,
): Promise<{ reply: Reply } | Failure | undefined> {
  const { route, type } = agent.profile;
  const priced = factsOf(run.config.models.prices, route.model);
  if (run.budget && !priced) return untrusted("budget_unpriced", run.say("unpriced", { model: route.model }));
  const facts = priced ?? UNKNOWN_MODEL;
  const tools = wireToolsOf(run, agent);
  const fixedBytes = fixedBytesOf(run, agent, tools);
  makeRoom(run, agent, facts, fixedBytes);

  for (let retries = 0, counted = false; !signal.aborted;) {
    const need = { facts, promptTokens: promptBound(agent, facts, fixedBytes), maxTokens: route.maxTokens };
    const grant = await run.budget?.reserve(need, !!agent.parent, signal);
    if (grant === "exhausted") run.halt(budgetFailure(run));
    if (typeof grant === "string") return undefined;
    if (!counted) agent.row.turns++;
    counted = true;

    const began = run.gate.now();
    const outcome = await run.ask(agent, "model", {
      kind: "model",
      agent: { id: agent.id, type },
      sequence: agent.row.requests++,
      provider: route.provider,
      model: route.model,
      maxTokens: grant?.maxTokens ?? route.maxTokens,
      effort: facts.takesEffort ? route.effort : undefined,
      thinking: facts.adaptiveThinking,
      system: agent.system,
      tools,
      messages: agent.window,
    }, signal);
    run.ledger.apiMs += run.gate.now() - began;

    if ("reply" in outcome) {
      const { usage } = outcome.reply;
      settle(run, grant, run.ledger.charge(agent, usage));
      const tokens = promptTokens(addUsage(usage));
      if (tokens) agent.measure = { tokens, messages: agent.window.length, fixedBytes };
      return outcome;
    }
    const failure = "failure" in outcome ? outcome.failure : undefined;
    const cost = failure?.usage ? run.ledger.charge(agent, billedBefore(failure, grant)) : 0;
    // Nobody knows what an abandoned request will cost, so the budget keeps its worst case.
    settle(run, grant, failure && !failure.abandoned ? cost : Math.max(cost, grant?.reserved ?? 0));
    if ("cancelled" in outcome) return undefined;
    if ("fault" in outcome) return providerFailure(run, { message: outcome.fault, retryable: false });

    const { message, retryable, status, retryAfterMs } = outcome.failure;
    if (status === 400 && TOO_LONG.test(message) && elideHalf(run, agent)) continue;
    if (!retryable || retries >= run.config.limits.retries) return providerFailure(run, outcome.failure);
    const delay = retryAfterMs ?? backoff(agent, retries);
    const attempt = { attempt: ++retries, max_retries: run.config.limits.retries, retry_delay_ms: delay };
    run.report.system("api_retry", { ...attempt, error_status: status ?? null, error: message, agent_id: agent.id });
    run.report.warn(`agent ${agent.id}: ${message}; retry ${retries} in ${delay} ms`);
    await run.sleep(agent, "backoff", delay, signal);
  }
  return undefined;
}

function settle(run: Run, grant: Grant | undefined, cost: number): void {
  if (grant) run.budget!.settle(grant, cost);
}

/** A broken stream never reports its output, so each byte that came counts as a token. */
function billedBefore(
  { usage, receivedBytes = 0 }: ModelFailure,
  grant: Grant | undefined,
): NonNullable<ModelFailure["usage"]> {
  const output = Math.min(receivedBytes, grant?.maxTokens ?? Infinity);
  return { ...usage, output_tokens: Math.max(usage?.output_tokens ?? 0, output) };
}

/** Doubles each time, spread by the agent's id so that siblings do not retry in step. */
function backoff({ id }: Agent, retries: number): number {
  const spread = [...id].reduce((hash, char) => (hash * 31 + char.charCodeAt(0)) % 251, retries) / 1000;
  return Math.round(Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** retries) * (1 - spread));
}

function budgetFailure(run: Run): Failure {
  const message = run.say("budgetReached", { cap: run.start.options.maxBudgetUsd! });
  return { subtype: "error_max_budget_usd", exitCode: EXIT.limit, terminalReason: "budget_exhausted", message };
}

function providerFailure(run: Run, { message, retryable, status }: ModelFailure): Failure {
  const exitCode = retryable ? EXIT.providerPassing : EXIT.providerFatal;
  return { ...untrusted("api_error", run.say("providerFailed", { message })), exitCode, apiStatus: status };
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

const toolBytes = new WeakMap<readonly WireTool[], number>();

/** deputy's own tools are plain English, at no fewer than two bytes a token, so they count half. */
function fixedBytesOf(run: Run, agent: Agent, tools: readonly WireTool[]): number {
  if (!toolBytes.has(tools)) {
    const weight = ({ name }: WireTool): number =>
      Object.hasOwn(run.start.wording.tools, name) && name !== "ToolSearch" ? 0.5 : 1;
    toolBytes.set(
      tools,
      Math.ceil(tools.reduce((sum, tool) => sum + bytesOf(tool) * weight(tool), bytesOf(agent.system))),
    );
  }
  return toolBytes.get(tools)!;
}

function unmeasuredBytes({ measure, window }: Agent, fixedBytes: number): number {
  return Math.max(0, fixedBytes - (measure?.fixedBytes ?? 0)) + bytesOf(window.slice(measure?.messages ?? 0));
}

/** What the provider has counted, plus a token for every byte since: no text costs more. */
function promptBound(agent: Agent, facts: ModelFacts, fixedBytes: number): number {
  return Math.min(
    facts.contextWindow,
    (agent.measure?.tokens ?? HIDDEN_PROMPT_TOKENS) + unmeasuredBytes(agent, fixedBytes),
  );
}

/** Frees much at once, since each elision also costs the cached prefix. */
function makeRoom(run: Run, agent: Agent, { contextWindow }: ModelFacts, fixedBytes: number): void {
  const limit = Math.min(
    0.85 * contextWindow,
    Math.max(contextWindow - agent.profile.route.maxTokens, contextWindow / 2),
  );
  const estimate = (agent.measure?.tokens ?? 0) + unmeasuredBytes(agent, fixedBytes) / USUAL_BYTES_PER_TOKEN;
  if (estimate <= limit) return;
  agent.window = elide(agent.window, (estimate - 0.6 * limit) * 4, run.say("elided"), 1) ?? agent.window;
}

/** The provider says that the prompt is too long after all. */
function elideHalf(run: Run, agent: Agent): boolean {
  const smaller = elide(agent.window, bytesOf(agent.window) / 2, run.say("elided"), 0);
  agent.window = smaller ?? agent.window;
  return smaller !== undefined;
}
