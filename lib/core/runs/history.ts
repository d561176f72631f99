/**
 * The history of a run: what happened, as plain data. A session reports it as facts, a journal stores each fact as a
 * line, and every later release must be able to read them. Add optional keys freely; never rename or reuse one.
 */
import type { CommandScope } from "../commands/command.ts";
import type { Fields } from "../data.ts";
import type { Input, Outcome, Worktree } from "./effects.ts";
import type { AgentRow, AgentStatus, DeferredCall, Denial, Notice, Result, StreamEvent, Subtype } from "./events.ts";
import type { Block, Message, ToolResult } from "../models/messages.ts";
import type { Nanos, ReportedUsage } from "../models/usage.ts";
import type { Profile } from "./profile.ts";
import type { Start } from "./start.ts";
import type { TerminalReason } from "./terminal_reason.ts";
import type { ToolView } from "../permissions/sanitize.ts";
import type { ExternalTool } from "../tools/specs.ts";

/** Why a run or an agent did not succeed. */
export interface Failure {
  subtype: Subtype;
  exitCode: number;
  terminalReason: TerminalReason;
  message: string;
  apiStatus?: number;
}

/** How an activation ended. */
export interface Ending {
  status: AgentStatus;
  /** The final message, or the output so far. */
  text: string;
  /** The validated answer of an agent with a schema. */
  output?: { value: unknown };
  failure?: Failure;
  /** The call at which the main agent stopped, because a hook deferred it. */
  deferredCall?: DeferredCall;
  /** It never began: a hook refused it, or its worktree could not be made. */
  refused?: boolean;
}

/** An activation is one stretch of an agent's work: from its spawn, or from a message that continues it, to its end. */
export interface ActivationState {
  /** The id of the agent that gets the report. The main agent has none. */
  waiter?: string;
  /** The tool call that began it. */
  callId: string | null;
  /** Its report goes to the waiter's inbox, and not into a tool result. */
  background: boolean;
  /** The hooks have let it begin, and its prompt is in its inbox or its messages. */
  admitted: boolean;
  /** The agent's `turns` when it began. */
  turnsBefore: number;
  /** Present once the agent has run a command. */
  commands?: CommandScope;
  /** Set once it has been told to stop. */
  interruption?: { status: AgentStatus; failure: Failure };
}

/** What a later run of the session needs in order to continue an agent, apart from its messages. */
export interface LastingState {
  profile: Profile;
  tools: ToolView;
  /** Tools of inline MCP servers, its ancestors' included. */
  ownTools: ExternalTool[];
  /** Absent until it has been given its tools, and for a root that has no model. */
  system?: string;
  /** Messages and reports that it reads before its next turn. */
  inbox: Block[];
  /** How its last activation ended. */
  status: AgentStatus;
  /** While a call of its last response is deferred: that call, and the results of those that had ended. */
  deferred?: { call: DeferredCall; results: ToolResult[] } | null;
  /** How many children it has numbered. */
  spawned: number;
  worktree?: Worktree;
}

/** The part of an agent's state that is reset for each run. */
export interface RunState {
  activation: ActivationState | null;
  /** The ending of its last activation in this run. */
  ending: Ending | null;
  turns: number;
  /** Its model requests, failed ones included. */
  requests: number;
  /**
   * Under a cap: what counts against it beyond the agent's charges. That is the reservation of a request in flight, and
   * what its requests with no final usage may have cost.
   */
  held?: Nanos;
  /** Its requests that `--reuse` answered, and what they would have cost. */
  reused?: { requests: number; saved: Nanos };
  /** Where its next shell command starts; null for its workspace. */
  shellDir: string | null;
  /** The commands that it has started with `run_in_background`. */
  backgroundCommands: string[];
  /** The kinds of imitated control text that were defused in its reports. */
  flags: string[];
  keptWorktree: NonNullable<AgentRow["worktree"]> | null;
}

export interface AgentState extends LastingState, RunState {
  /** The names of the tools in its requests. */
  offered?: string[];
  /** The logical time at which it is, or was, released; null for never. */
  releaseAt: number | null;
}

/** The cost of one response on one model. */
export interface Charge {
  agent: string;
  model: string;
  usage: ReportedUsage;
  cost: Nanos;
}

/** Something that happened in a session. */
export type Fact =
  | { type: "event"; event: StreamEvent }
  | { type: "notice"; notice: Notice }
  /** The keys of an agent's state that changed. A new agent's first fact has them all. */
  | { type: "agent"; agent: string; state: Partial<AgentState> }
  /** A spawn was refused, so the agent does not exist after all. */
  | { type: "removed"; agent: string }
  /** A message joined an agent's conversation. `stop` is the stop reason of a response. */
  | { type: "message"; agent: string; message: Message; stop?: string | null }
  /** The messages that an agent's model sees were rewritten, to make room. */
  | { type: "context"; agent: string; messages: Message[] }
  /** One tool call ended. The results of a response become a message only when all of them are in. */
  | { type: "result"; agent: string; result: ToolResult }
  | ({ type: "charge" } & Charge);

/** The last line of a finished run. `output` is stdout, where that is a rendering of the result, such as SARIF. */
export interface End {
  type: "end";
  result: Result;
  output?: string;
}

/** A line of a journal after its header. A key is `AGENT:TURN:STEP`, and `at` is logical time in milliseconds. */
export type Line =
  | { type: "ask"; key: string; request: Fields }
  | { type: "got"; key: string; at: number; outcome: Outcome }
  | { type: "input"; at: number; input: Input }
  | Fact
  | End;

/** A stretch of logical time in which an agent was active, or waited for one effect. */
export interface Span {
  kind: "activation" | "model" | "tool" | "hook";
  from: number;
  /** Absent if it never ended. */
  to?: number;
}

/** One agent, as its facts left it. */
export interface AgentHistory<Kept = unknown> {
  id: string;
  state: AgentState;
  /** What the reader kept of each of its messages. The first `inherited` come from earlier runs. */
  messages: Kept[];
  inherited: number;
  /** The `Agent` call that spawned it in this run. */
  spawnCallId?: string;
  /** The stop reason of its last response. */
  stop: string | null;
  /** The results of the calls in its last response, while some are still open. */
  results: ToolResult[];
  /** One sum for each model. */
  charges: Charge[];
  spans: Span[];
  /** Under `--reuse`: each time that it began to ask a live model, after how many of `messages`, and why. */
  wentLive: { after: number; reason: string }[];
}

/** One run, as far as its journal goes. */
export interface History<Kept = unknown> {
  start: Start;
  /** In tree order. */
  agents: AgentHistory<Kept>[];
  denials: Denial[];
  /** The phases and log lines of named jobs. */
  progress: { at: number; kind: "phase" | "log"; text: string }[];
  /** The logical time of its last line. */
  elapsedMs: number;
  /** Absent for a run that is live or was killed. */
  result?: Result;
}

/** A history that another run can go on from. */
export interface ResumableHistory extends History {
  /** By agent, the messages that its model sees. */
  contexts: ReadonlyMap<string, Message[]>;
}
