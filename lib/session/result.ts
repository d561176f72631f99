import { resolveDispatch } from "../core/dispatch.ts";
import { EXIT, type Result } from "../core/events.ts";
import { NANOS_PER_USD } from "../core/models/usage.ts";
import type { ReviewSummary } from "../core/review/job.ts";
import type { Verdict } from "../core/review/verdict.ts";
import type { Ending, Failure } from "./agent.ts";
import { byId, rowOf } from "./ledger.ts";
import { type Run, untrusted } from "./run.ts";

/** The ledger decides whether a required agent ran, whatever the main agent says. */
export function missingRequirement(run: Run): Failure | undefined {
  const completed = [...run.agents.values()].filter((agent) => agent.account?.turns && agent.status === "completed");
  const type = run.start.options.requireAgents.find((name) => {
    const dispatch = resolveDispatch(name, run.config.definitions);
    return !completed.some(({ profile }) => "type" in dispatch && profile.type === dispatch.type);
  });
  return type === undefined ? undefined : untrusted("required_agent_missing", run.say("requiredAgent", { type }));
}

export function resultOf(
  run: Run,
  { text, output }: Ending,
  failure: Failure | undefined,
  review?: ReviewSummary,
): Result {
  const { ledger, main, start } = run;
  const isBlocked = review !== undefined && !(output?.value as Verdict | undefined)?.approve;
  const outcome = failure
    ? { errors: failure.message.split("\n") }
    : { result: text, ...output && { structured_output: output.value } };
  return {
    type: "result",
    subtype: failure?.subtype ?? "success",
    is_error: failure !== undefined,
    exit_code: failure?.exitCode ?? (isBlocked ? EXIT.blocked : EXIT.success),
    terminal_reason: failure?.terminalReason ?? "completed",
    duration_ms: run.gate.now(),
    duration_api_ms: ledger.apiMs,
    num_turns: main.row.turns,
    stop_reason: main.row.stopReason,
    ...outcome,
    api_error_status: failure?.apiStatus ?? null,
    ...start.scripted && { scripted: true },
    total_cost_usd: ledger.total / NANOS_PER_USD,
    usage: main.row.usage,
    modelUsage: ledger.modelUsage(),
    permission_denials: ledger.denials,
    agents: [...run.agents.values()].filter((agent) => agent.account).sort(byId).map(rowOf),
    ...review && { review },
    ...run.report.stamp(),
  };
}
