import { type Fields, lookUp } from "../data.ts";
import type { Secrets } from "../secrets/redactor.ts";
import { StreamRedactor } from "../secrets/stream_redactor.ts";
import { completeStreamed, readObject } from "./api_fields.ts";
import { type Block, isToolUse } from "./messages.ts";
import type { Reply, ReplyWatcher, TextPiece } from "./provider.ts";

/** For each kind of delta that carries a piece of a longer text, the key that holds it. */
const TEXT_KEYS: Record<string, string> = {
  text_delta: "text",
  thinking_delta: "thinking",
  input_json_delta: "partial_json",
};

/** Shows one response while it arrives, as the Messages API's stream events with no secret in them. */
export class PartialReply implements ReplyWatcher {
  /** The texts that are under way, by their block's index. */
  private readonly texts = new Map<number, { type: string; redactor: StreamRedactor }>();
  private isProviderStream = false;
  /** The next three fields are for making up stream events when the provider sends none. */
  private hasStarted = false;
  private openBlock?: TextPiece["type"];
  private index = 0;

  constructor(private readonly secrets: Secrets, private readonly show: (event: Fields) => void) {}

  event(event: Fields): void {
    this.isProviderStream = true;
    this.pass(event);
  }

  piece({ id, model, type, text }: TextPiece): void {
    this.startMessage({ id, model, usage: {} });
    if (this.openBlock !== type) {
      this.closeBlock();
      this.pass({ type: "content_block_start", index: this.index, content_block: { type, [type]: "" } });
      this.openBlock = type;
    }
    this.passDelta({ type: `${type}_delta`, [type]: text });
  }

  /** Shows what the provider's stream has not: all of a scripted reply, and the tool calls of a chat completion. */
  finish(reply: Reply): void {
    if (this.isProviderStream) return;
    const { id, model, content, stop_reason, usage } = reply;
    const unseen = this.hasStarted ? content.filter(isToolUse) : content;
    this.startMessage({ id, model, usage });
    this.closeBlock();
    for (const block of unseen) this.passWhole(block);
    this.pass({ type: "message_delta", delta: { stop_reason }, usage });
    this.pass({ type: "message_stop" });
  }

  private startMessage(message: Pick<Reply, "id" | "model" | "usage">): void {
    if (!this.hasStarted) this.pass({ type: "message_start", message });
    this.hasStarted = true;
  }

  private closeBlock(): void {
    if (this.openBlock) this.pass({ type: "content_block_stop", index: this.index++ });
    this.openBlock = undefined;
  }

  private passWhole(block: Block): void {
    const content_block = isToolUse(block) ? { ...block, input: {} } : block;
    this.pass({ type: "content_block_start", index: this.index, content_block });
    if (isToolUse(block)) this.passDelta({ type: "input_json_delta", partial_json: JSON.stringify(block.input) });
    this.pass({ type: "content_block_stop", index: this.index++ });
  }

  private passDelta(delta: Fields): void {
    this.pass({ type: "content_block_delta", index: this.index, delta });
  }

  private pass(event: Fields): void {
    const index = Number(event.index ?? 0);
    const delta = readObject(event, "delta");
    if (event.type === "content_block_start") return this.startBlock(event, index);
    const key = lookUp(TEXT_KEYS, String(delta.type));
    if (key) return this.addText(index, String(delta.type), String(delta[key] ?? ""));
    if (event.type === "content_block_stop" || delta.type === "signature_delta") this.endText(index);
    if (event.type === "message_delta") [...this.texts.keys()].forEach((open) => this.endText(open));
    this.emit(event);
  }

  /** A text that a block starts with becomes its first delta, since a secret may go on in the next one. */
  private startBlock(event: Fields, index: number): void {
    const block = readObject(event, "content_block");
    const { type } = block;
    if (type !== "text" && type !== "thinking") return this.emit(event);
    this.emit({ ...event, content_block: { ...block, [type]: "" } });
    this.addText(index, `${type}_delta`, String(block[type] ?? ""));
  }

  private addText(index: number, type: string, piece: string): void {
    const text = this.texts.get(index) ?? { type, redactor: new StreamRedactor(this.secrets) };
    this.texts.set(index, text);
    this.emitText(index, type, text.redactor.add(piece));
  }

  private endText(index: number): void {
    const text = this.texts.get(index);
    if (text) this.emitText(index, text.type, text.redactor.end());
    this.texts.delete(index);
  }

  private emitText(index: number, type: string, text: string): void {
    if (text) this.emit({ type: "content_block_delta", index, delta: { type, [TEXT_KEYS[type]!]: text } });
  }

  private emit(event: Fields): void {
    this.show(this.secrets.redactAll(completeStreamed(event)));
  }
}
