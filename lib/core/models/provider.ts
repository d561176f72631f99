import type { Fields } from "../data.ts";
import type { Block, Message, ProviderState } from "./messages.ts";
import type { Effort } from "./route.ts";
import type { ThinkingChoice } from "./thinking_choice.ts";
import type { ReportedUsage } from "./usage.ts";
import type { WireTool } from "../tools/specs.ts";

export interface ModelRequest {
  agent: { id: string; type: string };
  /** How many requests this agent has made before in this run, failed ones included. */
  sequence: number;
  provider: string;
  model: string;
  maxTokens: number;
  effort?: Effort;
  /** The model has adaptive thinking. */
  thinking: boolean;
  thinkingChoice?: ThinkingChoice;
  system: string;
  tools: readonly WireTool[];
  /** The model sees the tools but may call none. Only a request for a summary has this. */
  toolChoice?: "none";
  /** The session only ever appends to one such array; to change a message it makes a new array. */
  messages: readonly Message[];
}

/** What refusals have taught about one model. The host adds these to a request, and has already lowered `maxTokens`. */
export interface Corrections {
  /** The output limit is named `max_completion_tokens`. */
  renamesLimit?: boolean;
  /** The effort must be sent as `none`. */
  disablesReasoning?: boolean;
}

/** The stop reason of a reply that is only the markup of a tool call. It is no answer, so the session asks again. */
export const CALL_AS_TEXT = "call_as_text";

export interface Reply {
  id: string;
  model: string;
  content: Block[];
  stop_reason: string | null;
  stop_details?: { explanation?: string } | null;
  usage: ReportedUsage;
  /** Comes back in later requests, as the `state` of this response's message. */
  state?: ProviderState;
  /** For the user: how the request had to differ from what they chose. */
  warning?: string;
}

export interface ModelFailure {
  message: string;
  retryable: boolean;
  /** The prompt does not fit the model's context window. */
  tooLong?: boolean;
  /** A thinking block was signed for another system prompt, other tools or other messages. */
  staleThinking?: boolean;
  /** A rate limit that came inside a stream, where there is no 429 to show it. */
  rateLimited?: boolean;
  status?: number;
  retryAfterMs?: number;
  /** What the provider had counted before the stream broke, and how many bytes of output had come. */
  usage?: ReportedUsage;
  receivedBytes?: number;
  /** deputy gave up on a request that the provider may still be answering. */
  abandoned?: boolean;
}

export type ModelOutcome = { reply: Reply } | { failure: ModelFailure };

/** The next part of a response's text or thinking. */
export interface TextPiece extends Pick<Reply, "id" | "model"> {
  type: "text" | "thinking";
  text: string;
}

/** Sees a response while it arrives. A provider calls `event` if it streams as the Messages API does, or else `piece`. */
export interface ReplyWatcher {
  event(event: Fields): void;
  piece(piece: TextPiece): void;
  /** The host calls this, once the reply is whole. */
  finish(reply: Reply): void;
}

/** Where model requests go. It retries nothing that may have cost money, since each attempt is an effect of its own, and it never throws. */
export interface Provider {
  send(
    request: ModelRequest & Corrections,
    signal?: AbortSignal,
    watcher?: ReplyWatcher,
  ): Promise<ModelOutcome | { cancelled: true }>;
}

/** The process was killed while the effect was under way, and nobody knows how it ended. */
export interface Lost {
  lost: true;
}
