import type { Reply } from "../core/effects.ts";
import { EXIT } from "../core/events.ts";
import { type Block, isText, isToolUse, text, textOf, toolResult } from "../core/messages.ts";
import type { Activation, Agent, Ending, Failure } from "./agent.ts";
import { feedbackOf, fireStop } from "./hooks.ts";
import { callModel } from "./model_call.ts";
import { Answers } from "./output.ts";
import { type Run, untrusted } from "./run.ts";
import { runCalls } from "./tool_calls.ts";

const MOST_CUT_OFFS = 4;
const MOST_STOP_BLOCKS = 8;

/** The agent loop: takes turns until the agent has an ending, and no child of its own still runs. */
export async function work(run: Run, agent: Agent): Promise<Ending> {
  const activation = agent.activation!;
  const ending = await new Loop(run, agent, activation).turns();
  activation.closing = true;
  const orphans = run.runningUnder(agent);
  for (const child of orphans) run.stop(child, "stopped", untrusted("stopped", run.say("parentEnded")));
  run.slots.release(agent);
  await Promise.all(orphans.map((child) => child.activation?.done));
  return ending;
}

class Loop {
  private readonly answers: Answers;
  private cutOffs = 0;
  private stopBlocks = 0;
  private wasEmpty = false;

  constructor(private readonly run: Run, private readonly agent: Agent, private readonly activation: Activation) {
    this.answers = new Answers(run, agent);
  }

  async turns(): Promise<Ending> {
    const { run, agent, activation } = this;
    for (let turn = 0;; turn++) {
      await run.slots.acquire(agent, activation.signal);
      if (activation.interruption) return this.endedBy(activation.interruption);
      if (turn === agent.profile.maxTurns) return this.endedBy({ status: "partial", failure: this.outOfTurns(turn) });
      // A paused turn goes back to the model exactly as it was left.
      if (agent.row.stopReason !== "pause_turn") this.tell(agent.inbox.splice(0));

      const response = await callModel(run, agent, activation.signal);
      if (!response) continue;
      const ending = "reply" in response ? await this.follow(response.reply) : this.failed(response);
      if (ending) return ending;
    }
  }

  /** Acts on one response. Returns the ending, if it is one. */
  private async follow(reply: Reply): Promise<Ending | undefined> {
    const { run, agent, answers } = this;
    const content = this.hear(reply);
    const uses = content.filter(isToolUse);
    if (reply.stop_reason === "refusal") {
      const explanation = reply.stop_details?.explanation;
      return this.failed(
        untrusted("refusal", run.say("refusal", { explanation: explanation ? `: ${explanation}` : "" })),
      );
    }
    if (isCutOff(reply)) {
      this.tell([...uses.map(({ id }) => toolResult(id, run.say("cutOffCall"), true)), text(run.say("cutOff"))]);
      if (++this.cutOffs < MOST_CUT_OFFS) return undefined;
      return this.failed(untrusted("max_output_tokens", run.say("cutOffFailed", { count: this.cutOffs })));
    }
    this.cutOffs = 0;
    answers.reset();
    if (uses.length) {
      this.tell(await runCalls(run, agent, uses, answers));
      if (answers.wasEarly) await this.waitUntil(() => false);
      if (!answers.accepted) return answers.failure && this.failed(answers.failure);
    } else if (reply.stop_reason === "pause_turn") {
      return undefined;
    }
    return await this.conclude(textOf(content));
  }

  /** The model means to stop. It may not while a report is to come or unread, an answer is owed, or a hook objects. */
  private async conclude(said: string): Promise<Ending | undefined> {
    const { run, agent, answers, activation } = this;
    const hasNews = (): boolean => agent.inbox.length > 0 || !!activation.interruption;
    await this.waitUntil(hasNews);
    if (hasNews()) return undefined;

    const output = answers.accepted;
    if (agent.profile.schema !== undefined && !output) {
      answers.miss(run.say("outputWasProse"));
      return answers.failure ? this.failed(answers.failure) : this.tell([text(run.say("outputMissing"))]);
    }
    if (!output && !said) {
      if (this.wasEmpty) return this.failed(untrusted("empty_response", run.say("emptyFailed")));
      this.wasEmpty = true;
      return this.tell([text(run.say("emptyReply"))]);
    }

    const final = output ? JSON.stringify(output.value) : said;
    const { block, halt } = await fireStop(run, agent, final, this.stopBlocks > 0);
    const isBlocked = block !== undefined && !halt;
    if (isBlocked && this.stopBlocks++ < MOST_STOP_BLOCKS) return this.tell(feedbackOf(run, [block]).map(text));
    if (!isBlocked && (agent.inbox.length || run.runningUnder(agent).length)) return await this.conclude(said);
    activation.announcedStop = activation.closing = true;
    if (activation.interruption) return this.endedBy(activation.interruption);
    if (!isBlocked) return { status: "completed", text: final, output };
    return this.failed(
      untrusted("stop_hook_prevented", run.say("stopBlocked", { count: this.stopBlocks, reason: block })),
    );
  }

  /** Waits, holding no slot, until `isReady` or no child is left running. */
  private async waitUntil(isReady: () => boolean): Promise<void> {
    const { run, agent } = this;
    while (!isReady() && run.runningUnder(agent).length) {
      run.slots.release(agent);
      agent.waits++;
      await new Promise<void>((resolve) => agent.wake = resolve);
      agent.waits--;
    }
  }

  /** Adds a response to the history, less what the API would refuse to be sent back. */
  private hear(reply: Reply): Block[] {
    const { run, agent } = this;
    const isBroken = isCutOff(reply) || reply.stop_reason === "refusal";
    const content = reply.content.filter((block, i) => {
      if (isText(block)) return block.text.trim() !== "";
      if (isToolUse(block)) return reply.stop_reason !== "refusal";
      return !(isBroken && i === reply.content.length - 1);
    });
    if (content.length) this.remember("assistant", content);
    if (textOf(content)) this.activation.texts.push(textOf(content));
    agent.row.stopReason = reply.stop_reason;
    run.report.assistant(agent, reply);
    run.report.progress("turn", agent);
    const other = reply.usage.iterations?.find(({ model }) => model && model !== reply.model)?.model;
    if (other) {
      run.report.warn(run.say("modelChanged", { id: agent.id, model: other, wanted: agent.profile.route.model }));
    }
    return content;
  }

  private tell(content: Block[]): undefined {
    if (!content.length) return;
    this.remember("user", content);
    // As with Claude Code, the stream does not echo the prompt.
    if (this.agent.parent || this.agent.row.turns) this.run.report.user(this.agent, content);
  }

  private remember(role: "user" | "assistant", content: Block[]): void {
    const message = { role, content };
    this.agent.history.push(message);
    this.agent.window.push(message);
  }

  private outOfTurns(turns: number): Failure {
    return {
      subtype: "error_max_turns",
      exitCode: EXIT.limit,
      terminalReason: "max_turns",
      message: this.run.say("maxTurns", { turns }),
    };
  }

  private failed(failure: Failure): Ending {
    return this.endedBy(this.activation.interruption ?? { status: "failed", failure });
  }

  private endedBy(cause: Pick<Ending, "status" | "failure">): Ending {
    return { ...cause, text: this.activation.texts.join("\n\n") };
  }
}

function isCutOff({ stop_reason }: Reply): boolean {
  return stop_reason === "max_tokens" || stop_reason === "model_context_window_exceeded";
}
