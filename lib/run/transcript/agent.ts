/** Turns the rows of one agent of a transcript into the lines of a journal. */
import { asFields, asString, type Fields } from "../../core/data.ts";
import {
  type Block,
  isToolResult,
  isToolUse,
  joinTextBlocks,
  resultText,
  type ToolResult,
  type ToolUse,
} from "../../core/models/messages.ts";
import { UNKNOWN_MODEL } from "../../core/models/prices.ts";
import { DEFAULT_PROVIDER, type Route } from "../../core/models/route.ts";
import { addUsage, NANOS_PER_USD, type ReportedUsage } from "../../core/models/usage.ts";
import { within } from "../../core/permissions/paths.ts";
import type { RecentMap } from "../../core/recent_map.ts";
import { describeAgentProgress, getParentId, IDLE, MAIN_ID } from "../../core/runs/agent_state.ts";
import type { AgentRow } from "../../core/runs/events.ts";
import { failedEnding } from "../../core/runs/failure.ts";
import type { AgentState, Ending, Line } from "../../core/runs/history.ts";
import { makeEventStamp } from "../../core/runs/stamp.ts";
import type { Start } from "../../core/runs/start.ts";
import { canonicalName } from "../../core/tools/names.ts";
import { builtInTool } from "../../core/tools/table.ts";
import type { Ledger } from "../../session/ledger.ts";
import type { Row } from "./rows.ts";
import { TYPED_COMMAND_KEY } from "../../core/commands/command.ts";
import { dropContextMark } from "../../core/text/context_mark.ts";

/** What the agents of one transcript share. */
export interface Shared {
  start: Start;
  ledger: Ledger;
  /** The ids of responses that have been charged. */
  charged: RecentMap<string, true>;
  /** Folders that a `cd` led to. None of them is a workspace. */
  entered: RecentMap<string, true>;
  /** The skills that ran in a child, by Claude Code's id of it. */
  forkedSkills: Map<string, string>;
  emit(line: Line): void;
}

/** A response whose rows may not all have come. */
interface Response {
  id?: string;
  usage: ReportedUsage;
  blocks: Block[];
  stop?: string;
}

/** The model of a row that Claude Code wrote itself. */
const SYNTHETIC = "<synthetic>";
/** What the user did at the terminal, which asks nothing of the model. */
const LOCAL_COMMAND = /^<(command-name|local-command-|bash-(input|stdout|stderr))/;
const TYPED_COMMAND = /<command-name>\/?([^<]*)<\/command-name>/;
/** Versions that do not mark a refused call say so only in its result. */
const REFUSALS = [
  /^(<tool_use_error>)?(Error: )?(No such tool available|InputValidationError|Permission (to|for) |PreToolUse:)/,
  /^(The user doesn't want to|Claude requested permissions|This command requires approval)/,
];
/** The result lists no more, so that memory does not grow with the file. Each still has its event. */
const MAX_DENIALS_LISTED = 1000;
const CLAUDE_WORKTREE = /^\.claude\/worktrees\/[^/]+/;

const CUT_SHORT: Ending = {
  ...failedEnding("stopped", "the transcript ends before this agent's work did"),
  status: "stopped",
};

export class TranscriptAgent {
  /** Calls that have no result yet, by id. */
  readonly openCalls = new Map<string, ToolUse>();
  /** How it has ended if no more rows follow. */
  ending = CUT_SHORT;
  stop: string | null = null;
  state: AgentState;
  private response?: Response;
  private at = 0;
  private serial = 0;
  /** Where its latest shell command started, if that had a `cd`. */
  private leaving?: string;

  constructor(
    readonly id: string,
    type: string,
    readonly callId: string | null,
    private readonly shared: Shared,
  ) {
    const route: Route = { provider: DEFAULT_PROVIDER, model: "unknown", maxTokens: UNKNOWN_MODEL.maxTokens };
    this.state = {
      ...IDLE,
      profile: { type, persona: "", instructions: "", route, hooks: [], isolated: false, servers: [] },
      tools: { names: [], deferred: [], only: [], denied: [] },
      ownTools: [],
      system: "A transcript's messages do not include the system prompt or the tools.",
      inbox: [],
      status: "stopped",
      spawned: 0,
      releaseAt: null,
    };
    shared.emit({ type: "agent", agent: id, state: this.state });
  }

  numberChild(): string {
    this.update({ spawned: this.state.spawned + 1 });
    return `${this.id}.${this.state.spawned}`;
  }

  add({ fields, message, time }: Row): void {
    if (!message) return;
    const { start, emit } = this.shared;
    this.at = Math.max(this.at, time - start.startedAt);
    // Only an outcome moves a journal's clock.
    emit({ type: "got", key: `${this.id}:clock`, at: this.at, outcome: {} });
    if (!this.state.activation) this.activate();
    if (message.role === "assistant") return this.addResponse(fields, message.content);

    for (const result of message.content.filter(isToolResult)) this.addResult(result, fields);
    emit({ type: "message", agent: this.id, message });
    if (fields.isCompactSummary) return emit({ type: "context", agent: this.id, messages: [message] });
    const said = joinTextBlocks(message.content);
    if (!said || fields.isMeta) return;
    if (!LOCAL_COMMAND.test(said)) this.ending = CUT_SHORT;
    if (this.id !== MAIN_ID) return;
    // Any other prompt ends the earlier commands too, as one with no name does.
    const isPrompt = !message.content.some(isToolResult) && !said.startsWith("<");
    const typed = TYPED_COMMAND.exec(said)?.[1] ?? (isPrompt ? "" : undefined);
    if (typed !== undefined) this.addCommand(`${this.id}${TYPED_COMMAND_KEY}`, typed);
  }

  loadSkill(name: string): void {
    this.addCommand(`${this.id}:skill.load`, name);
  }

  /** Ends its activation. A later row starts another. */
  settle(): void {
    if (!this.state.activation) return;
    this.chargeResponse();
    this.update({ activation: null, ending: this.ending, status: this.ending.status });
    this.notify("settled");
  }

  buildRow(): AgentRow {
    const { profile, status, turns } = this.state;
    const { usage, cost } = this.shared.ledger.getAccount(this);
    return {
      agent_id: this.id,
      agent_type: profile.type,
      parent_id: getParentId(this.id) || null,
      model: turns ? profile.route.model : null,
      status,
      turns,
      cost_usd: cost / NANOS_PER_USD,
      usage,
      ...this.ending.failure && { error: this.ending.failure.message },
    };
  }

  private activate(): void {
    this.update({
      activation: { callId: this.callId, background: false, admitted: true, turnsBefore: this.state.turns },
    });
    this.notify("started");
  }

  private addResponse(fields: Fields, content: Block[]): void {
    const { id, model: spelled, usage, stop_reason } = asFields(fields.message);
    const model = typeof spelled === "string" ? dropContextMark(spelled) : undefined;
    const { emit } = this.shared;
    if (fields.isApiErrorMessage || model === SYNTHETIC) {
      emit({ type: "message", agent: this.id, message: { role: "assistant", content } });
      if (fields.isApiErrorMessage) this.ending = failedEnding("api_error", joinTextBlocks(content) || "API error");
      return;
    }
    if (id === undefined || id !== this.response?.id) this.chargeResponse();
    const response: Response = this.response ??= { id: asString(id), usage: {}, blocks: [] };
    const { profile } = this.state;
    if (model !== undefined && model !== profile.route.model) {
      this.update({ profile: { ...profile, route: { ...profile.route, model } } });
    }
    // Each row has the usage so far.
    const reported = addUsage(asFields(usage));
    if (reported.output_tokens >= (response.usage.output_tokens ?? 0)) response.usage = reported;
    response.stop = asString(stop_reason) ?? response.stop;

    const blocks = content.filter((block) => !response.blocks.some((known) => isSameBlock(known, block)));
    response.blocks.push(...blocks);
    this.stop = response.stop ?? null;
    this.ending = readEnding(response);
    emit({ type: "message", agent: this.id, message: { role: "assistant", content: blocks }, stop: this.stop });
    for (const use of blocks.filter(isToolUse)) this.addCall(use, asString(fields.cwd));
  }

  private chargeResponse(): void {
    const { response, shared: { charged, ledger } } = this;
    this.response = undefined;
    if (!response || (response.id && charged.get(response.id))) return;
    if (response.id) charged.set(response.id, true);
    ledger.charge(this, this.state.profile.route, response.usage);
    this.update({ turns: this.state.turns + 1, requests: this.state.requests + 1 });
  }

  /** As in a journal, a tool that acts outside the session gets an `ask`. Its `callId` ties it to a later denial. */
  private addCall(use: ToolUse, dir = this.shared.start.cwd): void {
    const { start, entered, emit } = this.shared;
    const tool = canonicalName(use.name);
    if (this.leaving && this.leaving !== dir && !within(start.cwd, dir)) entered.set(dir, true);
    this.openCalls.set(use.id, use);
    if (builtInTool(tool)?.runsIn === "session" || tool === "StructuredOutput") return;
    const target = builtInTool(tool)?.access === "shell" ? dir : undefined;
    if (target) this.leaving = /\b(cd|pushd)\b/.test(String(asFields(use.input).command)) ? dir : undefined;
    const request = {
      kind: "tool",
      tool,
      input: use.input,
      cwd: entered.get(dir) ? start.cwd : findWorkspace(dir, start.cwd),
      target,
      callId: use.id,
    };
    emit({ type: "ask", key: `${this.id}:${use.id}`, request });
  }

  private addCommand(key: string, name: string): void {
    this.shared.emit({ type: "ask", key, request: { kind: "command", name } });
    this.shared.emit({ type: "got", key, at: this.at, outcome: {} });
  }

  private addResult(result: ToolResult, fields: Fields): void {
    const use = this.openCalls.get(result.tool_use_id);
    this.openCalls.delete(result.tool_use_id);
    const isAnswer = use?.name === "StructuredOutput" && !result.is_error;
    this.ending = isAnswer ? { status: "completed", text: "", output: { value: use.input } } : CUT_SHORT;
    if (!use) return;
    if (use.name === "Skill" && !result.is_error) {
      const [name, { status, agentId }] = [String(asFields(use.input).skill), asFields(fields.toolUseResult)];
      if (status === "forked") this.shared.forkedSkills.set(String(agentId), name);
      else this.loadSkill(name);
    }
    if (wasRefused(result, fields)) this.addDenial(use, resultText(result));
    const outcome = { text: resultText(result), isError: result.is_error };
    this.shared.emit({ type: "got", key: `${this.id}:${use.id}`, at: this.at, outcome });
  }

  private addDenial({ id, name, input }: ToolUse, reason: string): void {
    const { start, ledger: { denials }, emit } = this.shared;
    const call = { tool_name: canonicalName(name), tool_use_id: id, agent_id: this.id };
    if (denials.length < MAX_DENIALS_LISTED) denials.push({ ...call, tool_input: input, reason });
    const stamp = makeEventStamp(start, this.serial++);
    emit({
      type: "event",
      event: { type: "system", subtype: "permission_denied", ...call, message: reason, ...stamp },
    });
  }

  private update(state: Partial<AgentState>): void {
    this.state = { ...this.state, ...state };
    this.shared.emit({ type: "agent", agent: this.id, state });
  }

  private notify(kind: "started" | "settled"): void {
    const agent = describeAgentProgress(this.id, this.state, this.shared.ledger.getAccount(this).cost);
    this.shared.emit({ type: "notice", notice: { kind, agent } });
  }
}

function isSameBlock(a: Block, b: Block): boolean {
  return isToolUse(a) && isToolUse(b) ? a.id === b.id : a.type === b.type && JSON.stringify(a) === JSON.stringify(b);
}

function readEnding({ blocks, stop }: Response): Ending {
  if (stop === "refusal") return failedEnding("refusal", "the model refused");
  if (stop === "max_tokens") return failedEnding("max_output_tokens", "the last response was cut off at its limit");
  const text = joinTextBlocks(blocks);
  const isFinal = text && !blocks.some(isToolUse) && (!stop || stop === "end_turn" || stop === "stop_sequence");
  return isFinal ? { status: "completed", text } : CUT_SHORT;
}

function wasRefused(result: ToolResult, { toolDenialKind, permissionDecision }: Fields): boolean {
  if (!result.is_error) return false;
  const { decision } = asFields(permissionDecision);
  if (toolDenialKind || decision) return !!toolDenialKind || decision === "reject";
  return REFUSALS.some((pattern) => pattern.test(resultText(result)));
}

/** A row's `cwd` follows the shell. Below the session's first one, it is a new workspace only in a worktree. */
function findWorkspace(dir: string, first: string): string {
  const below = within(first, dir);
  if (below === undefined) return dir;
  const [worktree] = CLAUDE_WORKTREE.exec(below) ?? [];
  return worktree ? `${first}/${worktree}` : first;
}
