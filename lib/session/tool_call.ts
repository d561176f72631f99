import { resolve } from "node:path";
import { type Fields, isFields, lookUp } from "../core/data.ts";
import { resolveDispatch } from "../core/dispatch.ts";
import type { ToolOutcome } from "../core/effects.ts";
import type { ToolUse } from "../core/messages.ts";
import type { Call } from "../core/permissions/decide.ts";
import { changesNothing } from "../core/permissions/decide_shell.ts";
import { within } from "../core/permissions/paths.ts";
import { type Decision, hiddenFrom, type Scope } from "../core/permissions/scope.ts";
import { inputProblems } from "../core/tools/input.ts";
import { READ_TOOLS, SERVER_TOOLS } from "../core/tools/specs.ts";
import { absolute } from "../core/tools/target.ts";
import type { Agent } from "./agent.ts";
import { listAgents, releaseAgent, sendMessage, stopAgent } from "./control.ts";
import { feedbackOf, fireHooks } from "./hooks.ts";
import { shellParser, validator } from "./lazy.ts";
import { askProgram, judge, scopeOf } from "./permission.ts";
import { type Run, untrusted } from "./run.ts";
import { spawn } from "./spawn.ts";
import { availableTools, externalTool, loadDeferred, loadSkill, skillNamed } from "./toolbox.ts";

/** One tool call of a response. */
export interface Pending {
  use: ToolUse;
  /** The tool's usual name. */
  tool: string;
  /** Names the call in journal keys. */
  step: string;
  /** For `Agent`: the id that its child will have. */
  childId?: string;
}

interface Approved {
  call: Call;
  scope: Scope;
  target?: string;
}

export function failed(text: string): ToolOutcome {
  return { text, isError: true };
}

/** Takes a call through its stages: check, `PreToolUse`, permission, execution, and the hooks after it. */
export async function runCall(run: Run, agent: Agent, pending: Pending): Promise<ToolOutcome> {
  const { use, tool, step } = pending;
  const { signal } = agent.activation!;
  const notRun = (): ToolOutcome =>
    failed(run.say("notRun", { reason: agent.activation!.interruption!.failure.message }));
  if (signal.aborted) return notRun();
  const checked = await check(run, agent, tool, use.input);
  if ("text" in checked) return checked;

  const about = (input: Fields): Fields => ({ tool_name: tool, tool_input: input, tool_use_id: use.id });
  const before = await fireHooks(run, agent, "PreToolUse", {
    subject: tool,
    fields: about(checked.input),
    step,
    signal,
  });
  if (signal.aborted) return notRun();
  if (before.halt) run.stop(agent, "stopped", untrusted("hook_stopped", before.halt));
  const refusal = before.block ?? before.halt;
  if (refusal) return deny(run, agent, pending, refusal);

  const call = before.updatedInput ? await check(run, agent, tool, before.updatedInput) : checked;
  const approved = "text" in call ? call : await approve(run, agent, pending, call, before.permission);
  if ("text" in approved) return approved;
  if (signal.aborted) return notRun();

  const began = run.gate.now();
  const outcome = await execute(run, agent, pending, approved);
  if (signal.aborted) return outcome;
  const fields = {
    ...about(approved.call.input),
    ...outcome.isError
      ? { error: outcome.text, is_interrupt: false }
      : { tool_response: responseOf(approved.call, outcome) },
    duration_ms: run.gate.now() - began,
  };
  const after = await fireHooks(run, agent, outcome.isError ? "PostToolUseFailure" : "PostToolUse", {
    subject: tool,
    fields,
    step,
    signal,
  });
  if (after.halt) run.stop(agent, "stopped", untrusted("hook_stopped", after.halt));
  const feedback = feedbackOf(run, [...before.context, ...after.context, after.block]);
  return { ...outcome, text: [outcome.text || run.say("noOutput"), ...feedback].join("\n\n") };
}

function responseOf({ tool, input }: Call, { text }: ToolOutcome): Fields {
  if (tool === "Bash") return { stdout: text, stderr: "", interrupted: false };
  return { content: text, ...input.file_path !== undefined && { filePath: input.file_path } };
}

/** The call with all that a decision needs, or why it cannot be made. */
async function check(run: Run, agent: Agent, tool: string, given: unknown): Promise<Call | ToolOutcome> {
  const { say } = run;
  const tools = availableTools(run, agent).filter((name) => !Object.hasOwn(SERVER_TOOLS, name));
  if (!tools.includes(tool)) return failed(say("noSuchTool", { tool, tools: tools.join(", ") || say("noTools") }));
  if (agent.tools.deferred.includes(tool)) return failed(say("toolDeferred", { tool }));

  const external = externalTool(run, agent, tool);
  const problems = external
    ? await externalProblems(run, external.inputSchema, given)
    : inputProblems(tool, lookUp(run.start.wording.tools, tool)!.input_schema, given, say);
  if (problems.length || !isFields(given)) return failed(say("badInput", { tool, problems: problems.join("; ") }));
  if (external) return { tool, input: given, readOnly: external.readOnly };

  const input = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  // A guard compares paths as text, so each file has one spelling, and that is the one that is then used.
  for (const key of ["file_path", "path"].filter((key) => input[key])) {
    input[key] = resolve(absolute(String(input[key]), run.workspaceOf(agent), run.start.home));
  }
  if (tool === "Bash") return { tool, input, shell: (await shellParser(run)).parseShell(String(input.command)) };
  if (tool === "Skill") return { tool, input, subject: skillNamed(run, input.skill)?.names[0] ?? String(input.skill) };
  if (tool !== "Agent") return { tool, input };
  const dispatch = resolveDispatch(input.subagent_type as string | undefined, run.config.definitions);
  return { tool, input, subject: dispatch.kind === "unknown" ? String(input.subagent_type) : dispatch.type };
}

/** A server whose schema deputy cannot read checks the input itself. */
async function externalProblems(run: Run, schema: Fields, input: unknown): Promise<string[]> {
  if (!isFields(input)) return [run.say("inputNotObject")];
  const { schemaProblem, validate } = await validator(run);
  return schemaProblem(schema) ? [] : validate(schema, input).map(({ pointer, message }) => `${pointer}: ${message}`);
}

async function approve(
  run: Run,
  agent: Agent,
  pending: Pending,
  call: Call,
  hook?: Decision,
): Promise<Approved | ToolOutcome> {
  const scope = scopeOf(run, agent);
  const { decision, target } = await judge(run, agent, call, scope, pending.step, hook);
  if (decision.behavior === "allow") return { call, scope, target };
  if (decision.behavior === "deny") return deny(run, agent, pending, decision.reason);
  const answer = await askProgram(run, agent, call, decision, pending.step);
  if ("refusal" in answer) return deny(run, agent, pending, answer.refusal);
  if (!answer.updatedInput) return { call, scope, target };

  // The program's own version of the call needs no second approval, but deny rules still hold.
  const changed = await check(run, agent, call.tool, answer.updatedInput);
  if ("text" in changed) return changed;
  const again = await judge(run, agent, changed, scope, pending.step);
  if (again.decision.behavior === "deny") return deny(run, agent, pending, again.decision.reason);
  return { call: changed, scope, target: again.target };
}

function deny(run: Run, agent: Agent, { use, tool }: Pending, reason: string): ToolOutcome {
  run.recordDenial(agent, { tool_name: tool, tool_use_id: use.id, tool_input: use.input }, reason);
  return failed(run.say("denied", { reason }));
}

function execute(run: Run, agent: Agent, pending: Pending, approved: Approved): ToolOutcome | Promise<ToolOutcome> {
  const { tool, input } = approved.call;
  switch (tool) {
    case "Agent":
      return spawn(run, agent, pending, input);
    case "SendMessage":
      return sendMessage(run, agent, String(input.to), String(input.message), pending.use.id);
    case "TaskStop":
      return stopAgent(run, agent, String(input.task_id));
    case "ReleaseAgent":
      return releaseAgent(run, agent, String(input.agent_id));
    case "ListAgents":
      return listAgents(run, agent);
    case "ToolSearch":
      return loadDeferred(run, agent, input);
    case "Skill":
      return loadSkill(run, input);
    default:
      return perform(run, agent, pending.step, approved);
  }
}

async function perform(run: Run, agent: Agent, step: string, { call, scope, target }: Approved): Promise<ToolOutcome> {
  const { tool, input, shell } = call;
  const activation = agent.activation!;
  const hide = tool === "Grep" || tool === "Glob" ? hiddenFrom(tool, scope) : [];
  const outcome = await run.ask(agent, `${step}.tool`, {
    kind: "tool",
    tool,
    input,
    cwd: scope.workspace,
    readOnly: call.readOnly ??
      (shell ? changesNothing(shell) : READ_TOOLS.includes(tool) || tool.startsWith("handoff_")),
    target: shell ? scope.shellDir : target,
    ...hide.length > 0 && { hide },
    mcp: externalTool(run, agent, tool)?.mcp,
  }, activation.signal);
  if ("cancelled" in outcome) {
    return failed(run.say("interrupted", { reason: activation.interruption?.failure.message ?? "" }));
  }
  if ("lost" in outcome) return failed(run.say("mayHaveHappened"));
  if ("fault" in outcome) return failed(outcome.fault);
  const { dir, ...result } = outcome;
  if (dir) {
    agent.shellDir = [scope.workspace, ...scope.extraDirs].some((open) => within(open, dir) !== undefined)
      ? dir
      : undefined;
  }
  return result;
}
