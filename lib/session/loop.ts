import type { Reply } from "../core/models/provider.ts";
import { executionFailure, limitFailure } from "../core/runs/failure.ts";
import type { DeferredCall } from "../core/runs/events.ts";
import type { Ending, Failure } from "../core/runs/history.ts";
import {
  type Block,
  isText,
  isToolResult,
  isToolUse,
  joinTextBlocks,
  text,
  toolResult,
} from "../core/models/messages.ts";
import { OUTPUT_TOOL } from "../core/tools/specs.ts";
import { say } from "../core/text/wording.ts";
import type { Activation } from "./activation.ts";
import type { RunningAgent } from "./agent.ts";
import { type AnswerRules, Answers } from "./answers.ts";
import { renderHookFeedback } from "./hooks.ts";
import type { Run } from "./run.ts";
import type { BatchOptions } from "./tools/batch.ts";

const MAX_CUT_OFFS = 4;
/** @limit Agents: Stop hooks may send an agent back {value} times before it fails. */
const MAX_STOP_BLOCKS = 8;

type Response = Pick<Reply, "content" | "stop_reason" | "stop_details">;

export interface Worked {
  ending: Ending;
  /** The `Stop` or `SubagentStop` hooks have seen this ending. */
  hasFiredStop: boolean;
}

/** The agent loop: one activation's turns, until it has an ending and no child of its own still runs. */
export class Loop {
  private readonly activation: Activation;
  /** Present when the agent must answer through a schema. */
  private readonly answers?: Answers;
  private readonly texts: string[] = [];
  private cutOffs = 0;
  private stopBlocks = 0;
  private wasEmpty = false;
  private hasFiredStop = false;

  constructor(
    private readonly run: Pick<Run, "effects" | "scheduler" | "reporter" | "hooks" | "turns" | "batches" | "lifecycle">,
    private readonly agent: RunningAgent,
    private readonly answerRules: AnswerRules = {},
  ) {
    const { schema } = agent.profile;
    this.activation = agent.activation;
    if (schema !== undefined) this.answers = new Answers(schema, answerRules, run.effects);
  }

  async work(): Promise<Worked> {
    const { agent, run: { scheduler } } = this;
    const hasOpenCalls = agent.conversation.messages.at(-1)?.content.some(isToolUse) && !agent.parent;
    const ending = (this.turnsTaken || hasOpenCalls ? await this.finishInterruptedTurn() : undefined) ??
      await this.takeTurns();
    scheduler.close(agent);
    const parentEnded = executionFailure("stopped", say("parentEnded"));
    for (const child of scheduler.runningUnder(agent)) scheduler.stop(child, "stopped", parentEnded);
    await scheduler.waitForChildren(agent);
    return { ending, hasFiredStop: this.hasFiredStop };
  }

  private get turnsTaken(): number {
    return this.agent.state.turns - this.activation.state.turnsBefore;
  }

  private async takeTurns(): Promise<Ending> {
    const { agent, activation, run: { scheduler, turns } } = this;
    while (true) {
      await scheduler.takeSlot(agent);
      if (activation.state.interruption) return this.endedBy(activation.state.interruption);
      if (this.turnsTaken >= (agent.profile.maxTurns ?? Infinity)) return this.outOfTurns();
      this.announceLastTurn();
      this.readInbox();

      const response = await turns.take(agent, () => this.readInbox());
      if (!response) continue;
      const ending = "reply" in response ? await this.actOn(this.addResponse(response.reply)) : this.failed(response);
      if (ending) return ending;
    }
  }

  /** Acts on one response. Returns the ending, if it is one. */
  private async actOn(response: Response, earlier?: BatchOptions["earlier"]): Promise<Ending | undefined> {
    const { agent, answers, run: { scheduler, batches } } = this;
    const uses = response.content.filter(isToolUse);
    if (response.stop_reason === "refusal") {
      const explanation = response.stop_details?.explanation;
      const message = say("refusal", { explanation: explanation ? `: ${explanation}` : "" });
      return this.failed(executionFailure("refusal", message));
    }
    if (isCutOff(response)) {
      this.addUserMessage([...uses.map(({ id }) => toolResult(id, say("cutOffCall"), true)), text(say("cutOff"))]);
      if (++this.cutOffs < MAX_CUT_OFFS) return undefined;
      return this.failed(executionFailure("max_output_tokens", say("cutOffFailed", { count: this.cutOffs })));
    }
    this.cutOffs = 0;
    answers?.reset();
    const lastUse = uses.at(-1);
    if (lastUse) {
      if (agent.parent) this.run.lifecycle.announceProgress(agent, lastUse.name);
      const answered = await batches.runCalls(agent, uses, { answers, earlier });
      if (agent.state.deferred) return await this.endAtDeferral(agent.state.deferred.call);
      agent.conversation.addUserMessage(answered.map(({ result }) => result));
      for (const { result, buildData } of answered) this.run.reporter.toolResult(agent, result, buildData);
      if (answers?.wasEarly) await scheduler.waitForChildren(agent);
      if (!answers?.accepted) return answers?.failure && this.failed(answers.failure);
    } else if (response.stop_reason === "pause_turn") {
      return undefined;
    }
    return await this.conclude(joinTextBlocks(response.content));
  }

  /** Children in the background finish first. Their reports are read once the call has its result. */
  private async endAtDeferral(deferredCall: DeferredCall): Promise<Ending> {
    await this.run.scheduler.waitForChildren(this.agent);
    const { interruption } = this.activation.state;
    return interruption ? this.endedBy(interruption) : { status: "partial", text: "", deferredCall };
  }

  /** Ends the work, unless a report is pending or unread, a structured answer is missing, or a `Stop` hook blocks. */
  private async conclude(said: string): Promise<Ending | undefined> {
    const { agent, answers, activation, run: { scheduler, hooks } } = this;
    const hasNews = (): boolean => agent.state.inbox.length > 0 || activation.signal.aborted;
    await scheduler.waitForChildren(agent, hasNews);
    if (hasNews()) return undefined;

    const output = answers?.accepted;
    if (answers && !output) {
      answers.miss(say("outputWasProse"));
      return answers.failure ? this.failed(answers.failure) : this.addUserMessage([text(say("outputMissing"))]);
    }
    if (!output && !said) {
      if (this.wasEmpty) return this.failed(executionFailure("empty_response", say("emptyFailed")));
      this.wasEmpty = true;
      return this.addUserMessage([text(say("emptyReply"))]);
    }

    const final = output ? JSON.stringify(output.value) : said;
    const { block, halt, failure } = await hooks.fireStop(agent, final, this.stopBlocks > 0);
    if (failure) {
      this.hasFiredStop = true;
      return this.failed(executionFailure("stop_hook_prevented", failure));
    }
    const isBlocked = block !== undefined && !halt;
    if (isBlocked && this.stopBlocks++ < MAX_STOP_BLOCKS) {
      return this.addUserMessage(renderHookFeedback([block]).map(text));
    }
    if (!isBlocked && (agent.state.inbox.length || scheduler.runningUnder(agent).length)) {
      return await this.conclude(said);
    }
    this.hasFiredStop = true;
    scheduler.close(agent);
    if (activation.state.interruption) return this.endedBy(activation.state.interruption);
    if (!isBlocked) return { status: "completed", text: final, output };
    const message = say("stopBlocked", { count: this.stopBlocks, reason: block });
    return this.failed(executionFailure("stop_hook_prevented", message));
  }

  /** After a deferred call or a resume from stored history, acts on the last stored response, so that it is not paid for twice. */
  private async finishInterruptedTurn(): Promise<Ending | undefined> {
    const { agent: { conversation, unfinished }, answers } = this;
    const [previous, last] = [conversation.messages.at(-2), conversation.messages.at(-1)];
    if (last?.role === "assistant") {
      if (this.agent.state.deferred) return await this.actOn({ content: last.content, stop_reason: "tool_use" });
      return await this.actOn({ content: last.content, stop_reason: conversation.stop }, unfinished?.results ?? []);
    }
    // Its answer had been accepted, and only the hooks at its end were left.
    const answer = previous?.content.filter(isToolUse).findLast(({ name }) => name === OUTPUT_TOOL);
    const result = last?.content.filter(isToolResult).find(({ tool_use_id }) => tool_use_id === answer?.id);
    if (!answers || !answer || !result || result.is_error) return undefined;
    await answers.take(answer.input, false);
    return answers.accepted && await this.conclude("");
  }

  /** Adds a response to the conversation, without the blocks that the API would reject in a later request. */
  private addResponse(given: Reply): Response {
    const { agent, run: { reporter } } = this;
    const reply = { ...given, content: agent.conversation.distinguishCalls(given.content) };
    const isBroken = isCutOff(reply) || reply.stop_reason === "refusal";
    const content = reply.content.filter((block, i) => {
      if (isText(block)) return typeof block.text === "string" && block.text.trim() !== "";
      if (isToolUse(block)) return reply.stop_reason !== "refusal";
      return !(isBroken && i === reply.content.length - 1);
    });
    agent.conversation.addResponse(content, reply.stop_reason, reply.state);
    if (joinTextBlocks(content)) this.texts.push(joinTextBlocks(content));
    reporter.assistant(agent, reply);
    reporter.progress("turn", agent);
    const other = reply.usage.iterations?.find(({ model }) => model && model !== reply.model)?.model;
    if (other) reporter.warn(say("modelChanged", { id: agent.id, model: other, wanted: agent.profile.route.model }));
    return { ...reply, content };
  }

  private announceLastTurn(): void {
    const { agent, answerRules: { lastTurnNote } } = this;
    if (!lastTurnNote || this.turnsTaken + 1 !== agent.profile.maxTurns) return;
    if (agent.conversation.stop === "pause_turn") return;
    // A run that was killed may have said it already.
    const unanswered = [...agent.conversation.messages.at(-1)?.content ?? [], ...agent.state.inbox];
    if (unanswered.some((block) => isText(block) && block.text === lastTurnNote)) return;
    this.run.scheduler.post(agent, text(lastTurnNote));
  }

  private readInbox(): void {
    const { agent } = this;
    const { inbox } = agent.state;
    // A paused turn goes back to the model exactly as it was left.
    if (!inbox.length || agent.conversation.stop === "pause_turn") return;
    this.addUserMessage(inbox, this.turnsTaken === 0);
    agent.update({ inbox: [] });
  }

  private addUserMessage(content: Block[], isTask = false): undefined {
    const { agent } = this;
    agent.conversation.addUserMessage(content, isTask);
    // As with Claude Code, the stream does not echo the prompt.
    if (agent.parent || this.turnsTaken) this.run.reporter.user(agent, content);
  }

  private outOfTurns(): Ending {
    const failure = limitFailure("error_max_turns", "max_turns", say("maxTurns", { turns: this.turnsTaken }));
    return this.endedBy({ status: "partial", failure });
  }

  private failed(failure: Failure): Ending {
    return this.endedBy(this.activation.state.interruption ?? { status: "failed", failure });
  }

  private endedBy(cause: Pick<Ending, "status" | "failure">): Ending {
    return { ...cause, text: this.texts.join("\n\n") };
  }
}

function isCutOff({ stop_reason }: Response): boolean {
  return stop_reason === "max_tokens" || stop_reason === "model_context_window_exceeded";
}
