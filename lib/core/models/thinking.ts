/** A thinking block is signed for its prefix: the system prompt, the tools and the messages before it. */
import type { Block, Message } from "./messages.ts";

const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

export function isThinking({ type }: Block): boolean {
  return type === "thinking" || type === "redacted_thinking";
}

/** Drops thinking from message `from` on, and any message that this empties. Undefined if there was no thinking. */
export function withoutThinking(messages: readonly Message[], from = 0): Message[] | undefined {
  if (!messages.slice(from).some(({ content }) => content.some(isThinking))) return undefined;
  return messages.flatMap((message, i) => {
    if (i < from || !message.content.some(isThinking)) return message;
    const content = message.content.filter((block) => !isThinking(block));
    return content.length ? { ...message, content } : [];
  });
}

/** Tells one prefix from another. A collision costs only a refused request, which is recovered from. */
export function fingerprintPrefix(value: unknown): string {
  const json = JSON.stringify(value);
  let hash = FNV_OFFSET;
  for (let i = 0; i < json.length; i++) hash = Math.imul(hash ^ json.charCodeAt(i), FNV_PRIME);
  return (hash >>> 0).toString(16);
}
