import type { CommandGrant } from "../../core/commands/command.ts";
import { withGrant } from "../../core/commands/grant.ts";
import { type Fields, isFields } from "../../core/data.ts";
import { resolveDispatch } from "../../core/agents/dispatch.ts";
import { planSpawn } from "../../core/agents/spawn_plan.ts";
import type { CallOutcome } from "../../core/runs/effects.ts";
import type { ToolUse } from "../../core/models/messages.ts";
import { childProfile } from "../../core/agents/profile.ts";
import { resolveAgentMode } from "../../core/agents/agent_scope.ts";
import { toolError } from "../../core/agents/call.ts";
import { say } from "../../core/text/wording.ts";
import { transcriptPath } from "../../core/runs/start.ts";
import type { Agent } from "../agent.ts";
import type { Run } from "../run.ts";
import type { Assignment, Finished } from "./lifecycle.ts";
import { buildChildReport, chooseIdleMs } from "./report.ts";

/** Starts children for tool calls, and turns their endings into those calls' results. */
export class Spawner {
  private spawns: number;

  constructor(private readonly run: Pick<Run, "start" | "tree" | "scheduler" | "reporter" | "lifecycle" | "ledger">) {
    this.spawns =
      run.start.earlier.filter(({ unfinished, profile }) => unfinished && (unfinished.spawnCallId ?? profile.step))
        .length;
  }

  /** The id for the child of an `Agent` call, unless the call is sure to be refused. */
  reserveId(parent: Agent, input: unknown): string | undefined {
    if (!isFields(input) || "text" in planSpawn(input, this.run.start.config)) return undefined;
    const id = parent.takeChildId();
    this.run.scheduler.expectChild(id);
    return id;
  }

  /** Counts one more child of this run, or says why there may be no more. */
  countSpawn(limit: number): string | undefined {
    if (this.spawns >= limit) return say("tooManySpawns", { limit });
    this.spawns++;
    return undefined;
  }

  /** The handler of `Agent`. */
  async spawn(
    parent: Agent,
    input: Fields,
    use: ToolUse,
    reservedId?: string,
    grant?: CommandGrant,
  ): Promise<CallOutcome> {
    const { start: { config }, tree, scheduler } = this.run;
    const plan = planSpawn(input, config);
    if ("text" in plan) return plan;
    const message = String(input.prompt);
    if (!message.trim()) return toolError(say("emptyPrompt"));
    if (scheduler.isFull) return toolError(say("tooManyLive", { limit: config.limits.live }));
    const refusal = this.countSpawn(config.limits.spawns);
    if (refusal) return toolError(refusal);

    const { dispatch, background, isolated } = plan;
    const id = reservedId ?? parent.takeChildId();
    const parentMode = resolveAgentMode(parent.lineage, this.run.start);
    const call = { id, model: typeof input.model === "string" ? input.model : undefined, isolated, parentMode };
    const child = tree.add(id, childProfile(dispatch, call, parent.profile, config));
    if (dispatch.kind === "fork") {
      child.conversation.inherit(parent.conversation, child.profile.route.model === parent.profile.route.model);
    }
    const description = typeof input.description === "string" ? input.description : undefined;
    const { definition } = dispatch;
    const commands = grant && withGrant(undefined, grant, child.profile.route, config.models);
    const assignment = { message, waiter: parent, background, callId: use.id, description, definition, commands };
    return await this.delegate(child, assignment, { tool_name: "Agent", tool_input: use.input });
  }

  /** Starts a child for a tool call, and gives that call's result. */
  async delegate(
    child: Agent,
    assignment: Assignment,
    call: { tool_name: string; tool_input: unknown },
  ): Promise<CallOutcome> {
    const { scheduler, lifecycle, reporter } = this.run;
    const { waiter, background, callId } = assignment;
    const start = (): Promise<Finished | undefined> => lifecycle.start(child, assignment);
    const finished = await (background ? start() : scheduler.waitFor(waiter, start));
    const failure = finished?.ending.failure;
    if (failure?.terminalReason === "hook_refused" && callId) {
      const { tool_name, tool_input } = call;
      reporter.denial({ tool_name, tool_use_id: callId, tool_input, agent_id: waiter.id, reason: failure.message });
    }
    return this.buildOutcome(child, finished);
  }

  /** Restarts each child that was working for a tool call or an operator when the run was killed. */
  resumeAll(): void {
    const { start, tree, lifecycle } = this.run;
    for (const child of tree.all()) {
      if (!child.parent || !child.state.activation) continue;
      const { waiter, background, callId } = child.state.activation;
      const dispatch = resolveDispatch(child.profile.type, start.config.definitions);
      const definition = dispatch.kind === "unknown" ? undefined : dispatch.definition;
      const assignment = { message: "", background, callId: callId ?? undefined, definition };
      lifecycle.start(child, { ...assignment, waiter: tree.get(waiter!)! });
    }
  }

  /** The child that a killed run had spawned for a call. */
  findSpawnedChild(parent: Agent, use: ToolUse): Agent | undefined {
    return this.run.tree.all().findLast((child) => child.parent === parent && child.unfinished?.spawnCallId === use.id);
  }

  /** The result of the call that `child` was spawned for before the kill. */
  async awaitResumed(parent: Agent, child: Agent): Promise<CallOutcome> {
    const { activation } = child;
    const waitForIt = (): Promise<unknown> => Promise.race([activation?.done, activation?.detached]);
    await this.run.scheduler.waitFor(parent, waitForIt);
    const { ending } = child.state;
    if (activation?.state.background) return this.buildOutcome(child, undefined);
    if (!ending) return toolError(say("mayHaveHappened"));
    const { text, summary } = buildChildReport(child, ending, chooseIdleMs(child, false), false);
    return this.buildOutcome(child, { ending, report: text, summary });
  }

  /** `finished` is undefined for a child that has gone to the background. */
  private buildOutcome(child: Agent, finished: Finished | undefined): CallOutcome {
    const { start, lifecycle, ledger } = this.run;
    const named = { agentId: child.id, agentType: child.profile.type, resolvedModel: child.profile.route.model };
    if (!finished) {
      const launch = { status: "async_launched", isAsync: true, outputFile: transcriptPath(start, child.id) };
      return { text: say("launched", { id: child.id }), child: { ...named, ...launch } };
    }
    const { ending: { status }, report, summary } = finished;
    if (status !== "completed" && status !== "partial") return { text: report, isError: true };
    const used = lifecycle.measureUsage(child);
    return {
      text: report,
      child: {
        ...named,
        status,
        content: [{ type: "text", text: summary }],
        totalToolUseCount: used.tool_uses,
        totalDurationMs: used.duration_ms,
        totalTokens: used.total_tokens,
        usage: { ...ledger.getAccount(child).usage, ...ledger.getUsageDetails(child) },
      },
    };
  }
}
