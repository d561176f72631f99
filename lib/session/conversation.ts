import type { EffectPort } from "../core/runs/effects.ts";
import {
  type Block,
  isToolResult,
  isToolUse,
  type Message,
  type ProviderState,
  type ToolResult,
} from "../core/models/messages.ts";
import { compacted, listCuts } from "../core/models/compaction.ts";
import { sendableBlocks, sendableMessages, withDistinctCalls } from "../core/models/sendable.ts";
import { USUAL_BYTES_PER_TOKEN } from "../core/models/window.ts";
import { elide } from "../core/models/elide.ts";
import { countPromptBytes, hasImage, withinImageLimits, withoutImages } from "../core/models/images.ts";
import { say } from "../core/text/wording.ts";
import { OUTPUT_TOOL } from "../core/tools/specs.ts";

/** What the API adds to a prompt for tool use. */
const HIDDEN_PROMPT_TOKENS = 800;
/** Errs high, so that eliding frees enough. */
const ELIDED_CHARS_PER_TOKEN = 4;
/** The share of the context window at which room is made. */
const FULL_SHARE = 0.85;
/** The share of that limit which is left afterwards. Each rewrite loses the cached prefix, so it frees much at once. */
const KEPT_SHARE = 0.6;
/** The share of a conversation's bytes that compaction keeps word for word. */
const LATEST_SHARE = 0.25;
/** A summary is not worth its request unless it replaces this share of the limit. */
const MIN_SUMMARIZED_SHARE = 0.1;

/** The size of a prompt, as the provider counted it. */
interface Measure {
  tokens: number;
  messages: number;
  /** The bytes of its system prompt and tools. */
  fixedBytes: number;
  /** The bytes that have since been taken out of those messages. */
  freedBytes: number;
}

/** The messages that one agent's model sees, and their size. All that were ever added are in the run's history. */
export class Conversation {
  /** What each call of the output tool has given, accepted or not. Compaction leaves this alone. */
  readonly attempts: unknown[];
  /** Its messages or, while they are shelved, the way to take them back. */
  private stored: Message[] | (() => Message[]);
  private measure?: Measure;
  /** The message that began the present activation. */
  private task?: Message;
  private callIds?: Set<string>;
  /** It holds messages of an earlier run, which may not have repaired them. */
  private isUnchecked: boolean;
  /** Images were added since `limitImages` last ran. */
  private hasNewImages: boolean;

  constructor(
    private readonly agent: string,
    private readonly recorder: Pick<EffectPort, "note" | "shelve">,
    context: Message[] = [],
    private lastStop: string | null = null,
  ) {
    this.stored = context;
    this.isUnchecked = context.length > 0;
    this.hasNewImages = context.some(hasImage);
    this.attempts = context.flatMap(({ content }) => attemptsIn(content));
  }

  /** Only ever appended to. A rewrite makes a new array. */
  get messages(): readonly Message[] {
    return this.context;
  }

  /** The stop reason of the last response. */
  get stop(): string | null {
    return this.lastStop;
  }

  /** The size of the last prompt that the provider counted. */
  get measuredTokens(): number {
    return this.measure?.tokens ?? 0;
  }

  /** Compaction keeps the latest message that `isTask` word for word. */
  addUserMessage(blocks: Block[], isTask = false): void {
    const content = sendableBlocks(blocks);
    this.append({ role: "user", content: content.length ? content : [{ type: "text", text: say("emptyMessage") }] });
    if (isTask) this.task = this.context.at(-1);
  }

  /** A response's blocks, with an id for each call that no other call in the conversation has. */
  distinguishCalls(content: readonly Block[]): Block[] {
    this.callIds ??= new Set(this.context.flatMap(({ content }) => content.filter(isToolUse).map(({ id }) => id)));
    return withDistinctCalls(content, this.callIds);
  }

  /** The API refuses an empty message, so an empty response leaves only its stop reason. */
  addResponse(blocks: Block[], stop: string | null, state?: ProviderState): void {
    const content = sendableBlocks(blocks);
    this.lastStop = stop;
    this.attempts.push(...attemptsIn(content));
    if (content.length) this.append({ role: "assistant", content, ...state && { state } }, stop);
  }

  /** Stores the result of one call while others of its response are still open, so that a kill does not lose it. */
  noteResult(result: ToolResult): void {
    this.recorder.note({ type: "result", agent: this.agent, result });
  }

  /** Makes this a fork of `parent`: its messages up to the response that is still being acted on. */
  inherit(parent: Conversation, isSameModel: boolean): void {
    const completed = parent.context.slice(0, parent.context.findLastIndex(({ role }) => role === "user") + 1);
    for (const message of completed) this.append(message);
    if (isSameModel && parent.measure?.messages === completed.length) this.measure = parent.measure;
  }

  /** Takes the provider's count of a prompt that held all the present messages. */
  setMeasure(tokens: number, fixedBytes: number): void {
    this.measure = { tokens, messages: this.context.length, fixedBytes, freedBytes: 0 };
  }

  /** An upper bound on the next prompt's tokens: the provider's last count, plus one for each byte added since. */
  maxPromptTokens(fixedBytes: number): number {
    return (this.measure?.tokens ?? HIDDEN_PROMPT_TOKENS) + this.unmeasuredBytes(fixedBytes);
  }

  /** The likely size of the next prompt. */
  estimatedTokens(fixedBytes: number): number {
    const freedTokens = (this.measure?.freedBytes ?? 0) / ELIDED_CHARS_PER_TOKEN;
    return Math.max(0, this.measuredTokens - freedTokens) + this.unmeasuredBytes(fixedBytes) / USUAL_BYTES_PER_TOKEN;
  }

  /** Repairs what an earlier run stored and the API would refuse. */
  repairStored(): void {
    if (!this.isUnchecked) return;
    this.isUnchecked = false;
    const repaired = sendableMessages(this.context);
    if (JSON.stringify(repaired) !== JSON.stringify(this.context)) this.shrinkTo(repaired);
  }

  /** Removes the oldest images if one request cannot hold them all. */
  limitImages(): void {
    if (this.hasNewImages) this.replaceBlocks(withinImageLimits(this.context));
    this.hasNewImages = false;
  }

  /** Drops all images, as a provider does not say which one it refused. Returns whether there were any. */
  dropImages(): boolean {
    return this.replaceBlocks(withoutImages(this.context, say("imageRefused")));
  }

  /**
   * Elides old tool results if the next prompt would come near the end of the context window. If that is not enough,
   * returns the cuts at which to compact.
   */
  makeRoom(contextWindow: number, maxTokens: number, fixedBytes: number): number[] {
    const limit = Math.min(FULL_SHARE * contextWindow, Math.max(contextWindow - maxTokens, contextWindow / 2));
    const estimate = this.estimatedTokens(fixedBytes);
    if (estimate <= limit) return [];
    this.elide((estimate - KEPT_SHARE * limit) * ELIDED_CHARS_PER_TOKEN, this.unread);
    // Stopping just under the limit would mean another rewrite on the next turn.
    if (this.estimatedTokens(fixedBytes) <= (1 - MIN_SUMMARIZED_SHARE) * limit) return [];
    const cuts = this.olderCuts();
    const olderTokens = countPromptBytes(this.context.slice(1, cuts.at(-1) ?? 1)) / USUAL_BYTES_PER_TOKEN;
    return olderTokens >= MIN_SUMMARIZED_SHARE * limit ? cuts : [];
  }

  /**
   * For when the provider says that the prompt is too long after all. Results that the model has not read go only if
   * results are most of the conversation. Returns whether anything could go.
   */
  elideHalf(): boolean {
    const half = countPromptBytes(this.context) / 2;
    const resultBytes = countPromptBytes(this.context.flatMap(({ content }) => content.filter(isToolResult)));
    return this.elide(half, resultBytes > half ? 0 : this.unread);
  }

  /** The cuts that keep the latest turns: the last one always, and as many more as are a small share of the whole. */
  olderCuts(): number[] {
    const cuts = listCuts(this.context).slice(0, -1);
    let room = LATEST_SHARE * countPromptBytes(this.context);
    const lastOlder = this.context.findLastIndex((message) => (room -= countPromptBytes(message)) < 0);
    const best = cuts.find((cut) => cut > lastOlder) ?? Infinity;
    return cuts.filter((cut) => cut <= best);
  }

  clear(): void {
    this.measure = undefined;
    this.task = undefined;
    this.lastStop = null;
    this.rewrite([]);
  }

  /** Puts `summary` in place of the messages before `cut`, except for the task. */
  compact(cut: number, summary: string): void {
    this.measure = undefined;
    this.rewrite(compacted(this.context, cut, summary, this.task));
    // The task comes back with any images that it had lost.
    this.hasNewImages = true;
  }

  /** Frees the memory of the messages until they are next needed. */
  shelve(): void {
    this.stored = this.recorder.shelve(this.agent, this.context);
  }

  private get context(): Message[] {
    if (typeof this.stored === "function") this.stored = this.stored();
    return this.stored;
  }

  /** How many messages have come since the last response. */
  private get unread(): number {
    return this.context.length - 1 - this.context.findLastIndex(({ role }) => role === "assistant");
  }

  private elide(chars: number, sparedMessages: number): boolean {
    return this.replaceBlocks(elide(this.context, chars, say("elided"), sparedMessages));
  }

  /** Takes the same messages with some blocks replaced by notes, if there are such. */
  private replaceBlocks(smaller: Message[] | undefined): boolean {
    if (smaller) this.shrinkTo(smaller);
    return !!smaller;
  }

  /** The provider's count stays an upper bound, since `smaller` only leaves things out. */
  private shrinkTo(smaller: Message[]): void {
    if (this.measure) {
      const messages = Math.max(0, this.measure.messages - (this.context.length - smaller.length));
      const freed = countPromptBytes(this.context.slice(0, this.measure.messages)) -
        countPromptBytes(smaller.slice(0, messages));
      this.measure = { ...this.measure, messages, freedBytes: this.measure.freedBytes + freed };
    }
    this.rewrite(smaller);
  }

  private rewrite(messages: Message[]): void {
    this.stored = messages;
    this.recorder.note({ type: "context", agent: this.agent, messages: [...messages] });
  }

  private append(message: Message, stop?: string | null): void {
    this.context.push(message);
    this.hasNewImages ||= hasImage(message);
    this.recorder.note({ type: "message", agent: this.agent, message, stop });
  }

  private unmeasuredBytes(fixedBytes: number): number {
    const { fixedBytes: measuredBytes = 0, messages = 0 } = this.measure ?? {};
    return Math.max(0, fixedBytes - measuredBytes) + countPromptBytes(this.context.slice(messages));
  }
}

function attemptsIn(content: readonly Block[]): unknown[] {
  return content.filter(isToolUse).filter(({ name }) => name === OUTPUT_TOOL).map(({ input }) => input);
}
