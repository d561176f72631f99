import { decideCall, measureCoverage, type Paths } from "../../core/agents/decide_call.ts";
import type { Fields } from "../../core/data.ts";
import { buildScope, resolveAgentMode } from "../../core/agents/agent_scope.ts";
import type { Call, Coverage } from "../../core/permissions/decide.ts";
import type { Rule } from "../../core/permissions/rule.ts";
import type { Decision, Scope } from "../../core/permissions/scope.ts";
import type { PermissionUpdate } from "../../core/permissions/update.ts";
import { executionFailure } from "../../core/runs/failure.ts";
import { say } from "../../core/text/wording.ts";
import type { Agent } from "../agent.ts";
import type { Run } from "../run.ts";
import { locatePaths } from "./locate_paths.ts";

export interface DecidedCall {
  decision: Decision;
  /** The real path of a file tool's target. */
  target?: string;
}

/** The steps of a permission decision that need the outside world. The decision itself is in `core/permissions/`. */
export class Permissions {
  constructor(private readonly run: Pick<Run, "start" | "tree" | "effects" | "scheduler" | "reporter" | "toolbox">) {}

  /** Resolves the paths that a call names, then decides it. `hook` is what `PreToolUse` hooks answered. */
  async judge(agent: Agent, call: Call, scope: Scope, step: string, hook?: Decision): Promise<DecidedCall> {
    const paths = await this.locate(agent, call, scope, step);
    const decision = decideCall(call, { agent, scope, config: this.run.start.config }, paths, hook);
    return { decision, target: "cause" in paths ? undefined : paths.target };
  }

  /** Gives a function that says how much of the call a rule matches. */
  async coverage(agent: Agent, call: Call, step: string): Promise<(rule: Rule) => Coverage> {
    const scope = buildScope(agent.lineage, this.run.start);
    const paths = await this.locate(agent, call, scope, step);
    return (rule) => measureCoverage(rule, call, { agent, scope, config: this.run.start.config }, paths);
  }

  /** Puts an `ask` decision to the program that embeds deputy. With nobody to ask, it is a denial. */
  async requestApproval(
    agent: Agent,
    { tool, input }: Call,
    { reason }: Decision,
    step: string,
    toolUseId: string,
  ): Promise<{ refusal: string } | { updatedInput?: Fields }> {
    const { start, tree, effects, scheduler } = this.run;
    if (
      !start.config.embedded.canAsk || start.config.policy.neverAsks ||
      resolveAgentMode(agent.lineage, start) === "dontAsk"
    ) {
      return { refusal: say("nobodyToAsk", { reason }) };
    }
    const request = { kind: "approval", tool, input, agentId: agent.id, reason, toolUseId } as const;
    const outcome = await effects.perform(agent, `${step}.approval`, request, agent.activation?.signal);
    if ("allowed" in outcome && outcome.allowed) {
      if (outcome.updates) await this.update(outcome.updates);
      return { updatedInput: outcome.updatedInput };
    }
    if ("cancelled" in outcome) return { refusal: say("approvalCancelled") };
    const message = "fault" in outcome ? outcome.fault : "message" in outcome ? outcome.message : undefined;
    const refusal = say("refusedByProgram", { message: message ?? reason });
    if ("interrupt" in outcome) scheduler.stop(tree.main, "stopped", executionFailure("aborted_tools", refusal));
    return { refusal };
  }

  /** Has the host resolve the paths that a call names. */
  private locate(agent: Agent, call: Call, scope: Scope, step: string): Promise<Paths> {
    const { effects } = this.run;
    return locatePaths(call, scope, (probes) => effects.perform(agent, `${step}.locate`, { kind: "locate", probes }));
  }

  private async update(updates: readonly PermissionUpdate[]): Promise<void> {
    const { applyUpdate } = await this.run.effects.permissionUpdates();
    for (const update of updates) {
      const refusal = applyUpdate(this.run, update);
      if (refusal) this.run.reporter.warn(`updatedPermissions: ${update.type} is refused: ${refusal}`);
    }
  }
}
