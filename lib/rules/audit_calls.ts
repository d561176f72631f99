/** The tool calls that a recording holds, each with who made it, where, and whether it ran. */
import { asFields, asString, type Fields } from "../core/data.ts";
import { isToolResult, isToolUse, type ToolResult } from "../core/models/messages.ts";
import { getParentId } from "../core/runs/agent_state.ts";
import type { AgentState, Line } from "../core/runs/history.ts";
import { canonicalName } from "../core/tools/names.ts";
import { builtInTool } from "../core/tools/table.ts";
import { parseAgentId } from "../journal/format.ts";
import type { Recording } from "../run/journals.ts";
import type { ToolCall } from "./core/delegation.ts";
import { TYPED_COMMAND_KEY } from "../core/commands/command.ts";

export interface RecordedAgent {
  type: string;
  /** False for the main agent, and for one that a job started, such as a reviewer. */
  isDelegated: boolean;
  /** What the call that started it chose. */
  chosen?: { model?: string; isolation?: "worktree" };
  /** The skills and commands whose tool lists bind it now. A typed one was named by a prompt. */
  commands: { name: string; isTyped: boolean }[];
  worktree?: string;
  shellDir?: string | null;
}

export interface RecordedCall extends ToolCall {
  /** The main agent first, and the caller last. */
  lineage: RecordedAgent[];
  workspace: string;
  shellDir?: string | null;
  /** True also when the recording ends before its result, since it may have run. */
  ran: boolean;
  /** It started an agent whose own calls the recording lacks. */
  lacksChild?: true;
  path: string;
  line: number;
}

/** It keeps only the calls that are open, so a recording may be of any size. */
export async function* readCalls(recording: Recording): AsyncGenerator<RecordedCall> {
  const reader = new CallReader(recording);
  for await (const entries of recording.entries()) {
    for (const { line, number, path = recording.path } of entries) {
      for (const call of reader.add(line, { path, line: number })) yield call;
    }
  }
  yield* reader.listOpen();
}

type Place = Pick<RecordedCall, "path" | "line">;

/** A tool that acts outside the session ran if it has an `ask`, which holds the input as hooks left it. */
class CallReader {
  private readonly agents = new Map<string, RecordedAgent>();
  /** Calls as the model made them, by agent and id. */
  private readonly uses = new Map<string, RecordedCall>();
  /** Calls as they were performed, by key. */
  private readonly asks = new Map<string, RecordedCall & { callId?: unknown }>();

  /** A transcript's calls that started a child which has not been seen yet, and the ids of those whose child has. */
  private readonly childless = new Map<string, RecordedCall>();
  private readonly withChild = new Set<string>();

  constructor(private readonly recording: Recording) {
    for (const saved of recording.start.earlier) this.changeAgent(saved.id, { ...saved, ...saved.unfinished?.state });
  }

  /** The calls that this line ends. */
  add(line: Line, place: Place): RecordedCall[] {
    if (line.type === "agent") this.changeAgent(line.agent, line.state);
    if (line.type === "ask" && line.request.kind === "tool") this.addAsk(line.key, line.request, place);
    if (line.type === "ask" && line.request.kind === "command") this.addCommand(line.key, String(line.request.name));
    if (line.type === "got") return take(this.asks, line.key);
    if (line.type === "result") return this.addResult(line.agent, line.result);
    if (line.type === "event" && line.event.type === "system" && line.event.subtype === "permission_denied") {
      const { agent_id, tool_use_id } = line.event;
      // In a transcript, the `ask` comes before anything shows that the call was denied.
      for (const [key, { callId }] of this.asks) if (callId && callId === tool_use_id) this.asks.delete(key);
      return take(this.uses, `${agent_id}:${tool_use_id}`).map((call) => ({ ...call, ran: false }));
    }
    if (line.type !== "message") return [];
    for (const { id, name, input } of line.message.content.filter(isToolUse)) {
      this.uses.set(`${line.agent}:${id}`, this.describe(line.agent, name, input, place));
    }
    return line.message.content.filter(isToolResult).flatMap((result) => this.addResult(line.agent, result));
  }

  listOpen(): RecordedCall[] {
    const unanswered = [...this.uses].flatMap(([key, call]) =>
      runsInSession(call)
        ? this.awaitChild(key.slice(key.indexOf(":") + 1), { ...call, ran: true }, startsAgent(call))
        : []
    );
    // The child of a forked skill names no call, and nor does one that an old version wrote.
    let unlinked = [...this.agents].filter(([id, { isDelegated }]) => getParentId(id) && !isDelegated).length;
    const waiting = [...this.childless].map(([id, call]) =>
      this.withChild.has(id) || unlinked-- > 0 ? call : { ...call, lacksChild: true as const }
    );
    return [...this.asks.values(), ...waiting, ...unanswered];
  }

  private addAsk(key: string, { tool, input, cwd, target, callId }: Fields, place: Place): void {
    const call = this.describe(parseAgentId(key), String(tool), input, place);
    const where = { workspace: asString(cwd) ?? call.workspace, shellDir: asString(target) };
    this.asks.set(key, { ...call, ...where, ran: true, callId });
  }

  /** The commands of earlier prompts stop applying at a typed one. */
  private addCommand(key: string, name: string): void {
    const [id, isTyped] = [parseAgentId(key), key.endsWith(TYPED_COMMAND_KEY)];
    const agent = this.agents.get(id);
    if (agent) this.agents.set(id, { ...agent, commands: [...isTyped ? [] : agent.commands, { name, isTyped }] });
  }

  /** A command binds its caller no longer once it has failed, or has gone on in a child. */
  private takeLastCommand(id: string): RecordedAgent["commands"] {
    const agent = this.agents.get(id);
    if (agent) this.agents.set(id, { ...agent, commands: agent.commands.slice(0, -1) });
    return agent?.commands.slice(-1) ?? [];
  }

  private addResult(agent: string, { tool_use_id, is_error }: ToolResult): RecordedCall[] {
    const calls = take(this.uses, `${agent}:${tool_use_id}`).filter(runsInSession)
      .map((call) => ({ ...call, ran: call.ran || !is_error }));
    const [call] = calls;
    const wasLoaded = call?.tool === "Skill" && this.agents.get(agent)?.commands.at(-1)?.name === call.input.skill;
    if (wasLoaded && is_error) this.takeLastCommand(agent);
    if (!call || is_error) return calls;
    return this.awaitChild(tool_use_id, call, startsAgent(call) || (call.tool === "Skill" && !wasLoaded));
  }

  /** Holds back a call until its child is seen. A transcript keeps those in other files, which may be missing. */
  private awaitChild(id: string, call: RecordedCall, hasChild: boolean): RecordedCall[] {
    if (!hasChild || !this.recording.start.recordedBy || this.withChild.has(id)) return [call];
    this.childless.set(id, { ...call, input: { ...call.input, ...startsAgent(call) && { prompt: "…" } } });
    return [];
  }

  private changeAgent(id: string, { profile, worktree, shellDir, activation }: Partial<AgentState>): void {
    const agent = this.agents.get(id) ?? { type: "", isDelegated: false, commands: [] };
    const { callId } = activation ?? {};
    const call = callId ? this.uses.get(`${getParentId(id)}:${callId}`) : undefined;
    // An `Agent` call ran once its child has, even if the child then failed.
    if (call && activation?.admitted) call.ran = true;
    const isForked = !!callId && !this.withChild.has(callId) && (call ? call.tool === "Skill" : !!activation?.commands);
    if (callId) this.withChild.add(callId);
    this.agents.set(id, {
      type: profile?.type ?? agent.type,
      isDelegated: agent.isDelegated || !!callId,
      chosen: agent.chosen ?? (call && readChoices(call.input)),
      commands: isForked ? this.takeLastCommand(getParentId(id)) : activation === null ? [] : agent.commands,
      worktree: worktree?.path ?? agent.worktree,
      shellDir: shellDir === undefined ? agent.shellDir : shellDir,
    });
  }

  private describe(id: string, name: string, input: unknown, place: Place): RecordedCall {
    const lineage: RecordedAgent[] = [];
    for (let at = id; at; at = getParentId(at)) {
      const agent = this.agents.get(at);
      if (!agent) throw this.recording.blame(new Error(`no earlier line introduces agent ${at}`), place.line);
      lineage.unshift(agent);
    }
    const workspace = lineage.findLast(({ worktree }) => worktree)?.worktree ?? this.recording.start.cwd;
    const { shellDir } = lineage.at(-1) ?? {};
    return { tool: canonicalName(name), input: asFields(input), lineage, workspace, shellDir, ran: false, ...place };
  }
}

/** With `resume`, older versions of Claude Code continue an agent that another call started. */
function startsAgent({ tool, input }: ToolCall): boolean {
  return tool === "Agent" && !input.resume;
}

function readChoices({ model, isolation }: Fields): RecordedAgent["chosen"] {
  return { ...typeof model === "string" && { model }, ...isolation === "worktree" && { isolation } };
}

function runsInSession({ tool }: ToolCall): boolean {
  return builtInTool(tool)?.runsIn === "session";
}

function take<Value>(map: Map<string, Value>, key: string): Value[] {
  const value = map.get(key);
  map.delete(key);
  return value === undefined ? [] : [value];
}
