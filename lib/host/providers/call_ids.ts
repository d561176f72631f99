/** A conversation holds each call's id as it came, though another provider may refuse it or must not see it. */
import { type Block, isToolResult, isToolUse, type Message } from "../../core/models/messages.ts";
import { fingerprintPrefix } from "../../core/models/thinking.ts";

/** Every API takes such an id, and it is too short to hold a provider's state. */
export const PLAIN_ID = /^[\w-]{1,40}$/;

/** Gives a plain id to each call that is not `fit`, and to its result. Other messages stay the same objects. */
export function replaceCallIds(
  messages: readonly Message[],
  fit: (id: string, message: Message) => boolean,
): readonly Message[] {
  const unfit = new Set<string>();
  for (const message of messages) {
    for (const block of message.content) if (isToolUse(block) && !fit(block.id, message)) unfit.add(block.id);
  }
  if (!unfit.size) return messages;
  const replace = (block: Block): Block => {
    if (isToolUse(block) && unfit.has(block.id)) return { ...block, id: makePlainId(block.id) };
    if (!isToolResult(block) || !unfit.has(block.tool_use_id)) return block;
    return { ...block, tool_use_id: makePlainId(block.tool_use_id) };
  };
  return messages.map((message) => {
    const content = message.content.map(replace);
    return content.some((block, i) => block !== message.content[i]) ? { ...message, content } : message;
  });
}

function makePlainId(id: string): string {
  return `call_${fingerprintPrefix(id)}`;
}
