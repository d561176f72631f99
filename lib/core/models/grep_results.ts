// Grep puts the path on every line, and hooks, events and transcripts rely on that. A model needs it once for each file.

import { isFields } from "../data.ts";
import { type Block, isToolResult, isToolUse, type Message } from "./messages.ts";
import { ConversationScan } from "./conversation_scan.ts";

const shortened = new ConversationScan<Message>();

/** The conversation as a model is sent it. A message gives the same object on each turn, so it is serialized once. */
export function shortenGrepResults(messages: readonly Message[]): readonly Message[] {
  return shortened.run(messages, (message, previous) => {
    const calls = new Set(
      previous?.content.filter(isToolUse).flatMap(({ id, name, input }) =>
        name === "Grep" && isFields(input) && input.output_mode === "content" && input["-n"] !== false ? id : []
      ),
    );
    const shorten = (block: Block): Block =>
      isToolResult(block) && calls.has(block.tool_use_id) && typeof block.content === "string"
        ? { ...block, content: groupByPath(block.content) }
        : block;
    return calls.size ? { ...message, content: message.content.map(shorten) } : message;
  });
}

/** Puts a path that several lines start with above them, as ripgrep's `--heading` does. Other lines stay as they are. */
function groupByPath(output: string): string {
  const lines = output.split("\n");
  // A name may hold `-1-`, like the number of a line of context, so the paths are learnt from the matching lines.
  const known = new Set(lines.map((line) => line.slice(0, Math.max(0, line.search(/:\d+:/)))));
  const paths = lines.map((line) =>
    [...line.matchAll(/:(?=\d+:)|-(?=\d+-)/g)].map(({ index }) => line.slice(0, index)).find((path) => known.has(path))
  );
  return lines.map((line, i) => {
    const path = paths[i];
    if (!path) return line;
    const rest = line.slice(path.length + 1);
    return paths[i - 1] === path ? rest : paths[i + 1] === path ? `${path}\n${rest}` : line;
  }).join("\n");
}
