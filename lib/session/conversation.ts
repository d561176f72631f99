import { Buffer } from "node:buffer";
import type { EffectPort } from "../core/runs/effects.ts";
import type { Block, Message, ToolResult } from "../core/models/messages.ts";
import { elide } from "../core/models/elide.ts";
import { say } from "../core/text/wording.ts";

/** What the API adds to a prompt for tool use. */
const HIDDEN_PROMPT_TOKENS = 800;
const USUAL_BYTES_PER_TOKEN = 3.5;
/** Errs high, so that eliding frees enough. */
const ELIDED_CHARS_PER_TOKEN = 4;
/** The share of the context window at which room is made. */
const FULL_SHARE = 0.85;
/** The share of that limit which is left afterwards. Each rewrite loses the cached prefix, so it frees much at once. */
const KEPT_SHARE = 0.6;

/** The size of a prompt, as the provider counted it. */
interface Measure {
  tokens: number;
  messages: number;
  /** The bytes of its system prompt and tools. */
  fixedBytes: number;
}

/** The messages that one agent's model sees, and their size. All that were ever added are in the run's history. */
export class Conversation {
  private measure?: Measure;

  constructor(
    private readonly agent: string,
    private readonly recorder: Pick<EffectPort, "note">,
    private context: Message[] = [],
    private lastStop: string | null = null,
  ) {}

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

  addUserMessage(content: Block[]): void {
    this.append({ role: "user", content });
  }

  /** The API refuses an empty message, so an empty response leaves only its stop reason. */
  addResponse(content: Block[], stop: string | null): void {
    this.lastStop = stop;
    if (content.length) this.append({ role: "assistant", content }, stop);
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
    this.measure = { tokens, messages: this.context.length, fixedBytes };
  }

  /** No fewer tokens than the next prompt will be billed for: what was counted, and one for every byte since. */
  maxPromptTokens(fixedBytes: number): number {
    return (this.measure?.tokens ?? HIDDEN_PROMPT_TOKENS) + this.unmeasuredBytes(fixedBytes);
  }

  /** Elides old tool results if the next prompt would come near the end of the context window. */
  makeRoom(contextWindow: number, maxTokens: number, fixedBytes: number): void {
    const limit = Math.min(FULL_SHARE * contextWindow, Math.max(contextWindow - maxTokens, contextWindow / 2));
    const estimate = this.measuredTokens + this.unmeasuredBytes(fixedBytes) / USUAL_BYTES_PER_TOKEN;
    if (estimate > limit) this.elide((estimate - KEPT_SHARE * limit) * ELIDED_CHARS_PER_TOKEN, 1);
  }

  /** For when the provider says that the prompt is too long after all. Returns whether anything could go. */
  elideHalf(): boolean {
    return this.elide(bytesOf(this.context) / 2, 0);
  }

  private elide(chars: number, sparedMessages: number): boolean {
    const smaller = elide(this.context, chars, say("elided"), sparedMessages);
    if (!smaller) return false;
    this.context = smaller;
    this.recorder.note({ type: "context", agent: this.agent, messages: [...smaller] });
    return true;
  }

  private append(message: Message, stop?: string | null): void {
    this.context.push(message);
    this.recorder.note({ type: "message", agent: this.agent, message, stop });
  }

  private unmeasuredBytes(fixedBytes: number): number {
    const { fixedBytes: measuredBytes = 0, messages = 0 } = this.measure ?? {};
    return Math.max(0, fixedBytes - measuredBytes) + bytesOf(this.context.slice(messages));
  }
}

export function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
