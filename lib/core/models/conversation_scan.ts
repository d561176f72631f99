import type { Message } from "./messages.ts";

/** Works out the value of a message from it, the message before it and that one's value. */
type Step<Value> = (message: Message, previous: Message | undefined, previousValue: Value | undefined) => Value;

interface Scanned<Value> {
  context: string;
  messages: readonly Message[];
  values: readonly Value[];
}

/**
 * Gives each message of a request a value. Every turn sends the conversation again, and messages never change, so a
 * scan goes on from the last one of the same conversation, at the first message that differs.
 */
export class ConversationScan<Value> {
  /** By their last messages, so that each is freed with its conversation. */
  private readonly scans = new WeakMap<Message, Scanned<Value>>();

  /** `context` must name all else that `step` depends on. */
  run(messages: readonly Message[], step: Step<Value>, context = ""): readonly Value[] {
    const values = this.takeKnown(messages, context);
    for (const message of messages.slice(values.length)) {
      values.push(step(message, messages[values.length - 1], values.at(-1)));
    }
    const last = messages.at(-1);
    if (last) this.scans.set(last, { context, messages: [...messages], values });
    return values;
  }

  private takeKnown(messages: readonly Message[], context: string): Value[] {
    const end = messages.findLast((message) => this.scans.has(message));
    const earlier = end && this.scans.get(end);
    if (!end || !earlier) return [];
    this.scans.delete(end);
    const differsAt = earlier.context === context ? earlier.messages.findIndex((one, i) => one !== messages[i]) : 0;
    return earlier.values.slice(0, differsAt < 0 ? undefined : differsAt);
  }
}
