/** Tells the operator, and a program that reads events, how a workflow is getting on. */
import { tell } from "../core/wording.ts";
import { printsEvents } from "../../core/runs/options.ts";
import { transcriptPath } from "../../core/runs/start.ts";
import type { Ending } from "../../core/runs/history.ts";
import type { Fields } from "../../core/data.ts";
import { brief } from "../../core/text/plain.ts";
import type { NamedJobCall } from "../../session/job.ts";
import type { Run } from "../../session/run.ts";
import type { Agent } from "../../session/agent.ts";

/** A script may log in a loop, and the journal keeps each line. */
const MAX_LINES = 10_000;
const MAX_LINE_CHARS = 2000;
const MAX_LABEL_CHARS = 200;

export class WorkflowProgress {
  private readonly task: { task_id: string; tool_use_id: string | null };
  private readonly began: number;
  private readonly agents = new Set<Agent>();
  private currentPhase?: string;
  private lines = 0;

  constructor(private readonly run: Run, private readonly call: NamedJobCall) {
    const { job, caller, callId = null } = call;
    this.task = { task_id: `workflow-${callId ?? caller.state.spawned + 1}`, tool_use_id: callId };
    this.began = run.effects.now();
    const { name: workflow_name, description } = job;
    run.reporter.system("task_started", { ...this.task, task_type: "local_workflow", workflow_name, description });
  }

  beginPhase(title: string): void {
    this.currentPhase = brief(title, MAX_LABEL_CHARS);
    if (this.note("phase", this.currentPhase)) this.report({ type: "workflow_phase", title: this.currentPhase });
  }

  log(text: string): void {
    this.note("log", brief(text, MAX_LINE_CHARS));
  }

  /** How the agent of a call with these options is shown. */
  describe({ label, phase = this.currentPhase }: Fields): { label?: string; phase?: string } {
    const shorten = (value: unknown): string | undefined => value ? brief(String(value), MAX_LABEL_CHARS) : undefined;
    return { label: shorten(label), phase: shorten(phase) };
  }

  reportAgent(agent: Agent, state: "start" | "done" | "error"): void {
    const { label, phase } = agent.profile.step ?? {};
    this.agents.add(agent);
    this.report({ type: "workflow_agent", agent_id: agent.id, label, phase, state });
  }

  end({ status, text, failure }: Ending): void {
    const { start, reporter } = this.run;
    const output_file = transcriptPath(start, this.call.caller.id);
    const summary = failure?.message ?? text;
    reporter.system("task_notification", { ...this.task, status, summary, usage: this.measureUsage(), output_file });
  }

  /** Returns whether there was room for the line. */
  private note(kind: "phase" | "log", text: string): boolean {
    if (++this.lines <= MAX_LINES) this.run.reporter.notice({ kind, text });
    if (this.lines === MAX_LINES + 1) this.run.reporter.notice({ kind: "log", text: tell("logCut") });
    return this.lines <= MAX_LINES;
  }

  /** An event has only what changed, since the whole list in each would grow with the square of the agents. */
  private report(change: Fields): void {
    const { start: { options }, reporter } = this.run;
    if (!printsEvents(options)) return;
    const about = { description: this.call.job.description, usage: this.measureUsage() };
    reporter.system("task_progress", { ...this.task, ...about, workflow_progress: [change] });
  }

  private measureUsage(): Fields {
    const { effects, reporter } = this.run;
    const agents = [...this.agents];
    return {
      total_tokens: agents.reduce((sum, { conversation }) => sum + conversation.measuredTokens, 0),
      tool_uses: agents.reduce((sum, agent) => sum + reporter.countToolUses(agent), 0),
      duration_ms: effects.now() - this.began,
    };
  }
}
