import { type Block, isText, isToolResult, isToolUse, type Message } from "../core/models/messages.ts";

/** Why the Messages API would refuse a conversation, if it would: empty content, or calls and results that do not pair. */
export function conversationProblem(messages: readonly Message[]): string | undefined {
  if (!messages.length) return "messages: there must be at least one";
  const seen = new Set<string>();
  let open: string[] = [];
  for (const [i, { content }] of messages.entries()) {
    const problem = findEmptyContent(content) ?? findUnpairedCall(content, open);
    if (problem) return `messages.${i}: ${problem}`;
    open = content.filter(isToolUse).map(({ id }) => id);
    for (const id of open) {
      if (seen.has(id)) return `messages.${i}: the tool_use id ${id} is not unique`;
      seen.add(id);
    }
  }
  return open.length ? `messages.${messages.length - 1}: the tool_use ${open[0]} has no tool_result` : undefined;
}

function findEmptyContent(content: readonly Block[]): string | undefined {
  if (!content.length) return "the content is empty";
  if (content.some((block) => isText(block) && !block.text.trim())) return "a text block is blank";
  if (content.filter(isToolResult).some((block) => block.is_error && !block.content)) return "an error result is empty";
  return undefined;
}

/** `open` holds the ids of the calls in the message before. */
function findUnpairedCall(content: readonly Block[], open: readonly string[]): string | undefined {
  const answered = content.filter(isToolResult).map(({ tool_use_id }) => tool_use_id);
  const unanswered = open.find((id) => !answered.includes(id));
  if (unanswered) return `the tool_use ${unanswered} has no tool_result`;
  const stray = answered.find((id, i) => !open.includes(id) || answered.indexOf(id) !== i);
  if (stray) return `the tool_result ${stray} answers no open tool_use`;
  return content.slice(0, answered.length).every(isToolResult) ? undefined : "tool results must come first";
}
