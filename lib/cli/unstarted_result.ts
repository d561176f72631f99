import { NO_DETAILS, NO_USAGE } from "../core/models/usage.ts";
import type { Result } from "../core/runs/events.ts";
import type { Failure } from "../core/runs/history.ts";

/** The result of a run that failed with no session to give one. */
export function buildUnstartedResult({ subtype, exitCode, terminalReason, message }: Failure): Result {
  return {
    type: "result",
    subtype,
    is_error: true,
    exit_code: exitCode,
    terminal_reason: terminalReason,
    duration_ms: 0,
    duration_api_ms: 0,
    num_turns: 0,
    stop_reason: null,
    errors: message.split("\n"),
    api_error_status: null,
    total_cost_usd: 0,
    usage: { ...NO_USAGE, ...NO_DETAILS },
    modelUsage: {},
    permission_denials: [],
    agents: [],
    session_id: crypto.randomUUID(),
    uuid: crypto.randomUUID(),
  };
}
