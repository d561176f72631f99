import { countPromptBytes } from "./images.ts";
import { isToolResult, type Message } from "./messages.ts";

/**
 * A copy of `messages` with the oldest tool results replaced by `note` until `chars` characters are freed; undefined
 * when nothing can go. The last `spared` messages stay whole.
 */
export function elide(
  messages: readonly Message[],
  chars: number,
  note: string,
  spared: number,
): Message[] | undefined {
  let freed = 0;
  const result = messages.map((message, i) => {
    if (freed >= chars || i >= messages.length - spared) return message;
    const before = freed;
    const content = message.content.map((block) => {
      if (freed >= chars || !isToolResult(block)) return block;
      const size = typeof block.content === "string" ? block.content.length : countPromptBytes(block.content);
      if (size <= note.length) return block;
      freed += size - note.length;
      return { ...block, content: note };
    });
    return freed > before ? { ...message, content } : message;
  });
  return freed ? result : undefined;
}
