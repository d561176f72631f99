import { prepareCall } from "../../core/agents/decide_call.ts";
/** Tool calls in a session. This file runs one call, batch.ts orders those of a response, and toolbox.ts lists the tools. */
import type { CommandGrant } from "../../core/commands/command.ts";
import { asFields, type Fields, isFields } from "../../core/data.ts";
import { buildToolResponse, updatedText } from "../../core/hooks/tool_response.ts";
import type { CallOutcome, ToolOutcome } from "../../core/runs/effects.ts";
import { executionFailure } from "../../core/runs/failure.ts";
import type { ToolUse } from "../../core/models/messages.ts";
import { buildScope } from "../../core/agents/agent_scope.ts";
import type { Call } from "../../core/permissions/decide.ts";
import { within } from "../../core/permissions/paths.ts";
import { type Rule, ruleText } from "../../core/permissions/rule.ts";
import { type Decision, hiddenFrom, type Scope } from "../../core/permissions/scope.ts";
import { planFor } from "../../core/sandbox/agent_plan.ts";
import { choosePlacement } from "../../core/permissions/sandbox_placement.ts";
import { refusalNote } from "../../core/sandbox/wording.ts";
import { isReadOnly, toolError } from "../../core/agents/call.ts";
import { inputProblems } from "../../core/tools/input.ts";
import { listAddressRules } from "../../core/permissions/web.ts";
import { builtInTool } from "../../core/tools/table.ts";
import { say } from "../../core/text/wording.ts";
import type { RunningAgent } from "../agent.ts";
import { renderHookFeedback } from "../hooks.ts";
import type { Run } from "../run.ts";
import { type HandlerParts, sessionHandler } from "./handlers.ts";
import { LateInstructions } from "./late_instructions.ts";

const MAX_REDIRECTS = 10;

/** One tool call of a response. */
export interface PendingCall {
  use: ToolUse;
  /** The tool's usual name. */
  tool: string;
  /** Names the call in journal keys. */
  step: string;
  /** For `Agent`: the id that its child will have. */
  childId?: string;
  /** For `Agent`, when a command runs in the child. */
  grant?: CommandGrant;
  /** Puts the call off. Without it, a hook's `defer` denies. */
  defer?(): void;
}

interface Approved {
  call: Call;
  scope: Scope;
  target?: string;
}

/** Takes one tool call through its stages: validation, `PreToolUse`, permission, execution, and the hooks after it. */
export class Pipeline {
  private lateInstructions?: LateInstructions;

  constructor(
    private readonly run:
      & HandlerParts
      & Pick<Run, "tree" | "effects" | "scheduler" | "reporter" | "hooks" | "permissions">,
  ) {}

  /** Each redirect of a `WebFetch` goes through every stage as a call of its own. The model reads all their results. */
  async runCall(agent: RunningAgent, pending: PendingCall, redirects = 0): Promise<CallOutcome> {
    const { redirect, ...outcome } = await this.runStages(agent, pending);
    if (redirect === undefined) return outcome;
    const use = { ...pending.use, input: { ...asFields(pending.use.input), url: redirect } };
    const next = redirects < MAX_REDIRECTS
      ? await this.runCall(agent, { ...pending, use }, redirects + 1)
      : toolError(say("tooManyRedirects", { limit: MAX_REDIRECTS }));
    return { ...next, text: `${outcome.text}\n\n${next.text}` };
  }

  private async runStages(agent: RunningAgent, pending: PendingCall): Promise<CallOutcome> {
    const { effects, hooks } = this.run;
    const { use, tool, step } = pending;
    const { signal } = agent.activation;
    const notRun = (): ToolOutcome => toolError(say("notRun", { reason: describeInterruption(agent) }));
    const about = (input: Fields): Fields => ({ tool_name: tool, tool_input: input, tool_use_id: use.id });
    const firing = { subject: tool, step, signal };
    if (signal.aborted) return notRun();
    const valid = await this.validate(agent, tool, use.input);
    if ("text" in valid) return valid;

    const before = await hooks.fire(agent, "PreToolUse", { ...firing, call: valid, fields: about(valid.input) });
    if (signal.aborted) return notRun();
    if (before.defers && pending.defer) {
      pending.defer();
      return notRun();
    }
    if (before.halt) this.stopByHook(agent, before.halt);
    const refusal = before.block ?? before.halt;
    if (refusal) return this.deny(agent, pending, refusal);

    const call = before.updatedInput ? await this.validate(agent, tool, before.updatedInput) : valid;
    const approved = "text" in call ? call : await this.approve(agent, pending, call, signal, before.permission);
    if ("text" in approved) return approved;
    if (signal.aborted) return notRun();

    const began = effects.now();
    const handler = sessionHandler(tool);
    const outcome = await (handler?.(this.run, agent, approved.call.input, pending) ??
      this.runOnHost(agent, step, approved, signal));
    if (signal.aborted) return outcome;

    const answered = withResponse(approved.call, outcome);
    const after = await hooks.fire(agent, outcome.isError ? "PostToolUseFailure" : "PostToolUse", {
      ...firing,
      call: approved.call,
      fields: () => ({
        ...about(approved.call.input),
        ...describeOutcomeForHooks(answered),
        duration_ms: effects.now() - began,
      }),
    });
    if (after.halt) this.stopByHook(agent, after.halt);
    const feedback = renderHookFeedback([
      ...before.context,
      ...after.context,
      after.block,
      ...hooks.takeLateContext(agent),
    ]);
    const shown = replaced(approved.call, answered, after.updatedOutput);
    const { target, scope } = approved;
    const instructions = outcome.hasInstructions && target
      ? await (this.lateInstructions ??= new LateInstructions(this.run)).notesFor(agent, step, target, scope, signal)
      : [];
    const text = [shown.text || say("noOutput"), ...feedback, ...instructions].join("\n\n");
    return { ...shown, text };
  }

  /** The call with all that a decision needs, or why it cannot be made. */
  private async validate(agent: RunningAgent, tool: string, given: unknown): Promise<Call | ToolOutcome> {
    const { start: { home, config }, tree, toolbox, effects } = this.run;
    const tools = toolbox.namesFor(agent);
    if (!tools.includes(tool)) return toolError(say("noSuchTool", { tool, tools: tools.join(", ") || say("noTools") }));
    if (agent.state.tools.deferred.includes(tool)) return toolError(say("toolDeferred", { tool }));

    const external = toolbox.externalTool(agent, tool);
    const problems = external
      ? await this.externalProblems(external.inputSchema, given)
      : inputProblems(builtInTool(tool)!, given);
    if (problems.length || !isFields(given)) return toolError(say("badInput", { tool, problems: problems.join("; ") }));

    const parser = builtInTool(tool)?.access === "shell" ? await effects.shellParser() : undefined;
    const call = { tool, input: given, readOnly: external?.readOnly };
    return prepareCall(call, { workspace: tree.getWorkspace(agent), home }, config, parser?.parseShell);
  }

  /** A server whose schema deputy cannot read checks the input itself. */
  private async externalProblems(schema: Fields, input: unknown): Promise<string[]> {
    if (!isFields(input)) return [say("inputNotObject")];
    const { schemaProblem, validate } = await this.run.effects.validator();
    return schemaProblem(schema) ? [] : validate(schema, input).map(({ pointer, message }) => `${pointer}: ${message}`);
  }

  /** Decides a call by the rules, and asks where they say so. A denial is reported, and comes back as an error. */
  async approve(
    agent: RunningAgent,
    pending: PendingCall,
    call: Call,
    signal: AbortSignal,
    hook?: Decision,
  ): Promise<Approved | ToolOutcome> {
    const { start, permissions } = this.run;
    const scope = buildScope(agent.lineage, start);
    const { decision, target } = await permissions.judge(agent, call, scope, pending.step, hook);
    if (decision.behavior === "allow") return { call, scope, target };
    if (decision.behavior === "deny") return this.deny(agent, pending, decision.reason, decision.rule);
    const answer = await this.askHooks(agent, pending, call, scope, signal) ??
      await permissions.requestApproval(agent, call, decision, pending.step, pending.use.id);
    if ("refusal" in answer) return this.deny(agent, pending, answer.refusal, decision.rule);
    if (!answer.updatedInput) return { call, scope, target };

    // An input that the approver rewrote needs no second approval, but deny rules still apply to it.
    const changed = await this.validate(agent, call.tool, answer.updatedInput);
    if ("text" in changed) return changed;
    const again = await permissions.judge(agent, changed, scope, pending.step);
    if (again.decision.behavior === "deny") {
      return this.deny(agent, pending, again.decision.reason, again.decision.rule);
    }
    return { call: changed, scope, target: again.target };
  }

  /** What the `PermissionRequest` hooks answer to an ask, if they do. */
  private async askHooks(
    agent: RunningAgent,
    { step }: PendingCall,
    call: Call,
    { mode }: Scope,
    signal: AbortSignal,
  ): Promise<{ refusal: string } | { updatedInput?: Fields } | undefined> {
    if (mode === "dontAsk") return undefined;
    const fields = { tool_name: call.tool, tool_input: call.input };
    const firing = { subject: call.tool, call, step, fields, signal };
    const { block, halt, permission, updatedInput } = await this.run.hooks.fire(agent, "PermissionRequest", firing);
    if (halt) this.stopByHook(agent, halt);
    const refusal = block ?? halt;
    if (refusal) return { refusal };
    return permission?.behavior === "allow" ? { updatedInput } : undefined;
  }

  private deny(agent: RunningAgent, { use, tool }: PendingCall, reason: string, rule?: Rule): ToolOutcome {
    const call = { tool_name: tool, tool_use_id: use.id, tool_input: use.input };
    this.run.reporter.denial({ ...call, agent_id: agent.id, reason, ...rule && { rule: ruleText(rule) } });
    return toolError(say("denied", { reason }));
  }

  private stopByHook(agent: RunningAgent, reason: string): void {
    this.run.scheduler.stop(agent, "stopped", executionFailure("hook_stopped", reason));
  }

  private async runOnHost(
    agent: RunningAgent,
    step: string,
    { call, scope, target }: Approved,
    signal: AbortSignal,
  ): Promise<ToolOutcome> {
    const { start, effects, toolbox, reporter } = this.run;
    const { tool, input, shell } = call;
    const hide = builtInTool(tool)?.searches ? hiddenFrom(tool, scope) : [];
    const resourceServers = builtInTool(tool)?.runsIn === "mcp"
      ? toolbox.offers.resourceServers(agent, tool, input.server, scope)
      : undefined;
    if (resourceServers?.length === 0 && (input.server || tool === "ReadMcpResourceTool")) {
      const servers = toolbox.offers.resourceServers(agent, "ListMcpResourcesTool", "", scope).map(({ name }) => name)
        .join(", ");
      return toolError(say("noResourceServer", { server: String(input.server), servers }));
    }
    const sandbox = shell && scope.sandbox && choosePlacement(shell, input, scope.sandbox) === "inside"
      ? planFor(scope, scope.sandbox, start.ownPaths!)
      : undefined;
    const outcome = await effects.perform(agent, `${step}.tool`, {
      kind: "tool",
      tool,
      input,
      cwd: scope.workspace,
      readOnly: isReadOnly(call),
      target: shell ? scope.shellDir : target,
      ...hide.length > 0 && { hide },
      ...sandbox && { sandbox },
      ...builtInTool(tool)?.usesWeb && { addresses: listAddressRules(scope) },
      mcp: toolbox.externalTool(agent, tool)?.mcp,
      ...resourceServers && { resourceServers },
    }, signal);
    if ("cancelled" in outcome) return toolError(say("interrupted", { reason: describeInterruption(agent) }));
    if ("lost" in outcome) return toolError(say("mayHaveHappened"));
    if ("fault" in outcome) return toolError(outcome.fault);

    const { dir, refusals, ...result } = outcome;
    for (const host of refusals?.hosts ?? []) reporter.refusedHost(host);
    if (dir) {
      const isInside = [scope.workspace, ...scope.extraDirs].some((open) => within(open, dir) !== undefined);
      agent.update({ shellDir: isInside ? dir : null });
    }
    if (shell && input.run_in_background) {
      agent.update({ backgroundCommands: [...agent.state.backgroundCommands, String(input.command)] });
    }
    const note = sandbox && refusalNote(outcome, sandbox);
    return note ? { ...result, text: `${result.text}\n\n${note}`.trimStart() } : result;
  }
}

function describeInterruption(agent: RunningAgent): string {
  return agent.state.activation?.interruption?.failure.message ?? "";
}

function withResponse(call: Call, outcome: CallOutcome): CallOutcome {
  return outcome.isError ? outcome : { ...outcome, buildResponse: () => buildToolResponse(call, outcome) };
}

/** A hook never sees a result's images, so they stay only if it hands the response back as it got it. */
function replaced(call: Call, outcome: CallOutcome, updated: unknown): CallOutcome {
  const text = outcome.buildResponse && updated !== undefined
    ? updatedText(updated, outcome.buildResponse())
    : undefined;
  if (text === undefined || text === outcome.text) return outcome;
  const child = outcome.child && { ...outcome.child, content: [{ type: "text", text }] };
  return withResponse(call, { text, redirect: outcome.redirect, child });
}

/** What the hooks after a call are told of its outcome. */
function describeOutcomeForHooks({ text, buildResponse }: CallOutcome): Fields {
  return buildResponse ? { tool_response: buildResponse() } : { error: text, is_interrupt: false };
}
