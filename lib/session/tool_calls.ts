import { isFields } from "../core/data.ts";
import { chooseLane, resolveDispatch } from "../core/dispatch.ts";
import type { ToolOutcome } from "../core/effects.ts";
import { type ToolResult, toolResult, type ToolUse } from "../core/messages.ts";
import { changesNothing } from "../core/permissions/decide_shell.ts";
import { canonicalName } from "../core/tools/names.ts";
import { OUTPUT_TOOL, READ_TOOLS } from "../core/tools/specs.ts";
import type { Agent } from "./agent.ts";
import { shellParser } from "./lazy.ts";
import type { Answers } from "./output.ts";
import type { Run } from "./run.ts";
import { type Pending, runCall } from "./tool_call.ts";
import { externalTool } from "./toolbox.ts";

const LOOK_UPS = [...READ_TOOLS, "Skill", "ListAgents", "handoff_get"];

/**
 * Runs the calls of one response and returns their results in call order. Children and read-only calls run side by
 * side. Every call waits for the writes before it, and a write also for the reads before it.
 */
export async function runCalls(
  run: Run,
  agent: Agent,
  uses: readonly ToolUse[],
  answers: Answers,
): Promise<ToolResult[]> {
  const calls = uses.map((use, i) => pendingOf(run, agent, use, i));
  const delegates = calls.some(({ tool, childId }) => childId !== undefined || tool === "SendMessage");
  const isEarly = delegates || agent.inbox.length > 0 || run.runningUnder(agent).length > 0;
  const reads = await Promise.all(calls.map((call) => onlyReads(run, agent, call)));

  let lastWrite: Promise<unknown> = Promise.resolve();
  let sinceWrite: Promise<unknown>[] = [];
  const outcomes = calls.map((call, i): Promise<ToolOutcome> => {
    const isWrite = !reads[i] && call.tool !== "Agent";
    const turn = isWrite ? Promise.all([lastWrite, ...sinceWrite]) : lastWrite;
    const isAnswer = call.tool === OUTPUT_TOOL && agent.profile.schema !== undefined;
    const outcome = turn.then(() => isAnswer ? answers.take(call.use.input, isEarly) : runCall(run, agent, call))
      .finally(() => run.expected.delete(call.childId ?? ""));
    if (isWrite) [lastWrite, sinceWrite] = [outcome, []];
    else if (reads[i]) sinceWrite.push(outcome);
    return outcome;
  });
  return (await Promise.all(outcomes)).map(({ text, isError }, i) => toolResult(uses[i]!.id, text, !!isError));
}

/** Children are numbered here, in call order, before anything is awaited. */
function pendingOf(run: Run, agent: Agent, use: ToolUse, index: number): Pending {
  const tool = externalTool(run, agent, use.name) ? use.name : canonicalName(use.name);
  const pending = { use, tool, step: `call${index + 1}` };
  if (tool !== "Agent" || !agent.tools.names.includes(tool) || !isFields(use.input)) return pending;
  const dispatch = resolveDispatch(String(use.input.subagent_type ?? ""), run.config.definitions);
  const call = { background: use.input.run_in_background === true, isolated: use.input.isolation === "worktree" };
  if (dispatch.kind === "unknown" || "refused" in chooseLane(dispatch.definition, call, run.config.features)) {
    return pending;
  }
  const childId = agent.nextChildId();
  run.expected.add(childId);
  return { ...pending, childId };
}

async function onlyReads(run: Run, agent: Agent, { tool, use }: Pending): Promise<boolean> {
  if (tool !== "Bash") return LOOK_UPS.includes(tool) || !!externalTool(run, agent, tool)?.readOnly;
  const shell = (await shellParser(run)).parseShell(String(isFields(use.input) && use.input.command));
  // A `cd` moves the commands that follow it.
  return changesNothing(shell) && !shell.commands.some(({ words }) => words[0]?.value === "cd");
}
