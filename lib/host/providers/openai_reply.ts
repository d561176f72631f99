/** Builds a reply, in the Messages API's blocks and words, from the chunks of a Chat Completions stream. */
import { Buffer } from "node:buffer";
import type { ChatCompletionChunk } from "npm:openai@7.79.0/resources/chat/completions";
import type { CompletionUsage } from "npm:openai@7.79.0/resources/completions";
import { asFields, asString, type Fields, lookUp } from "../../core/data.ts";
import { type Block, isToolUse, text, type ToolUse } from "../../core/models/messages.ts";
import type { ModelRequest, Reply, ReplyWatcher, TextPiece } from "../../core/models/provider.ts";
import type { ReportedUsage } from "../../core/models/usage.ts";
import { CHAT_API, type ChatState } from "./openai_request.ts";
import { restoreToolName } from "./tool_names.ts";

type Delta = ChatCompletionChunk.Choice.Delta;

interface Call {
  index?: number;
  id: string;
  name: string;
  json: string;
  fields: Fields;
}

const STOP_REASONS: Record<string, string> = {
  stop: "end_turn",
  length: "max_tokens",
  tool_calls: "tool_use",
  content_filter: "refusal",
};

/** Where servers stream a model's reasoning. OpenAI itself has neither field. */
const REASONING_FIELDS = ["reasoning_content", "reasoning"];
/** The key of the text in each kind of OpenRouter's `reasoning_details` that is streamed in pieces. */
const DETAIL_TEXT_KEYS: Record<string, string> = { "reasoning.text": "text", "reasoning.summary": "summary" };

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
  private thinking = "";
  private reasoningField?: string;
  private readonly details: Fields[] = [];
  private readonly fields: Fields = {};
  private readonly calls: Call[] = [];

  constructor(
    private readonly request: Pick<ModelRequest, "provider" | "model" | "tools" | "messages">,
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
    this.addReasoning(asFields(delta));
    this.addContent(delta.content);
    keepExtraContent(delta, this.fields);
    for (const piece of delta.tool_calls ?? []) {
      const call = this.callFor(piece);
      call.id ||= piece.id ?? "";
      call.name ||= piece.function?.name ?? "";
      call.json += this.counted(piece.function?.arguments);
      keepExtraContent(piece, call.fields);
    }
  }

  private addReasoning(delta: Fields): void {
    const field = REASONING_FIELDS.find((name) => delta[name]);
    if (field) this.addThinking(field, delta[field]);
    // DeepSeek wants the field back even when it is empty.
    else if (delta.reasoning_content === "") this.reasoningField ??= "reasoning_content";
    if (Array.isArray(delta.reasoning_details)) {
      this.fields.reasoning_details = this.details;
      for (const piece of delta.reasoning_details) addDetail(this.details, asFields(piece));
    }
  }

  private addThinking(field: string, piece: unknown): void {
    this.reasoningField = field;
    this.thinking += this.shown("thinking", piece);
  }

  /** Mistral sends a list of chunks. Those that are neither text nor thinking, such as references, are left out. */
  private addContent(content: unknown): void {
    for (const chunk of listChunks(content)) {
      if (chunk.type === "text") this.said += this.shown("text", chunk.text);
      if (chunk.type !== "thinking") continue;
      for (const inner of listChunks(chunk.thinking)) this.addThinking("content", inner.text);
    }
  }

  /** Some servers give every call the same index, or none. Then a name starts a new call, unless it is only repeated. */
  private callFor({ index, id, function: named }: ChatCompletionChunk.Choice.Delta.ToolCall): Call {
    const open = this.calls.findLast((call) => call.index === index);
    const startsAnother = open?.name && named?.name &&
      (named.name !== open.name || (id && id !== open.id) || (named.arguments && isWholeJson(open.json)));
    if (open && !startsAnother) return open;
    const call = { index, id: "", name: "", json: "", fields: {} };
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
    const { finishReason, thinking, reasoningField, said, refusal } = this;
    if (!finishReason) throw new Error("the stream ended before the response did");
    const reason = refusal ? "refusal" : lookUp(STOP_REASONS, finishReason) ?? finishReason;
    const uses = this.toolUses(reason === "max_tokens" || reason === "refusal");
    // A conversation keeps only thinking that has a signature.
    const thoughts: Block[] = thinking ? [{ type: "thinking", thinking, signature: `openai:${reasoningField}` }] : [];
    const callFields = this.calls.filter(({ name }) => name).map(({ fields }) => fields);
    const data: ChatState = { ...reasoningField && { reasoningField }, fields: this.fields, callFields };
    const explanation = refusal || (finishReason === "content_filter" && "the provider's content filter stopped it");
    return {
      id: this.id,
      model: this.model || this.request.model,
      content: [...thoughts, ...said ? [text(said)] : [], ...uses],
      // Some servers say `stop` after a call.
      stop_reason: reason === "end_turn" && uses.length ? "tool_use" : reason,
      ...explanation && { stop_details: { explanation } },
      usage: this.usage ?? {},
      state: { provider: this.request.provider, api: CHAT_API, data },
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
      return {
        type: "tool_use",
        id,
        name: restoreToolName(name, this.request.tools),
        input: parseInput(json, mayBeCut),
      };
    });
  }
}

function listChunks(content: unknown): Fields[] {
  return [content].flat().map((chunk) => typeof chunk === "string" ? { type: "text", text: chunk } : asFields(chunk));
}

/** Gemini puts its thought signature there, on a call or on the message. */
function keepExtraContent(piece: unknown, fields: Fields): void {
  const { extra_content } = asFields(piece);
  if (extra_content) fields.extra_content = extra_content;
}

/** A signature covers the whole text of a detail, so the pieces of one are joined, up to the piece that signs it. */
function addDetail(details: Fields[], piece: Fields): void {
  const last = details.at(-1);
  const key = lookUp(DETAIL_TEXT_KEYS, String(piece.type));
  const isAnother = !last || last.type !== piece.type || (piece.index ?? last.index) !== last.index;
  if (!key || isAnother || (last.signature && piece[key])) return void details.push({ ...piece });
  const whole = (asString(last[key]) ?? "") + (asString(piece[key]) ?? "");
  Object.assign(last, Object.fromEntries(Object.entries(piece).filter(([, value]) => value)), { [key]: whole });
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
