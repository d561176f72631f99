import { clipped, excerpted } from "../core/models/compaction.ts";
import { joinTextBlocks, type Message, text } from "../core/models/messages.ts";
import { sendableBlocks } from "../core/models/sendable.ts";
import { executionFailure } from "../core/runs/failure.ts";
import type { Failure } from "../core/runs/history.ts";
import { countPromptBytes, refusesImages, withoutImages } from "../core/models/images.ts";
import { say } from "../core/text/wording.ts";
import type { RunningAgent } from "./agent.ts";
import { renderHookFeedback } from "./hooks.ts";
import { type ModelAnswer, type Prompt, providerFailure } from "./model_client.ts";
import type { Run } from "./run.ts";

const MAX_SUMMARY_TOKENS = 16_000;
/** In a small context window, a summary must leave room for the work. */
const MAX_SUMMARY_SHARE = 0.25;
/** Text that is clipped shorter than this says too little to summarize. */
const MIN_CLIPPED_CHARS = 200;
/** Each response that holds no summary is paid for, so compaction gives up after this many. */
const MAX_UNUSABLE_SUMMARIES = 4;
/** A summary that the token limit cut short is still of use. */
const USABLE_STOPS = ["end_turn", "stop_sequence", "max_tokens"];

/** What all the requests of one turn share. */
export type TurnFrame = Pick<Prompt, "route" | "system" | "tools" | "turn"> & { fixedBytes: number };

/** `skipped` means that the conversation is as it was: a hook objected, or no summary could be had. */
export type Compaction = "done" | "skipped" | "cancelled" | Failure;

/** Has the model summarize an agent's older turns. */
export class Compactor {
  constructor(private readonly run: Pick<Run, "model" | "hooks" | "reporter" | "scheduler">) {}

  /** Replaces the messages before the last of `cuts`, or before an earlier one if those are too long to summarize. */
  async compact(agent: RunningAgent, frame: TurnFrame, cuts: readonly number[]): Promise<Compaction> {
    const { hooks, reporter, scheduler } = this.run;
    const { signal } = agent.activation;
    if (!cuts.length) return "skipped";
    const fields = { trigger: "auto", custom_instructions: null };
    const { block, halt, context } = await hooks.fire(agent, "PreCompact", { subject: "auto", fields, signal });
    if (halt) scheduler.stop(agent, "stopped", executionFailure("hook_stopped", halt));
    if (signal.aborted) return "cancelled";
    if (block) {
      reporter.warn(say("notCompacted", { id: agent.id, reason: block }));
      return "skipped";
    }

    const request: Message = { role: "user", content: [say("summarize"), ...renderHookFeedback(context)].map(text) };
    let unusable = 0;
    for (const { cut, older } of shorterAndShorter(agent.conversation.messages, cuts)) {
      const summary = await this.summarize(agent, frame, older, request);
      if (summary === "unusable" && ++unusable === MAX_UNUSABLE_SUMMARIES) break;
      // Fewer turns may also get past whatever made the model refuse or say nothing.
      if (summary === "tooLong" || summary === "unusable") continue;
      if (summary === "cancelled" || !("summary" in summary)) return summary;
      const pre_tokens = Math.round(agent.conversation.estimatedTokens(frame.fixedBytes));
      agent.conversation.compact(cut, summary.summary);
      reporter.system("compact_boundary", { compact_metadata: { trigger: "auto", pre_tokens }, agent_id: agent.id });
      return "done";
    }
    return "skipped";
  }

  private async summarize(
    agent: RunningAgent,
    frame: TurnFrame,
    older: readonly Message[],
    request: Message,
  ): Promise<{ summary: string } | "tooLong" | "unusable" | "cancelled" | Failure> {
    let messages = [...older, request];
    while (true) {
      const answer = await this.send(agent, frame, messages);
      if ("cancelled" in answer) return "cancelled";
      if ("lost" in answer) continue;
      if ("failure" in answer) {
        if (answer.failure.tooLong) return "tooLong";
        const bare = refusesImages(answer.failure) && withoutImages(messages, say("imageRefused"));
        if (!bare) return providerFailure(answer.failure);
        messages = bare;
        continue;
      }
      const { content, stop_reason } = answer.reply;
      const summary = joinTextBlocks(sendableBlocks(content));
      if (summary && USABLE_STOPS.includes(stop_reason ?? "")) return { summary };
      if (stop_reason === "model_context_window_exceeded") return "tooLong";
      this.run.reporter.warn(say("noSummary", { id: agent.id, stop: String(stop_reason) }));
      return "unusable";
    }
  }

  private async send(
    agent: RunningAgent,
    { fixedBytes, route, ...frame }: TurnFrame,
    messages: Message[],
  ): Promise<ModelAnswer> {
    const { requests } = agent.state;
    const room = Math.floor(MAX_SUMMARY_SHARE * this.run.model.getFacts(route).contextWindow);
    const answer = await this.run.model.send(agent, {
      ...frame,
      route: { ...route, maxTokens: Math.min(route.maxTokens, MAX_SUMMARY_TOKENS, room) },
      toolChoice: "none",
      signal: agent.activation.signal,
      messages,
      // It holds only a part of the conversation, and one message more.
      maxPromptTokens: agent.conversation.maxPromptTokens(fixedBytes) + countPromptBytes(messages.at(-1)),
    });
    // A script's turns are found by this count, and a summary uses none.
    agent.update({ requests });
    return answer;
  }
}

/** What to try to summarize: half as many turns each time, then the one that is left, clipped, then an excerpt of all. */
function* shorterAndShorter(
  messages: readonly Message[],
  cuts: readonly number[],
): Generator<{ cut: number; older: readonly Message[] }> {
  for (let count = cuts.length; count > 0; count >>= 1) {
    const older = messages.slice(0, cuts[count - 1]);
    yield { cut: older.length, older };
  }
  const older = messages.slice(0, cuts[0]);
  for (let chars = countPromptBytes(older.slice(1)) >> 1; chars >= MIN_CLIPPED_CHARS; chars >>= 1) {
    yield { cut: older.length, older: clipped(older, chars) };
  }
  // A turn can be too long from the sheer number of its blocks, however short each one is, and it need not be the first.
  const all = messages.slice(0, cuts.at(-1));
  for (let chars = countPromptBytes(clipped(all, MIN_CLIPPED_CHARS)) >> 1; chars >= MIN_CLIPPED_CHARS; chars >>= 1) {
    yield { cut: all.length, older: excerpted(all, chars) };
  }
}
