import assert from "node:assert/strict";
import { isFields } from "../../core/data.ts";
import { readAgentProgress } from "../../core/runs/agent_state.ts";
import type { Request } from "../../core/runs/effects.ts";
import type { Result, StreamEvent } from "../../core/runs/events.ts";
import type { ResumableHistory } from "../../core/runs/history.ts";
import { isText, isToolResult, isToolUse, resultText } from "../../core/models/messages.ts";
import { findModelFacts } from "../../core/models/prices.ts";
import { TOKENS_PER_SECOND } from "../../core/models/unreported.ts";
import { addUsage, NANOS_PER_USD, priceUsage, type ReportedUsage } from "../../core/models/usage.ts";
import type { SavedAgent } from "../../core/runs/profile.ts";
import type { Start } from "../../core/runs/start.ts";
import { isReviewJob } from "../../review/core/result.ts";
import { countPromptUsage } from "./model.ts";
import type { Performed } from "./world.ts";

/** What one simulated run left behind. */
export interface Trace {
  start: Start;
  result: Result;
  events: StreamEvent[];
  performed: Performed[];
  history: ResumableHistory;
  saved: SavedAgent[];
}

function getAgentId({ key }: Performed): string {
  return key.slice(0, key.indexOf(":"));
}

/** What the Messages API would refuse. */
export function checkRequest(request: Request): void {
  if (request.kind !== "model") return;
  assert.equal(request.messages[0]?.role, "user", "a conversation starts with the user");
  let open: string[] = [];
  for (const { content } of request.messages) {
    assert.ok(content.length && content.every((block) => !isText(block) || block.text.trim()), "no content is empty");
    assert.deepEqual(
      content.slice(0, open.length).filter(isToolResult).map((b) => b.tool_use_id),
      open,
      "results follow their calls, in order",
    );
    assert.equal(content.filter(isToolResult).length, open.length, "no result lacks its call");
    open = content.filter(isToolUse).map(({ id }) => id);
  }
  assert.deepEqual(open, [], "no call is left open");
}

/** What the provider bills for a request, whatever it reported. With no final usage, it wrote for as long as it ran. */
function usageBilledFor({ request, outcome, from, to, wasCut, hiddenUsage }: Performed): ReportedUsage {
  if (request.kind !== "model") return {};
  const isBroken = "failure" in outcome && (outcome.failure.abandoned || outcome.failure.usage);
  if (!wasCut && hiddenUsage) return hiddenUsage;
  if (!wasCut && !isBroken) return "reply" in outcome ? outcome.reply.usage : {};
  const output_tokens = Math.min(request.maxTokens, Math.floor((to - from) * TOKENS_PER_SECOND / 1000));
  return { ...countPromptUsage(request), output_tokens };
}

/** `earlier` holds the effects of a run that this one resumes. */
export function checkBudget({ start, result, performed }: Trace, earlier: Performed[] = []): void {
  const billed = [...earlier, ...performed].reduce((sum, effect) => {
    if (effect.request.kind !== "model") return sum;
    const facts = findModelFacts(start.config.models.prices, effect.request.model);
    assert.ok(facts, `${effect.request.model} has a price`);
    return sum + priceUsage(addUsage(usageBilledFor(effect)), facts);
  }, 0);
  const cap = start.options.maxBudgetUsd ?? Infinity;
  assert.ok(billed / NANOS_PER_USD <= cap && result.total_cost_usd <= cap, `spent ${billed / NANOS_PER_USD} of ${cap}`);
  const rows = result.agents.reduce((sum, { cost_usd }) => sum + cost_usd, 0);
  assert.ok(Math.abs(rows - result.total_cost_usd) < 1e-9, "the rows sum to the total");
}

export function checkLimits({ start, result, events, performed }: Trace): void {
  const { depth, concurrent, live, spawns } = start.config.limits;
  const requests = performed.filter((effect) => effect.request.kind === "model" && getAgentId(effect) !== "0");
  for (const { from } of requests) {
    assert.ok(
      requests.filter((other) => other.from <= from && from < other.to).length <= concurrent,
      "children at work",
    );
  }
  assert.ok(result.agents.every(({ agent_id }) => agent_id.split(".").length - 1 <= depth), "depth");
  const running = new Set<string>();
  for (const event of events) {
    if (event.type !== "system") continue;
    const id = String(event.task_id);
    if (event.subtype === "task_started") {
      assert.ok(!running.has(id), `${id} started twice`);
      running.add(id);
    }
    if (event.subtype === "task_notification") assert.ok(running.delete(id), `${id} reported twice`);
    assert.ok(
      [...running].filter((id) => !id.startsWith("workflow-")).length <= live || start.job.kind === "review",
      "unsettled children",
    );
  }
  assert.deepEqual([...running], [], "nothing is left running");
  assert.ok(result.agents.length - 1 <= spawns || start.job.kind === "review", "spawns");
}

export function checkPolicy({ start, result, performed }: Trace): void {
  const typesById = new Map(result.agents.map((row) => [row.agent_id, row.agent_type]));
  const outcomeAt = new Map(performed.map(({ key, outcome }) => [key, outcome]));
  for (const effect of performed) {
    const { request, key } = effect;
    if (request.kind !== "tool") continue;
    const guard = outcomeAt.get(key.replace(/tool$/, "PreToolUse.1"));
    assert.ok(
      start.config.policy.hooks.length ? guard && "code" in guard && !guard.code && !guard.stdout : true,
      `${key} ran past its guard`,
    );
    if (request.readOnly) continue;
    assert.doesNotMatch(JSON.stringify(request.input), /secret/, "a deny rule holds");
    assert.notEqual(start.job.kind, "review", "a reviewer changes nothing");
    const lineage = getAgentId(effect).split(".").map((_, i, steps) => typesById.get(steps.slice(0, i + 1).join(".")));
    assert.ok(request.mcp || !lineage.includes("guarded"), "disallowedTools binds descendants");
  }
}

export function checkCleanUp({ start, events, performed, saved }: Trace): void {
  const count = (id: string, kind: Request["kind"], isCounted: (effect: Performed) => boolean = () => true): number =>
    performed.filter((effect) => getAgentId(effect) === id && effect.request.kind === kind && isCounted(effect)).length;
  for (const { id, status, inbox } of saved.filter(({ id }) => id !== "0")) {
    const starts = events.filter((event) =>
      event.type === "system" && event.subtype === "task_started" && event.task_id === id
    ).length;
    const stops = count(id, "hook", ({ key }) => key.includes("SubagentStop"));
    assert.ok(!start.config.policy.hooks.length || stops >= starts, `${id} missed a SubagentStop`);
    assert.ok(
      count(id, "closeWorktree") >= count(id, "openWorktree", ({ outcome }) => "path" in outcome),
      `${id} left its worktree open`,
    );
    assert.ok(count(id, "unmount") >= count(id, "mount"), `${id} left a server running`);
    assert.ok(status !== "completed" || !inbox.length, `${id} completed with news unread`);
  }
}

export function checkOutcome({ start, result, events, saved }: Trace): void {
  const heard = events.flatMap((event) => event.type === "user" ? event.message.content : []).map((block) =>
    isText(block) ? block.text : isToolResult(block) ? resultText(block) : ""
  );
  const told = [...heard, ...saved.flatMap(({ inbox }) => inbox.filter(isText).map(({ text }) => text))];
  for (const { id } of saved.filter(({ id }) => id !== "0" && start.job.kind === "prompt" && !start.config.namedJobs)) {
    const settled = events.filter((event) =>
      event.type === "system" && event.subtype === "task_notification" && event.task_id === id
    ).length;
    const reports = told.filter((text) =>
      !text.startsWith("Running in the background") && text.includes(`agentId: ${id}\n`)
    ).length;
    assert.equal(reports, settled, `each result of ${id} is delivered once`);
  }
  assert.equal(result.is_error, result.exit_code > 1);
  if (result.is_error) {
    return assert.ok(result.errors?.[0] && !("structured_output" in result), "a failure says why, and has no verdict");
  }
  if (result.num_turns) assert.deepEqual(saved[0]?.inbox, [], "the main agent read every report");
  assert.ok(
    !start.options.schema ||
      (isFields(result.structured_output) && typeof result.structured_output.approve === "boolean"),
    "the answer fits",
  );
  for (const type of start.options.requireAgents) {
    assert.ok(result.agents.some((row) => row.agent_type === type && row.status === "completed"));
  }
  if (!isReviewJob(start.job)) return;
  const completed = result.agents.filter((row) => row.parent_id && row.status === "completed").length;
  assert.equal(completed, start.job.parts.length * start.job.reviewers.length, "a verdict needs every reviewer");
}

/** What a reader gets from the journal alone agrees with what the session said in its result. */
export function checkHistory({ result, history }: Trace): void {
  const read = history.agents.map(readAgentProgress);
  assert.ok(read.every(({ status }) => status !== "running"), "nothing is left running");
  for (const { agent_id, status, turns, cost_usd } of result.agents) {
    const agent = read.find(({ id }) => id === agent_id);
    assert.deepEqual(
      [agent?.status, agent?.turns, agent?.costUsd],
      [status, turns, cost_usd],
      `the history of ${agent_id}`,
    );
  }
  assert.equal(history.denials.length, result.permission_denials.length);
}

/** A run that went on from `before` keeps what was said and spent, and repeats no write. */
export function checkContinuation({ start, result, history, performed }: Trace, before: ResumableHistory): void {
  const spent = before.agents.reduce((sum, agent) => sum + readAgentProgress(agent).costUsd, 0);
  assert.ok(result.total_cost_usd >= spent - 1e-9, "earlier costs count");
  assert.ok(result.total_cost_usd <= (start.options.maxBudgetUsd ?? Infinity), "the cap holds over both runs");
  for (const { id, state } of before.agents.filter(({ state }) => state.system !== undefined)) {
    const context = before.contexts.get(id) ?? [];
    const after = history.agents.find((agent) => agent.id === id);
    assert.deepEqual(after?.messages.slice(0, context.length), context, `${id} keeps its messages`);
    const isOfOpenCall = ({ key }: Performed): boolean => key.startsWith(`${id}:${state.turns}:`);
    const wasAnswered = context.at(-1)?.content.some(isToolUse);
    const writes = performed.filter(({ request }) => request.kind === "tool" && !request.readOnly);
    assert.ok(!wasAnswered || !writes.some(isOfOpenCall), `${id} repeated a write`);
  }
}
