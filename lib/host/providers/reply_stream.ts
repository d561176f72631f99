import { Buffer } from "node:buffer";
import { asString, type Fields } from "../../core/data.ts";
import type { Reply, ReplyWatcher } from "../../core/models/provider.ts";
import type { Block } from "../../core/models/messages.ts";

/** The fields of the Messages API's stream events that matter here. */
export interface StreamedEvent {
  type: string;
  index?: number;
  message?: Partial<Reply>;
  content_block?: Block;
  delta?: Fields;
  usage?: Fields;
}

/** Builds a reply from stream events. Blocks and deltas of unknown kinds are kept, so that they go back unchanged. */
export class ReplyBuilder {
  reply?: Reply;
  receivedBytes = 0;
  private readonly blocks = new Map<number, Fields>();
  private readonly inputs = new Map<number, string>();

  /**
   * Resolves at the last event, whatever becomes of the connection afterwards. The stream is still read to its end, so
   * that the connection can serve again.
   */
  read(events: AsyncIterable<StreamedEvent>, watcher?: ReplyWatcher): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const consume = async (): Promise<void> => {
      for await (const event of events) {
        watcher?.event({ ...event });
        if (event.type === "message_stop") resolve();
        else this.add(event);
      }
    };
    consume().then(resolve, reject);
    return promise;
  }

  private add({ type, index = 0, message, content_block, delta, usage }: StreamedEvent): void {
    if (type === "message_start") {
      this.reply = {
        id: message?.id ?? "",
        model: message?.model ?? "",
        content: [],
        stop_reason: null,
        usage: message?.usage ?? {},
      };
    } else if (type === "content_block_start") {
      this.blocks.set(index, { ...content_block });
    } else if (type === "content_block_delta") {
      this.extend(index, delta ?? {});
    } else if (type === "message_delta" && this.reply) {
      this.reply.stop_reason = asString(delta?.stop_reason) ?? this.reply.stop_reason;
      if (delta?.stop_details) this.reply.stop_details = delta.stop_details;
      Object.assign(
        this.reply.usage,
        Object.fromEntries(Object.entries(usage ?? {}).filter(([, value]) => value !== null)),
      );
    }
  }

  private extend(index: number, { type, ...pieces }: Fields): void {
    const block = this.blocks.get(index);
    if (!block) throw new Error("a delta came before its block");
    for (const [key, piece] of Object.entries(pieces)) {
      if (typeof piece === "string") this.receivedBytes += Buffer.byteLength(piece);
      if (type === "input_json_delta") this.inputs.set(index, (this.inputs.get(index) ?? "") + piece);
      else if (type === "citations_delta") block.citations = [...[block.citations ?? []].flat(), piece];
      else block[key] = typeof piece === "string" ? `${block[key] ?? ""}${piece}` : piece;
    }
  }

  /** Throws unless the provider said why the response ended, and every tool input of a finished response is whole. */
  finish(): Reply {
    if (!this.reply?.stop_reason) throw new Error("the stream ended before the response did");
    for (const [index, block] of this.blocks) {
      const json = this.inputs.get(index);
      try {
        if (json?.trim()) block.input = JSON.parse(json);
      } catch {
        const mayBeCut = /^(max_tokens|refusal|model_context_window_exceeded)$/.test(this.reply.stop_reason);
        if (!mayBeCut) throw new Error("a tool's input is not valid JSON");
      }
    }
    return { ...this.reply, content: [...this.blocks.values()] as Block[] };
  }
}
