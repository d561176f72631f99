import type { CommandScope } from "../../core/commands/command.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import { executionFailure, failedEnding } from "../../core/runs/failure.ts";
import type { Ending } from "../../core/runs/history.ts";
import { type Block, joinTextBlocks, text } from "../../core/models/messages.ts";
import { findAgentWorktree } from "../../core/agents/agent_scope.ts";
import type { ToolLists } from "../../core/permissions/sanitize.ts";
import type { ExternalTool } from "../../core/tools/specs.ts";
import { transcriptPath } from "../../core/runs/start.ts";
import { say } from "../../core/text/wording.ts";
import type { Agent, RunningAgent } from "../agent.ts";
import type { AnswerRules } from "../answers.ts";
import { renderHookFeedback } from "../hooks.ts";
import type { Run } from "../run.ts";
import { buildChildReport, chooseIdleMs, type Report } from "./report.ts";
import { closeWorktree, openWorktree } from "./worktree.ts";

/** What starts a child working, the first time or again. */
export interface Assignment {
  message: string;
  /** A block that stands before the message, and that other agents start with too. */
  opening?: Block;
  /** Who gets the report. */
  waiter: Agent;
  background: boolean;
  callId?: string;
  description?: string;
  /** For a spawn: its definition, and tool lists that replace the definition's. */
  definition?: Definition;
  lists?: ToolLists;
  answerRules?: AnswerRules;
  /** For a child that runs a command. */
  commands?: CommandScope;
}

/** A child's ending, with the text that its waiter reads. */
export interface Finished {
  ending: Ending;
  report: string;
  /** The part of it that is the child's own words. */
  summary: string;
}

/** Takes a child through one activation: admission, work, clean-up and its report. */
export class Lifecycle {
  /** For each child's latest activation: its start time, its description, and the child's tool calls before it. */
  private readonly began = new Map<Agent, { at: number; description?: string; toolUses: number }>();

  constructor(
    private readonly run: Pick<
      Run,
      "start" | "tree" | "effects" | "scheduler" | "reporter" | "hooks" | "toolbox" | "work"
    >,
  ) {}

  /**
   * Resolves when the child has ended, or to undefined once it is in the background. A child that a killed run left at
   * work goes on where it was, and `message` is not given to it again.
   */
  start(agent: Agent, assignment: Assignment): Promise<Finished | undefined> {
    const { scheduler } = this.run;
    const state = agent.state.activation ??
      { callId: assignment.callId ?? null, ...assignment.commands && { commands: assignment.commands } };
    const child = scheduler.begin(agent, assignment.waiter, state);
    const { activation } = child;
    const finished = this.admitAndWork(child, assignment)
      .catch((error: unknown): Ending => {
        // A bug must not leave a parent waiting for ever.
        const ending = failedEnding("fault", say("internalError", { message: String(error) }));
        scheduler.halt(ending.failure);
        return ending;
      })
      .then((ending) => this.finish(child, assignment, ending));
    return Promise.race([finished, activation.detached]);
  }

  /** Tells the program of a streamed run that a child is about to call tools, of which `tool` is the last. */
  announceProgress(child: Agent, tool: string): void {
    const { start: { job }, reporter } = this.run;
    if (!job.streamed) return;
    reporter.system("task_progress", {
      task_id: child.id,
      tool_use_id: child.state.activation?.callId ?? undefined,
      description: this.began.get(child)?.description ?? "",
      subagent_type: child.profile.type,
      last_tool_name: tool,
      usage: this.measureUsage(child),
    });
  }

  private async admitAndWork(child: RunningAgent, assignment: Assignment): Promise<Ending> {
    const { effects, scheduler, toolbox } = this.run;
    const isResumed = child.activation.state.admitted;
    const refusal = isResumed ? this.announce(child, assignment) : await this.admit(child, assignment);
    if (refusal) return { ...refusal, refused: true };

    await scheduler.takeSlot(child);
    const working = new AbortController();
    const { ttlMs } = child.profile;
    if (ttlMs !== undefined) this.expireAtTtl(child, ttlMs, working.signal);
    const servers = child.profile.servers.map((server) => ({
      ...server,
      worktree: findAgentWorktree(child.lineage)?.path,
    }));
    const inline = await toolbox.mount(child, servers);
    if (child.state.system === undefined) await this.equip(child, inline, assignment);

    const { ending, hasFiredStop } = await this.run.work(child, assignment.answerRules);
    working.abort();
    if (servers.length) await effects.perform(child, "unmount", { kind: "unmount", servers });
    const last = hasFiredStop ? ending : await this.fireStop(child, ending);
    await closeWorktree(this.run, child);
    return last;
  }

  /** Runs the `SubagentStop` hooks for an ending that they cannot block. A broken hook turns `partial` into `failed`. */
  private async fireStop(child: Agent, ending: Ending): Promise<Ending> {
    const { failure } = await this.run.hooks.fireStop(child, ending.text, false);
    if (failure && ending.status === "partial") return failedEnding("stop_hook_prevented", failure);
    if (failure) this.run.reporter.warn(failure);
    return ending;
  }

  /** Asks the `SubagentStart` hooks, opens the worktree, and hands over the message. Returns the ending if refused. */
  private async admit(child: RunningAgent, assignment: Assignment): Promise<Ending | undefined> {
    const { hooks, scheduler } = this.run;
    const { activation } = child;
    const { signal } = activation;
    const started = await hooks.fire(child, "SubagentStart", { subject: child.profile.type, signal });
    const refusal = started.block ?? started.halt;
    if (refusal) return failedEnding("hook_refused", refusal);

    const cause = signal.aborted ? undefined : await openWorktree(this.run, child);
    if (cause !== undefined) {
      return await this.fireStop(child, failedEnding("worktree", say("worktreeFailed", { cause })));
    }
    const { worktree } = child.state;
    const where = worktree ? `${say("worktreeLine", { workspace: worktree.path })}\n` : "";
    if (assignment.opening) scheduler.post(child, assignment.opening);
    scheduler.post(child, text(where + assignment.message), ...renderHookFeedback(started.context).map(text));
    if (assignment.background) activation.detach();
    activation.admit();
    return this.announce(child, assignment);
  }

  private async equip(child: Agent, inline: ExternalTool[], { definition, lists }: Assignment): Promise<void> {
    const { effects, toolbox } = this.run;
    if (definition?.source === "bundled" && definition.name === "deputy-guide") {
      const manual = await effects.perform(child, "manual", { kind: "manual" });
      const { profile } = child.state;
      if ("text" in manual) child.update({ profile: { ...profile, persona: `${profile.persona}\n\n${manual.text}` } });
    }
    toolbox.equip(child, inline, definition, lists);
  }

  private announce(child: Agent, { callId, description, background, opening, message }: Assignment): undefined {
    const { effects, reporter } = this.run;
    this.began.set(child, { at: effects.now(), description, toolUses: reporter.countToolUses(child) });
    reporter.progress("started", child);
    reporter.system("task_started", {
      task_id: child.id,
      tool_use_id: callId ?? null,
      description: description ?? "",
      subagent_type: child.profile.type,
      is_backgrounded: background,
      spawn_depth: child.depth,
      task_type: "local_agent",
      // A reviewer's task is the opening. Left unjoined, the journal stores it once for all reviewers.
      prompt: !opening ? message : joinTextBlocks([opening]) + (child.profile.step ? message : ""),
      ...child.parent?.parent && { parent_task_id: child.parent.id },
    });
  }

  private async expireAtTtl(child: Agent, ttlMs: number, signal: AbortSignal): Promise<void> {
    const { effects, scheduler } = this.run;
    const isDue = await effects.sleep(child, "ttl", ttlMs, signal);
    if (isDue && scheduler.isOpen(child)) scheduler.stop(child, "expired", executionFailure("expired", say("expired")));
  }

  private finish(child: RunningAgent, assignment: Assignment, ending: Ending): Finished {
    const { tree, scheduler } = this.run;
    const { activation } = child;
    const report = ending.refused ? undefined : this.recordEnding(child, assignment, ending);
    scheduler.end(child);
    activation.finish(ending);
    if (report) this.announceEnding(child, activation.state.callId, report);
    else if (child.state.system === undefined) tree.remove(child);
    child.conversation.shelve();
    return { ending, report: report?.text ?? ending.failure!.message, summary: report?.summary ?? "" };
  }

  /** The report is posted before the ending is stored, so that no kill can lose it. */
  private recordEnding(child: RunningAgent, { waiter, definition }: Assignment, ending: Ending): Report {
    const { effects, scheduler } = this.run;
    const { background } = child.activation.state;
    const idleMs = chooseIdleMs(child, background);
    const report = buildChildReport(child, ending, idleMs, !!definition?.background);
    if (background) scheduler.post(waiter, text(say("wake", { type: child.profile.type, report: report.text })));
    child.update({
      status: ending.status,
      ending,
      releaseAt: idleMs === Infinity ? null : effects.now() + idleMs,
      flags: [...new Set([...child.state.flags, ...report.flags])],
    });
    return report;
  }

  private announceEnding(child: Agent, callId: string | null, { summary }: Report): void {
    const { start, effects, reporter } = this.run;
    const { status } = child.state;
    const task = { task_id: child.id, tool_use_id: callId };
    const usage = this.measureUsage(child);
    const output_file = transcriptPath(start, child.id);
    reporter.system("task_updated", { ...task, patch: { status, end_time: start.startedAt + effects.now() } });
    reporter.system("task_notification", { ...task, status, summary, usage, output_file });
    reporter.progress("settled", child);
  }

  /** What a child has used in its latest activation. */
  measureUsage(child: Agent): { total_tokens: number; tool_uses: number; duration_ms: number } {
    const { start, effects, reporter } = this.run;
    const began = this.began.get(child) ?? { at: start.carried?.elapsedMs ?? 0, toolUses: 0 };
    return {
      total_tokens: child.conversation.measuredTokens,
      tool_uses: reporter.countToolUses(child) - began.toolUses,
      duration_ms: effects.now() - began.at,
    };
  }
}
