/** Joins the files of a transcript in order of time, and gives each row to the agent that it belongs to. */
import { asFields, asString } from "../../core/data.ts";
import { GENERAL } from "../../core/definitions/definition.ts";
import { isToolResult, isToolUse, joinTextBlocks, type Message, type ToolUse } from "../../core/models/messages.ts";
import { NANOS_PER_USD } from "../../core/models/usage.ts";
import { RecentMap } from "../../core/recent_map.ts";
import { byId, MAIN_ID } from "../../core/runs/agent_state.ts";
import { EXIT, type Result } from "../../core/runs/events.ts";
import { failedEnding } from "../../core/runs/failure.ts";
import type { Ending, Line } from "../../core/runs/history.ts";
import { makeEventStamp } from "../../core/runs/stamp.ts";
import type { Start } from "../../core/runs/start.ts";
import { canonicalName } from "../../core/tools/names.ts";
import type { Entry } from "../../journal/journal.ts";
import { Ledger } from "../../session/ledger.ts";
import { type Shared, TranscriptAgent } from "./agent.ts";
import { type ChildFile, listChildFiles } from "./children.ts";
import { readRows, type Row } from "./rows.ts";

/** How far back a repeated row is recognised, so that memory does not grow with the file. */
const REMEMBERED_IDS = 10_000;

/** A file that is being read, with the next of its rows. */
interface OpenFile {
  agent: TranscriptAgent;
  rows: Generator<Row, undefined>;
  next?: Row;
}

/** An `Agent` call whose child has not been found yet. */
interface Spawn {
  parent: TranscriptAgent;
  use: ToolUse;
}

export class Converter {
  private readonly lines: Line[] = [];
  private readonly shared: Shared;
  private readonly main: TranscriptAgent;
  private readonly agents: TranscriptAgent[] = [];
  private readonly files: OpenFile[] = [];
  private readonly unread: Set<ChildFile>;
  private readonly spawns = new Map<string, Spawn>();
  private readonly seen = new RecentMap<string, true>(REMEMBERED_IDS);
  /** The children that are in the session's own file: by their id and their rows' ids, and by the call that waits. */
  private readonly sidechains = new RecentMap<string, TranscriptAgent>(REMEMBERED_IDS);
  private readonly awaited = new Map<string, TranscriptAgent>();
  /** The calls whose children went to the background and have not been heard of since, with those children's ids. */
  private readonly launched = new Map<string, string>();
  private elapsedMs = 0;

  constructor(private readonly path: string, start: Start) {
    const emit = (line: Line): void => void this.lines.push(line);
    const ledger = new Ledger(start.config.models, { note: emit });
    this.shared = {
      start,
      ledger,
      emit,
      charged: new RecentMap(REMEMBERED_IDS),
      entered: new RecentMap(REMEMBERED_IDS),
      forkedSkills: new Map(),
    };
    this.main = new TranscriptAgent(MAIN_ID, "main", null, this.shared);
    this.agents.push(this.main);
    this.unread = new Set(listChildFiles(path));
  }

  *convert(): Generator<Entry> {
    let place = { path: this.path, number: 1 };
    this.open(this.path, this.main);
    for (let file; (file = this.pickFile());) {
      const row = file.next;
      if (row) {
        place = { path: row.path, number: row.number };
        this.add(row, file.agent);
        file.next = file.rows.next().value;
      } else {
        this.files.splice(this.files.indexOf(file), 1);
        file.agent.settle();
      }
      for (const line of this.lines.splice(0)) yield { line, ...place };
    }
    for (const agent of this.agents) agent.settle();
    this.lines.push({ type: "end", result: this.buildResult() });
    for (const line of this.lines) yield { line, ...place };
  }

  /** The file whose next row is the earliest. Children that no call has led to come last. */
  private pickFile(): OpenFile | undefined {
    const [stray] = this.files.length ? [] : this.unread;
    if (stray) this.openChild(stray, this.findSpawn(readPrompt(stray.path)));
    const readTime = ({ next }: OpenFile): number => next?.time ?? -Infinity;
    return this.files.reduce<OpenFile | undefined>(
      (best, file) => best && readTime(best) < readTime(file) ? best : file,
      undefined,
    );
  }

  private add(row: Row, owner: TranscriptAgent): void {
    const { fields, message } = row;
    const uuid = asString(fields.uuid);
    if (uuid && message) {
      if (this.seen.get(uuid)) return;
      this.seen.set(uuid, true);
    }
    const agent = owner === this.main && fields.isSidechain === true ? this.followSidechain(row) : owner;
    if (!agent || !message) return;
    this.elapsedMs = Math.max(this.elapsedMs, row.time - this.shared.start.startedAt);
    agent.add(row);
    this.noteMentions(message);
    for (const use of message.content.filter(isToolUse).filter(({ name }) => canonicalName(name) === "Agent")) {
      this.spawns.set(use.id, { parent: agent, use });
      this.openChildWhere(({ callId }) => callId === use.id, use.id);
    }
    for (const { tool_use_id: id } of message.content.filter(isToolResult)) {
      const { agentId: childId, isAsync } = asFields(fields.toolUseResult);
      this.openChildWhere(({ agentId }) => agentId === childId, id);
      if (isAsync && typeof childId === "string") this.launched.set(id, childId);
      this.awaited.get(id)?.settle();
      this.awaited.delete(id);
      // A child in the background writes its rows after the call's result.
      if (!asFields(this.spawns.get(id)?.use.input).run_in_background) this.spawns.delete(id);
    }
  }

  /** A notification of a child's end names it, and so does a call that stops it. */
  private noteMentions({ role, content }: Message): void {
    if (!this.launched.size) return;
    const stops = content.filter(isToolUse).filter(({ name }) => canonicalName(name) === "TaskStop");
    const said = role === "user" ? joinTextBlocks(content) : JSON.stringify(stops.map(({ input }) => input));
    for (const [callId, childId] of this.launched) if (said.includes(childId)) this.launched.delete(callId);
  }

  /** The main agent's last answer is not the session's while a child in the background is still at work. */
  private findEnding(): Ending {
    const busy = this.agents.find(({ callId, ending }) =>
      callId && this.launched.has(callId) && ending.status === "stopped"
    );
    if (!busy || this.main.ending.failure) return this.main.ending;
    return failedEnding("stopped", `the transcript ends while agent ${busy.id} is at work in the background`);
  }

  private followSidechain({ fields, message }: Row): TranscriptAgent | undefined {
    const [uuid, agentId] = [asString(fields.uuid), asString(fields.agentId)];
    let agent = this.sidechains.get(agentId ?? asString(fields.parentUuid ?? fields.logicalParentUuid) ?? "");
    if (!agent && message) {
      const [oldest] = fields.parentUuid === undefined || message.role === "user" ? this.spawns.values() : [];
      const spawn = this.findSpawn(joinTextBlocks(message.content)) ?? oldest;
      agent = this.addChild(spawn, asString(fields.attributionAgent));
      if (spawn) this.awaited.set(spawn.use.id, agent);
    }
    const key = agentId ?? uuid;
    if (agent && key) this.sidechains.set(key, agent);
    return agent;
  }

  private findSpawn(prompt: string): Spawn | undefined {
    return [...this.spawns.values()].find(({ use }) => asString(asFields(use.input).prompt)?.trim() === prompt);
  }

  private openChildWhere(fits: (file: ChildFile) => boolean, callId: string): void {
    const spawn = this.spawns.get(callId);
    const file = spawn && [...this.unread].find(fits);
    if (file) this.openChild(file, spawn);
  }

  private openChild(file: ChildFile, spawn: Spawn | undefined): void {
    this.unread.delete(file);
    const [child, skill] = [this.addChild(spawn, file.type), this.shared.forkedSkills.get(file.agentId)];
    if (skill) child.loadSkill(skill);
    this.open(file.path, child);
  }

  private addChild(spawn: Spawn | undefined, knownType: string | undefined): TranscriptAgent {
    if (spawn) this.spawns.delete(spawn.use.id);
    const type = knownType || asString(asFields(spawn?.use.input).subagent_type) || GENERAL;
    const child = new TranscriptAgent(
      (spawn?.parent ?? this.main).numberChild(),
      type,
      spawn?.use.id ?? null,
      this.shared,
    );
    this.agents.push(child);
    return child;
  }

  private open(path: string, agent: TranscriptAgent): void {
    const rows = readRows(path);
    this.files.push({ agent, rows, next: rows.next().value });
  }

  private buildResult(): Result {
    const { main, shared: { ledger, start } } = this;
    const { text, output, failure } = this.findEnding();
    return {
      type: "result",
      subtype: failure?.subtype ?? "success",
      is_error: !!failure,
      exit_code: failure?.exitCode ?? EXIT.success,
      terminal_reason: failure?.terminalReason ?? "completed",
      duration_ms: this.elapsedMs,
      duration_api_ms: 0,
      num_turns: main.state.turns,
      stop_reason: main.stop,
      ...failure ? { errors: [failure.message] } : { result: text, ...output && { structured_output: output.value } },
      api_error_status: null,
      total_cost_usd: ledger.total / NANOS_PER_USD,
      usage: ledger.getAccount(main).usage,
      modelUsage: ledger.modelUsage(),
      permission_denials: ledger.denials,
      agents: this.agents.toSorted(byId).map((agent) => agent.buildRow()),
      ...makeEventStamp(start, 0),
    };
  }
}

function readPrompt(path: string): string {
  for (const { message } of readRows(path)) if (message) return joinTextBlocks(message.content);
  return "";
}
