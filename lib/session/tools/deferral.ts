import { toolError } from "../../core/agents/call.ts";
import { resultImages, resultText, type ToolResult, toolResult } from "../../core/models/messages.ts";
import type { CallOutcome } from "../../core/runs/effects.ts";
import type { DeferredCall } from "../../core/runs/events.ts";
import type { RunningAgent } from "../agent.ts";
import type { Run } from "../run.ts";
import type { PendingCall } from "./pipeline.ts";

/**
 * Lets a hook put off a call of one response, for the main agent of a program's run. The calls that have not begun wait
 * with it. Those that have ended keep their results, and are not made again when the response is taken up.
 */
export class Deferral {
  private readonly results: ToolResult[];
  private call?: DeferredCall;

  constructor(private readonly run: Pick<Run, "start" | "pipeline">, private readonly agent: RunningAgent) {
    this.results = [...agent.state.deferred?.results ?? []];
    if (agent.state.deferred) agent.update({ deferred: null });
  }

  /** Once this holds, the outcomes of `runCall` must not reach the model. */
  get hasDeferred(): boolean {
    return this.call !== undefined;
  }

  async runCall(pending: PendingCall): Promise<CallOutcome> {
    const { agent, run: { start, pipeline } } = this;
    const { id, name, input } = pending.use;
    const known = this.results.find(({ tool_use_id }) => tool_use_id === id);
    if (known) return { text: resultText(known), images: resultImages(known), isError: known.is_error };
    if (this.call) return toolError("");
    if (agent.parent || !start.job.streamed) return await pipeline.runCall(agent, pending);

    let isDeferred = false;
    const defer = (): void => {
      isDeferred = true;
      this.call ??= { id, name, input };
    };
    const outcome = await pipeline.runCall(agent, { ...pending, defer });
    if (!isDeferred) this.results.push(toolResult(id, outcome.text, outcome.isError ?? false, outcome.images));
    return outcome;
  }

  /** Stores what the next prompt needs, if a call was deferred. Returns whether one was. */
  save(): boolean {
    if (this.call) this.agent.update({ deferred: { call: this.call, results: this.results } });
    return this.hasDeferred;
  }
}
