/** Compaction replaces the older turns of a conversation with a summary. A cut is the index of the first message kept. */
import { mapStrings } from "../data.ts";
import { say } from "../text/wording.ts";
import { withoutImages } from "./images.ts";
import { type Block, isText, isToolResult, isToolUse, type Message, resultText, text } from "./messages.ts";
import { isThinking } from "./thinking.ts";

/** The valid cuts, in order: past the last summary, and never between a call and its result. The last keeps nothing. */
export function listCuts(messages: readonly Message[]): number[] {
  const firstNew = Math.max(0, messages.findLastIndex(isSummary)) + 1;
  return messages.map((_, i) => i + 1).filter((cut) => cut > firstNew && !messages[cut]?.content.some(isToolResult));
}

function isSummary({ role, content: [first] }: Message): boolean {
  return role === "user" && !!first && isText(first) && first.text === say("summaryFollows");
}

/** Reports that were waiting when a task came share its message, but are summarized like any others. */
function isChildReport(block: Block): boolean {
  return isText(block) && block.text.startsWith("<task-notification>\n");
}

/** The first message, the summary, the present `task` if it would be lost, and the messages from `cut` on. */
export function compacted(messages: readonly Message[], cut: number, summary: string, task?: Message): Message[] {
  const latest = messages.slice(cut);
  const isLost = task && ![messages[0], ...latest].some((kept) => JSON.stringify(kept) === JSON.stringify(task));
  const content = [
    text(say("summaryFollows")),
    text(summary),
    ...isLost ? task.content.filter((block) => !isChildReport(block)) : [],
  ];
  return [...messages.slice(0, 1), { role: "user", content }, ...latest];
}

/** A copy without images in which no text, tool input or result after the first message is much longer than `maxChars`. */
export function clipped(messages: readonly Message[], maxChars: number): Message[] {
  const clip = (value: string): string => value.length > maxChars ? value.slice(0, maxChars) + say("clipped") : value;
  return messages.map((message, i) => {
    const content = message.content.flatMap((block) => {
      if (isToolUse(block)) return { ...block, input: mapStrings(block.input, clip) };
      if (isToolResult(block)) return { ...block, content: clip(resultText(block)) };
      return isText(block) ? text(clip(block.text)) : [];
    });
    return i ? { ...message, content: content.length ? content : [text(say("clipped"))] } : message;
  });
}

/** The first message, and then the others as one text of about `maxChars`. */
export function excerpted(messages: readonly Message[], maxChars: number): Message[] {
  const rest = messages.slice(1).map(({ role, content }) => ({
    role,
    content: content.filter((block) => !isThinking(block)),
  }));
  const excerpt = JSON.stringify(withoutImages(rest, say("clipped")) ?? rest).slice(0, maxChars) + say("clipped");
  return [...messages.slice(0, 1), { role: "user", content: [text(say("excerptFollows")), text(excerpt)] }];
}
