import type { AgentStatus } from "./events.ts";

/** The reasons that the features' own jobs can fail for, as keys. A feature adds its keys with `declare module`. */
// deno-lint-ignore no-empty-interface
export interface JobTerminalReasons {}

/** Why a run or an agent did not succeed. A stored failure may have a reason from another release. */
export type TerminalReason =
  // The model
  | "api_error"
  | "empty_response"
  | "max_output_tokens"
  | "not_recorded"
  | "refusal"
  | "structured_output_retry_exhausted"
  | "unfinished_response"
  // Limits
  | "budget_exhausted"
  | "budget_unpriced"
  | "max_turns"
  | "timeout"
  // Hooks
  | "hook_refused"
  | "hook_stopped"
  | "stop_hook_prevented"
  // Work that could not begin, or left out what was required
  | "command_failed"
  | "refused"
  | "required_agent_missing"
  | "required_mcp_missing"
  | "turn_setup_failed"
  | "worktree"
  // Interruptions
  | "aborted_streaming"
  | "aborted_tools"
  | "fault"
  | "signal"
  // An agent's status, where that says it all, as `stopped` and `expired` do
  | AgentStatus
  | keyof JobTerminalReasons;
