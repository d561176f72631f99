/** Every message goes back to the API on each later turn, so one block that it refuses would end the agent. */
import { isFields } from "../data.ts";
import { valueInJson } from "../schemas/repair.ts";
import { say } from "../text/wording.ts";
import { type Block, isText, isToolResult, isToolUse, type Message } from "./messages.ts";
import { isThinking } from "./thinking.ts";

const MAX_TOOL_NAME_CHARS = 128;

/** Gives each call a name and an id that is not in `usedIds`, and adds the id. An input sent as JSON is parsed. */
export function withDistinctCalls(content: readonly Block[], usedIds: Set<string>): Block[] {
  return content.map((block) => {
    if (!isToolUse(block)) return block;
    const stem = String(block.id ?? "") || "call";
    let id = stem;
    for (let n = 2; usedIds.has(id); n++) id = `${stem}_${n}`;
    usedIds.add(id);
    const name = String(block.name ?? "").slice(0, MAX_TOOL_NAME_CHARS) || "unnamed";
    const parsed = typeof block.input === "string" ? valueInJson(block.input) : undefined;
    return { ...block, id, name, input: isFields(parsed) ? parsed : block.input };
  });
}

/** Drops the empty and malformed blocks of a message. A tool input that is no object becomes an empty one. */
export function sendableBlocks(content: readonly Block[]): Block[] {
  const blocks = content.filter(isWellFormed).map((block) => {
    if (isToolUse(block) && !isFields(block.input)) return { ...block, input: {} };
    if (isToolResult(block) && block.is_error && !block.content) return { ...block, content: say("noOutput") };
    return block;
  });
  // A message may not end in thinking.
  return blocks.slice(0, blocks.findLastIndex((block) => !isThinking(block)) + 1);
}

function isWellFormed(block: Block): boolean {
  if (isText(block)) return typeof block.text === "string" && block.text.trim() !== "";
  if (block.type === "thinking") return "signature" in block && !!block.signature;
  if (block.type === "redacted_thinking") return "data" in block && !!block.data;
  return typeof block.type === "string" && block.type !== "";
}

/** A stored conversation with the same repairs. Each result follows its call's id. */
export function sendableMessages(messages: readonly Message[]): Message[] {
  const usedIds = new Set<string>();
  let open: string[] = [];
  return messages.flatMap((message) => {
    const content = sendableBlocks(withDistinctCalls(message.content, usedIds))
      .map((block, i) => isToolResult(block) ? { ...block, tool_use_id: open[i] ?? block.tool_use_id } : block);
    open = content.filter(isToolUse).map(({ id }) => id);
    return content.length ? { ...message, content } : [];
  });
}

/** In the output of `JSON.stringify`, replaces each half of a surrogate pair. Whole pairs are not escaped there. */
export function wellFormedJson(json: string): string {
  return json.replace(/\\(?:\\|ud[89a-f][\da-f]{2})/g, (escape) => escape === "\\\\" ? escape : "\ufffd");
}
