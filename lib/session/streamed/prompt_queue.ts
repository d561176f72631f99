/** This folder is the session's side of a streamed run: its queue of prompts, and the controls that a program has. */
import { type Fields, isFields } from "../../core/data.ts";
import { isToolUse, text } from "../../core/models/messages.ts";
import { EXIT } from "../../core/runs/events.ts";
import { executionFailure } from "../../core/runs/failure.ts";
import type { Ending, Failure } from "../../core/runs/history.ts";
import type { StreamedInput, UserPrompt } from "../../core/runs/streamed.ts";
import { say } from "../../core/text/wording.ts";
import type { RunningAgent } from "../agent.ts";
import { reportInit } from "../init_event.ts";
import { converse } from "../prompt_job.ts";
import { buildRunResult, type JobEnding, missingRequirement } from "../result.ts";
import type { Run } from "../run.ts";
import { fireSessionEnd, fireSessionStart } from "../session_hooks.ts";
import { control, type ControlOutcome } from "./controls.ts";

type Queued = UserPrompt & { isCancelled?: true };

/** Gives the main agent its prompts in the order that they came, each in an activation of its own. */
export class PromptQueue {
  /** The first is the one that is being answered, or is about to be. */
  private readonly prompts: Queued[] = [];
  private readonly opened = Promise.withResolvers<void>();
  private isAnswering = false;
  private isClosed = false;
  private problem?: string;
  private answered = 0;
  /** What the `SessionStart` hooks had to say, until the model has it. */
  private context: string[] = [];
  private wake?: () => void;

  constructor(private readonly run: Run) {}

  receive(input: StreamedInput): void {
    if (input.type === "control") return void this.answerControl(input);
    if (input.type === "close") return this.close(input.problem);
    const { type: _, ...prompt } = input;
    if (!this.isClosed) this.prompts.push(prompt);
    this.wake?.();
  }

  /** The prompts that have come still get their results. */
  private close(problem?: string): void {
    this.isClosed = true;
    this.problem ??= problem;
    this.wake?.();
  }

  /** Closes the queue, because the program is gone or the run is ending. */
  abandon(): void {
    this.close(this.answered || this.prompts.length ? undefined : "the run had not been sent a prompt");
  }

  /** Ends as the last prompt did. `context` is what the `SessionStart` hooks had to say. */
  async answerAll(main: RunningAgent, context: string[]): Promise<JobEnding> {
    const { scheduler } = this.run;
    this.context = context;
    this.opened.resolve();
    let last: JobEnding = { ending: { status: "completed", text: "" } };
    scheduler.close(main);
    while (this.prompts.length || !this.isClosed) {
      const [prompt] = this.prompts;
      if (!prompt) await scheduler.waitForPrompt(new Promise((resolve) => this.wake = resolve));
      else {
        last = await this.answer(main, prompt);
        this.prompts.shift();
        if (main.activation.state.admitted) this.context = [];
      }
    }
    if (this.problem) last = { ending: badInput(this.problem) };
    return { ...last, extraFields: { result_index: Math.max(0, this.answered - 1) } };
  }

  private async answer(main: RunningAgent, prompt: Queued): Promise<JobEnding> {
    const { tree, scheduler, reporter } = this.run;
    const wasInterrupted = main.activation.state.admitted && main.state.ending?.status === "stopped";
    scheduler.end(main);
    const { activation } = scheduler.begin(main);
    const before = this.tally();
    const turnsBefore = new Map(tree.all().map(({ id, state }) => [id, state.turns]));
    reportInit(this.run);
    if (prompt.isCancelled) activation.interrupt("stopped", interruption());
    if (wasInterrupted) scheduler.post(main, text(say("turnWasInterrupted")));

    this.isAnswering = true;
    const { ending: given, isBlocked }: JobEnding = activation.state.interruption
      ? { ending: { ...activation.state.interruption, text: "" } }
      : await this.carryOut(main, prompt);
    this.isAnswering = false;
    scheduler.close(main);
    const ending = { ...given, failure: scheduler.halted ?? given.failure };
    main.update({ status: ending.status, ending });

    const unmet = prompt.isDeferred || prompt.clears ? undefined : missingRequirement(this.run, turnsBefore);
    const result = buildRunResult(this.run, { ending, isBlocked }, ending.failure ?? unmet);
    reporter.result({
      ...minus(result, before),
      ...result.num_turns === before.num_turns && !ending.deferredCall && { stop_reason: null },
      permission_denials: result.permission_denials.slice(before.denials),
      result_index: this.answered++,
      queued_turn_count: this.prompts.length - 1,
      ...prompt.uuid && { user_message_uuid: prompt.uuid },
      ...prompt.origin && { origin: prompt.origin },
    });
    return { ending, isBlocked, unmet };
  }

  private async carryOut(main: RunningAgent, prompt: UserPrompt): Promise<JobEnding> {
    if (prompt.problem) return { ending: badInput(prompt.problem) };
    if (prompt.clears) return { ending: await this.clear(main, prompt) };
    // An empty prompt can only take up a deferred call.
    if (!prompt.prompt && !prompt.blocks && !main.state.deferred) {
      return { ending: badInput("the user message is empty") };
    }
    return await converse(this.run, main, prompt, this.context);
  }

  /** `/clear`. Later events have a new `session_id`, but it is still one stored session with one budget. */
  private async clear(main: RunningAgent, { uuid }: UserPrompt): Promise<Ending> {
    await fireSessionEnd(this.run, main, "clear");
    main.conversation.clear();
    main.update({ inbox: [], deferred: null });
    this.run.hooks.takeLateContext(main);
    this.run.reporter.reset(uuid);
    this.context = await fireSessionStart(this.run, main, "clear");
    return { status: "completed", text: "", ...main.activation.state.interruption };
  }

  /** The totals that a result reports for each prompt. Cost is not among them: like the cap, it covers the whole run. */
  private tally(): Fields & { denials: number } {
    const { tree: { main }, effects, ledger } = this.run;
    return {
      duration_ms: effects.now(),
      duration_api_ms: ledger.apiMs,
      num_turns: main.state.turns,
      usage: ledger.getAccount(main).usage,
      denials: ledger.denials.length,
    };
  }

  private async answerControl({ ticket, request }: StreamedInput & { type: "control" }): Promise<void> {
    if (request.subtype === "mcp_status") await this.opened.promise;
    const outcome = request.subtype === "interrupt"
      ? this.interrupt(request.cancel_queued)
      : await control(this.run, request);
    this.run.reporter.notice({ kind: "control", ticket, ...outcome });
  }

  private interrupt(cancelsQueued = false): ControlOutcome {
    const { tree: { main }, scheduler } = this.run;
    const isInTools = main.conversation.messages.at(-1)?.content.some(isToolUse);
    if (this.isAnswering) scheduler.stop(main, "stopped", interruption(isInTools));
    for (const prompt of this.prompts.slice(0, cancelsQueued ? undefined : 1)) prompt.isCancelled = true;
    const ids = this.prompts.slice(1).flatMap(({ uuid }) => uuid ?? []);
    return { value: cancelsQueued ? { still_queued: [], cancelled: ids } : { still_queued: ids } };
  }
}

function interruption(isInTools = false): Failure {
  return executionFailure(isInTools ? "aborted_tools" : "aborted_streaming", say("interruptedByProgram"));
}

function badInput(message: string): Ending {
  const failure = { ...executionFailure("turn_setup_failed", message), exitCode: EXIT.badInput };
  return { status: "failed", text: "", failure };
}

/** Subtracts each number in `before` from the one in the same place in `now`. */
function minus<T>(now: T, before: unknown): T {
  if (typeof now === "number") return now - Number(before ?? 0) as T;
  if (!isFields(now) || !isFields(before)) return now;
  return Object.fromEntries(Object.entries(now).map(([key, value]) => [key, minus(value, before[key])])) as T;
}
