import { EXIT } from "./events.ts";
import type { Ending, Failure } from "./history.ts";
import type { TerminalReason } from "./terminal_reason.ts";

/** A failure that leaves no trustworthy result: exit 3. */
export function executionFailure(terminalReason: TerminalReason, message: string): Failure {
  return { subtype: "error_during_execution", exitCode: EXIT.untrusted, terminalReason, message };
}

/** A failure because a limit was reached: exit 4. */
export function limitFailure(subtype: Failure["subtype"], terminalReason: TerminalReason, message: string): Failure {
  return { subtype, exitCode: EXIT.limit, terminalReason, message };
}

/** The ending of work that failed before the model said anything. */
export function failedEnding(terminalReason: TerminalReason, message: string): Ending & { failure: Failure } {
  return { status: "failed", text: "", failure: executionFailure(terminalReason, message) };
}

/** The message of an effect that failed. Empty if it was cancelled. */
export function describeFault(outcome: { fault: string } | { cancelled: true }): string {
  return "fault" in outcome ? outcome.fault : "";
}
