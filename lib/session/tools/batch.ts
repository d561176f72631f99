import { isFields } from "../../core/data.ts";
import { executionFailure } from "../../core/runs/failure.ts";
import type { CallOutcome, ToolOutcome } from "../../core/runs/effects.ts";
import { resultImages, resultText, type ToolResult, toolResult, type ToolUse } from "../../core/models/messages.ts";
import { repairInput } from "../../core/schemas/repair.ts";
import { isReadOnly, toolError } from "../../core/agents/call.ts";
import { canonicalName } from "../../core/tools/names.ts";
import { OUTPUT_TOOL } from "../../core/tools/specs.ts";
import { builtInTool } from "../../core/tools/table.ts";
import { say } from "../../core/text/wording.ts";
import type { RunningAgent } from "../agent.ts";
import type { Answers } from "../answers.ts";
import type { Run } from "../run.ts";
import { Deferral } from "./deferral.ts";
import type { PendingCall } from "./pipeline.ts";

export interface BatchOptions {
  /** Takes `StructuredOutput`, if the agent has a schema. */
  answers?: Answers;
  /** Present when a killed run had begun these calls: the results of those that had ended. */
  earlier?: readonly ToolResult[];
}

/** A call's result for the model, and its data for a program: the tool's response, or else a text. */
export interface AnsweredCall {
  result: ToolResult;
  buildData(): unknown;
}

/** What a call waits for, and what waits for it. */
type Ordering = "read" | "write" | "spawn";

/**
 * Runs the tool calls of one response. Children and reads run side by side. Every call waits for the writes before it,
 * and a write also for the reads before it.
 */
export class Batches {
  constructor(
    private readonly run: Pick<Run, "start" | "effects" | "scheduler" | "toolbox" | "spawner" | "pipeline" | "hooks">,
  ) {}

  /** Returns the results in call order, or none if a hook deferred a call. */
  async runCalls(
    agent: RunningAgent,
    uses: readonly ToolUse[],
    { answers, earlier }: BatchOptions,
  ): Promise<AnsweredCall[]> {
    const { scheduler } = this.run;
    const deferral = new Deferral(this.run, agent);
    const calls = uses.map((use, i) => this.makePendingCall(agent, use, i, !earlier));
    const delegates = calls.some(({ tool, childId, use }) =>
      childId !== undefined || tool === "SendMessage" || (earlier && this.run.spawner.findSpawnedChild(agent, use))
    );
    const isEarly = delegates || agent.state.inbox.length > 0 || scheduler.runningUnder(agent).length > 0;
    const orderings = await Promise.all(calls.map((call) => this.chooseOrdering(agent, call)));

    const runOne = async (call: PendingCall, ordering: Ordering): Promise<AnsweredCall> => {
      const outcome: CallOutcome | Promise<CallOutcome> = answers && call.tool === OUTPUT_TOOL
        ? answers.take(call.use.input, isEarly)
        : (earlier && this.outcomeAfterKill(agent, call, ordering, earlier)) ?? deferral.runCall(call);
      const { text, isError = false, images, buildResponse } = await outcome;
      if (call.childId) scheduler.forgetChild(call.childId);
      const result = toolResult(call.use.id, text, isError, images);
      if (calls.length > 1 && !deferral.hasDeferred) agent.conversation.noteResult(result);
      return { result, buildData: () => isError ? `Error: ${text}` : buildResponse?.() ?? text };
    };

    let lastWrite: Promise<unknown> = Promise.resolve();
    let readsSince: Promise<unknown>[] = [];
    const results = await Promise.all(calls.map((call, i) => {
      const ordering = orderings[i]!;
      const turn = ordering === "write" ? Promise.all([lastWrite, ...readsSince]) : lastWrite;
      const result = turn.then(() => runOne(call, ordering));
      if (ordering === "write") [lastWrite, readsSince] = [result, []];
      if (ordering === "read") readsSince.push(result);
      return result;
    }));
    if (deferral.save()) return [];
    await this.afterBatch(agent, calls, results.map(({ result }) => result));
    return results;
  }

  /** A `PostToolBatch` hook's block stops the agent, and its context goes with the next tool result. */
  private async afterBatch(
    agent: RunningAgent,
    calls: readonly PendingCall[],
    results: ToolResult[],
  ): Promise<void> {
    const { signal } = agent.activation;
    if (signal.aborted) return;
    const tool_calls = calls.map(({ tool, use }, i) => (
      { tool_name: tool, tool_input: use.input, tool_use_id: use.id, tool_response: results[i]!.content }
    ));
    const { block, halt, context } = await this.run.hooks.fire(agent, "PostToolBatch", {
      fields: { tool_calls },
      signal,
    });
    const refusal = halt ?? block;
    if (refusal) this.run.scheduler.stop(agent, "stopped", executionFailure("hook_stopped", refusal));
    if (context.length && !refusal) this.run.hooks.addLateContext(agent, context);
  }

  /** Children are numbered here, before anything is awaited, so that their ids follow the order of the calls. */
  private makePendingCall(agent: RunningAgent, given: ToolUse, index: number, numbersChildren: boolean): PendingCall {
    const { toolbox, spawner } = this.run;
    const external = toolbox.externalTool(agent, given.name);
    const tool = external ? given.name : canonicalName(given.name);
    const use = { ...given, input: repairInput(external?.inputSchema ?? builtInTool(tool)?.input_schema, given.input) };
    const isSpawn = builtInTool(tool)?.access === "agents" && agent.state.tools.names.includes(tool);
    const childId = isSpawn && numbersChildren ? spawner.reserveId(agent, use.input) : undefined;
    return { use, tool, step: `call${index + 1}`, childId };
  }

  private async chooseOrdering(agent: RunningAgent, { tool, use }: PendingCall): Promise<Ordering> {
    const { toolbox, effects } = this.run;
    const access = builtInTool(tool)?.access;
    if (access === "agents") return "spawn";
    const shell = access === "shell"
      ? (await effects.shellParser()).parseShell(String(isFields(use.input) && use.input.command))
      : undefined;
    // A `cd` moves the commands that follow it.
    if (shell?.commands.some(({ words }) => words[0]?.value === "cd")) return "write";
    return isReadOnly({ tool, shell, readOnly: toolbox.externalTool(agent, tool)?.readOnly }) ? "read" : "write";
  }

  /** What becomes of a call that a killed run had open. Undefined when it is safe to make it again. */
  private outcomeAfterKill(
    agent: RunningAgent,
    { use }: PendingCall,
    ordering: Ordering,
    earlier: readonly ToolResult[],
  ): ToolOutcome | Promise<ToolOutcome> | undefined {
    const known = earlier.find(({ tool_use_id }) => tool_use_id === use.id);
    if (known) return { text: resultText(known), images: resultImages(known), isError: known.is_error };
    if (ordering === "write") return toolError(say("mayHaveHappened"));
    const child = this.run.spawner.findSpawnedChild(agent, use);
    return child && this.run.spawner.awaitResumed(agent, child);
  }
}
