/** Builds a reply, in the Messages API's blocks and words, from the chunks of a Chat Completions stream. */
import { Buffer } from "node:buffer";
import type { ChatCompletionChunk } from "npm:openai@7.79.0/resources/chat/completions";
import type { CompletionUsage } from "npm:openai@7.79.0/resources/completions";
import { asFields, lookUp } from "../../core/data.ts";
import { type Block, isToolUse, text, type ToolUse } from "../../core/models/messages.ts";
import type { ModelRequest, Reply, ReplyWatcher, TextPiece } from "../../core/models/provider.ts";
import type { ReportedUsage } from "../../core/models/usage.ts";
import { REASONING_FIELDS, reasoningSignature } from "./openai_request.ts";

type Delta = ChatCompletionChunk.Choice.Delta;

interface Call {
  index?: number;
  id: string;
  name: string;
  json: string;
}

const STOP_REASONS: Record<string, string> = {
  stop: "end_turn",
  length: "max_tokens",
  tool_calls: "tool_use",
  content_filter: "refusal",
};

/** Mistral's models take only call ids of nine letters and digits. */
const NEW_ID_LENGTH = 9;

export class ChatReplyBuilder {
  usage?: ReportedUsage;
  hasStarted = false;
  receivedBytes = 0;
  finishReason?: string;
  private id = "";
  private model = "";
  private said = "";
  private refusal = "";
  private reasoning?: { field: string; thinking: string };
  private readonly calls: Call[] = [];

  constructor(
    private readonly request: Pick<ModelRequest, "model" | "messages">,
    private readonly watcher?: ReplyWatcher,
  ) {}

  add({ id, model, choices, usage }: Partial<ChatCompletionChunk>): void {
    this.hasStarted = true;
    this.id ||= id ?? "";
    this.model ||= model ?? "";
    if (usage) this.usage = convertUsage(usage);
    const choice = choices?.[0];
    if (choice?.finish_reason) this.finishReason = choice.finish_reason;
    if (choice?.delta) this.addDelta(choice.delta);
  }

  private addDelta(delta: Delta): void {
    this.refusal += this.counted(delta.refusal);
    const field = REASONING_FIELDS.find((name) => asFields(delta)[name]);
    if (field) {
      (this.reasoning ??= { field, thinking: "" }).thinking += this.shown("thinking", asFields(delta)[field]);
    }
    this.said += this.shown("text", delta.content);
    for (const piece of delta.tool_calls ?? []) {
      const call = this.callFor(piece);
      call.id ||= piece.id ?? "";
      call.name ||= piece.function?.name ?? "";
      call.json += this.counted(piece.function?.arguments);
    }
  }

  /** Some servers give every call the same index, or none. Then a name starts a new call, unless it is only repeated. */
  private callFor({ index, id, function: named }: ChatCompletionChunk.Choice.Delta.ToolCall): Call {
    const open = this.calls.findLast((call) => call.index === index);
    const startsAnother = open?.name && named?.name &&
      (named.name !== open.name || (id && id !== open.id) || (named.arguments && isWholeJson(open.json)));
    if (open && !startsAnother) return open;
    const call = { index, id: "", name: "", json: "" };
    this.calls.push(call);
    return call;
  }

  /** Counts a piece, and passes it to the watcher. */
  private shown(type: TextPiece["type"], piece: unknown): string {
    const text = this.counted(piece);
    if (text) this.watcher?.piece({ id: this.id, model: this.model || this.request.model, type, text });
    return text;
  }

  /** Some servers send arguments as an object rather than as its JSON. */
  private counted(piece: unknown): string {
    const written = typeof piece === "string" ? piece : piece ? JSON.stringify(piece) : "";
    this.receivedBytes += Buffer.byteLength(written);
    return written;
  }

  /** Throws unless the provider said why the response ended, and named each tool that it calls. */
  finish(): Reply {
    const { finishReason, reasoning, said, refusal } = this;
    if (!finishReason) throw new Error("the stream ended before the response did");
    const reason = refusal ? "refusal" : lookUp(STOP_REASONS, finishReason) ?? finishReason;
    const uses = this.toolUses(reason === "max_tokens" || reason === "refusal");
    const thinking: Block[] = reasoning
      ? [{ type: "thinking", thinking: reasoning.thinking, signature: reasoningSignature(reasoning.field) }]
      : [];
    const explanation = refusal || (finishReason === "content_filter" && "the provider's content filter stopped it");
    return {
      id: this.id,
      model: this.model || this.request.model,
      content: [...thinking, ...said ? [text(said)] : [], ...uses],
      // Some servers say `stop` after a call.
      stop_reason: reason === "end_turn" && uses.length ? "tool_use" : reason,
      ...explanation && { stop_details: { explanation } },
      usage: this.usage ?? {},
    };
  }

  private toolUses(mayBeCut: boolean): ToolUse[] {
    const named = this.calls.filter(({ name }) => name);
    if (named.length < this.calls.length && !mayBeCut) throw new Error("a tool call has no name");
    const taken = new Set(
      this.request.messages.flatMap(({ content }) => content.filter(isToolUse).map(({ id }) => id)),
    );
    return named.map(({ id: given, name, json }) => {
      const id = given && !taken.has(given) ? given : crypto.randomUUID().slice(-NEW_ID_LENGTH);
      taken.add(id);
      return { type: "tool_use", id, name, input: parseInput(json, mayBeCut) };
    });
  }
}

/** Arguments that are not JSON stay a string, which no tool accepts, so the model is told and can try again. */
function parseInput(json: string, mayBeCut: boolean): unknown {
  if (isWholeJson(json)) return JSON.parse(json);
  return mayBeCut || !json.trim() ? {} : json;
}

function isWholeJson(json: string): boolean {
  try {
    JSON.parse(json);
    return true;
  } catch {
    return false;
  }
}

/** The chat API counts cached tokens within the prompt's, and the Messages API beside them. */
function convertUsage(usage: Partial<CompletionUsage>): ReportedUsage {
  const prompt = usage.prompt_tokens ?? 0;
  const read = Math.min(prompt, usage.prompt_tokens_details?.cached_tokens ?? 0);
  const written = Math.min(prompt - read, usage.prompt_tokens_details?.cache_write_tokens ?? 0);
  return {
    input_tokens: prompt - read - written,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    // Some servers count reasoning in the total alone, though they bill it as output.
    output_tokens: Math.max(usage.completion_tokens ?? 0, prompt && (usage.total_tokens ?? 0) - prompt),
  };
}
