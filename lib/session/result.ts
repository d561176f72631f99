import { resolveDispatch } from "../core/agents/dispatch.ts";
import type { Fields } from "../core/data.ts";
import { EXIT, type Result } from "../core/runs/events.ts";
import { executionFailure } from "../core/runs/failure.ts";
import type { Ending, Failure } from "../core/runs/history.ts";
import { NANOS_PER_USD } from "../core/models/usage.ts";
import { say } from "../core/text/wording.ts";
import type { Agent } from "./agent.ts";
import type { Run } from "./run.ts";

/** How a run's job ended. */
export interface JobEnding {
  ending: Ending;
  /** The work was done, and the answer is no: exit 1. */
  isBlocked?: boolean;
  /** What its last prompt required and did not get. */
  unmet?: Failure;
  /** What this kind of job adds to the result. */
  extraFields?: Fields;
}

/**
 * The agents' own states decide whether a required one ran, whatever the main agent says. `turnsBefore` has, by id, the
 * turns that do not count because they were taken for earlier prompts.
 */
export function missingRequirement(
  { start, tree }: Pick<Run, "start" | "tree">,
  turnsBefore: ReadonlyMap<string, number> = new Map(),
): Failure | undefined {
  const completed = tree.all()
    .filter(({ id, state }) => state.turns > (turnsBefore.get(id) ?? 0) && state.status === "completed");
  const type = start.options.requireAgents.find((name) => {
    const dispatch = resolveDispatch(name, start.config.definitions);
    return !completed.some(({ profile }) => "type" in dispatch && profile.type === dispatch.type);
  });
  return type === undefined ? undefined : executionFailure("required_agent_missing", say("requiredAgent", { type }));
}

export function buildRunResult(
  { start, tree, effects, ledger, reporter }: Pick<Run, "start" | "tree" | "effects" | "ledger" | "reporter">,
  { ending: { text, output, deferredCall }, isBlocked, extraFields }: JobEnding,
  failure: Failure | undefined,
): Result {
  const { main } = tree;
  const outcome = failure
    ? { errors: failure.message.split("\n") }
    : { result: text, ...output && { structured_output: output.value } };
  return {
    type: "result",
    subtype: failure?.subtype ?? "success",
    is_error: failure !== undefined,
    exit_code: failure?.exitCode ?? (isBlocked ? EXIT.blocked : EXIT.success),
    terminal_reason: failure?.terminalReason ?? (deferredCall ? "tool_deferred" : "completed"),
    duration_ms: effects.now(),
    duration_api_ms: ledger.apiMs,
    num_turns: main.state.turns,
    stop_reason: deferredCall ? "tool_deferred" : main.conversation.stop,
    ...deferredCall && { deferred_tool_use: deferredCall },
    ...outcome,
    api_error_status: failure?.apiStatus ?? null,
    ...start.scripted && { scripted: true },
    ...start.config.policy.sandbox && { sandboxed: true },
    ...ledger.refusedHosts.size > 0 && { refused_hosts: [...ledger.refusedHosts] },
    total_cost_usd: ledger.total / NANOS_PER_USD,
    ...start.sources.reuse && { reused: sumReused(tree.all()) },
    usage: { ...ledger.getAccount(main).usage, ...ledger.getUsageDetails(main) },
    modelUsage: ledger.modelUsage(),
    permission_denials: ledger.denials,
    // An agent of an earlier run that this one left alone has no row.
    agents: tree.all().filter((agent) => agent === main || agent.state.ending || agent.state.turns)
      .map((agent) => ledger.buildRow(agent)),
    ...extraFields,
    ...reporter.nextStamp(),
  };
}

function sumReused(agents: readonly Agent[]): Result["reused"] {
  const sum = (key: "requests" | "saved"): number =>
    agents.reduce((sum, { state }) => sum + (state.reused?.[key] ?? 0), 0);
  return { requests: sum("requests"), saved_usd: sum("saved") / NANOS_PER_USD };
}
