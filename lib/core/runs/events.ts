import type { Fields } from "../data.ts";
import type { Block, ToolUse } from "../models/messages.ts";
import type { ReportedUsage, Usage, UsageDetails } from "../models/usage.ts";

export type AgentStatus = "completed" | "partial" | "failed" | "stopped" | "expired";

/** The exit codes by name, which are also the values of a result's `exit_code`. */
export const EXIT = {
  success: 0,
  blocked: 1,
  badInput: 2,
  untrusted: 3,
  limit: 4,
  providerFatal: 5,
  providerPassing: 6,
  diverged: 7,
  SIGHUP: 129,
  SIGINT: 130,
  SIGPIPE: 141,
  SIGTERM: 143,
} as const;

export type Subtype =
  | "success"
  | "error_during_execution"
  | "error_max_structured_output_retries"
  | "error_max_turns"
  | "error_max_budget_usd"
  | "error_timeout";

/** One row of the ledger. */
export interface AgentRow {
  agent_id: string;
  agent_type: string;
  parent_id: string | null;
  model: string | null;
  status: AgentStatus;
  turns: number;
  cost_usd: number;
  usage: Usage;
  /** The kinds of imitated control text that were defused in its reports. */
  flags?: string[];
  error?: string;
  /** Set when its worktree was kept. `doubt` says why it could not be proven clean. */
  worktree?: { path: string; patch?: string; doubt?: string };
}

/** A call that was denied: one entry of a result's `permission_denials`. */
export interface Denial {
  tool_name: string;
  tool_use_id: string;
  tool_input: unknown;
  agent_id: string;
  reason: string;
  /** The permission rule that decided, if one did. */
  rule?: string;
}

export type DeferredCall = Pick<ToolUse, "id" | "name" | "input">;

export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
  webSearchRequests: number;
  costUSD: number;
  contextWindow: number;
  maxOutputTokens: number;
  costBasis: "list" | "unknown";
}

interface Stamped {
  session_id: string;
  uuid: string;
}

/** The result of a run, or of one prompt of a streamed run. The reference shows the doc comments of its fields. */
export interface Result extends Stamped {
  type: "result";
  /** `success`, or the kind of error. */
  subtype: Subtype;
  is_error: boolean;
  exit_code: number;
  /** The exact cause of the ending, such as `budget_exhausted`. */
  terminal_reason: string;
  duration_ms: number;
  duration_api_ms: number;
  num_turns: number;
  stop_reason: string | null;
  /** The answer, on success. */
  result?: string;
  /** The checked answer of `--json-schema`, or a review's verdict. */
  structured_output?: unknown;
  /** The call that a `PreToolUse` hook put off. The next prompt asks the hook again. */
  deferred_tool_use?: DeferredCall;
  /** The causes, on failure. */
  errors?: string[];
  api_error_status: number | null;
  /** Present when the model's turns came from a script. */
  scripted?: true;
  /** Present when commands ran in the sandbox, apart from those that the settings let out. */
  sandboxed?: true;
  /** The hosts that the sandbox refused to connect to, if any. */
  refused_hosts?: string[];
  /** The cost of all agents. */
  total_cost_usd: number;
  /** Under `--reuse`, the `requests` that got a recorded response, and `saved_usd`. */
  reused?: { requests: number; saved_usd: number };
  /** The tokens of the main agent alone. */
  usage: Usage & Partial<UsageDetails>;
  /** The tokens and cost of all agents, by model. */
  modelUsage: Record<string, ModelUsage>;
  permission_denials: Denial[];
  agents: AgentRow[];
  // These are present in a streamed run: its prompt's place from 0, how many wait behind it, and the sender's id.
  result_index?: number;
  queued_turn_count?: number;
  user_message_uuid?: string;
  // The `origin` of its prompt, if the sender gave one.
  origin?: Fields;
}

export interface MessageEvent extends Stamped {
  type: "assistant" | "user";
  message:
    & { role: "assistant" | "user"; content: Block[]; id?: string; model?: string; usage?: ReportedUsage }
    & Fields;
  parent_tool_use_id: string | null;
  agent_id: string;
  subagent_type?: string;
  /** For the result of a tool call: its data. */
  tool_use_result?: unknown;
}

export interface SystemEvent extends Stamped, Fields {
  type: "system";
  subtype:
    | "init"
    | "task_started"
    | "task_progress"
    | "task_updated"
    | "task_notification"
    | "permission_denied"
    | "api_retry"
    | "model_fallback"
    | "compact_boundary"
    | "hook_started"
    | "hook_response";
}

/** One of the Messages API's stream events, for a response that is still arriving. No journal stores it. */
export interface PartialEvent extends Stamped {
  type: "stream_event";
  event: Fields;
  parent_tool_use_id: string | null;
  agent_id: string;
}

/** `/clear` has emptied the conversation. Later events have `new_conversation_id` as their `session_id`. */
export interface ResetEvent extends Stamped {
  type: "conversation_reset";
  new_conversation_id: string;
  trigger: "clear";
  user_message_uuid?: string;
}

/** Whether a result is from a streamed run, which reports each prompt's as an event, and its own not at all. */
export function isStreamed({ result_index }: Result): boolean {
  return result_index !== undefined;
}

/** A line of `stream-json`. */
export type StreamEvent = SystemEvent | MessageEvent | PartialEvent | ResetEvent | Result;

/** How an agent is doing, for a display. */
export interface AgentProgress {
  id: string;
  type: string;
  /** These two are for a step of a named job. */
  label?: string;
  phase?: string;
  model: string;
  status: AgentStatus | "running";
  turns: number;
  costUsd: number;
}

/** What a session tells its operator. None of it is part of stdout. */
export type Notice =
  | { kind: "warning"; text: string }
  | { kind: "started" | "turn" | "settled"; agent: AgentProgress }
  /** A named job has begun a phase, or has logged a line. */
  | { kind: "phase" | "log"; text: string }
  | { kind: "answer"; ticket: string; text: string; isError: boolean }
  /** The answer to a control request. */
  | { kind: "control"; ticket: string; value?: Fields; error?: string };

/** Receives the events and notices of a run as they happen. It is never awaited. */
export interface Listener {
  event?(event: StreamEvent): void;
  notice?(notice: Notice): void;
}
