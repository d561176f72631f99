import type { ModelRequest } from "../../core/models/provider.ts";
import type { Message } from "../../core/models/messages.ts";
import { wellFormedJson } from "../../core/models/sendable.ts";
import { buildThinkingField } from "./thinking_field.ts";
import { ConversationScan } from "../../core/models/conversation_scan.ts";

const CACHE = { cache_control: { type: "ephemeral" } };

/**
 * The body of a Messages request. Cache breakpoints stand after the system prompt, which siblings share, and on the
 * last two user messages: the one that is new, and the one where the last request's cache entry ends. The fourth that
 * the API allows is left for a first message that comes with its own.
 */
export function requestBody(request: ModelRequest): string {
  const { model, maxTokens, effort, system, tools, toolChoice, messages } = request;
  const last = messages.findLastIndex(({ role }) => role === "user");
  const previous = messages.findLastIndex(({ role }, i) =>
    i < last && role === "user" && messages[i + 1]?.role === "assistant"
  );
  const head = JSON.stringify({
    model,
    max_tokens: maxTokens,
    stream: true,
    thinking: buildThinkingField(request),
    ...effort && { output_config: { effort } },
    ...tools.length > 0 && { tools, ...toolChoice && { tool_choice: { type: toolChoice } } },
    ...system.trim() && { system: [{ type: "text", text: system, ...CACHE }] },
  });
  const settled = Math.max(0, previous);
  const start = serialized.run(messages.slice(0, settled), (message, _, json = "") => `${json}${serialize(message)},`);
  const rest = messages.slice(settled).map((message, i) =>
    serialize([previous, last].includes(settled + i) ? cached(message) : message)
  );
  return `${wellFormedJson(head).slice(0, -1)},"messages":[${start.at(-1) ?? ""}${rest.join(",")}]}`;
}

/** The JSON of the messages up to each one. These share their text, as appending to a string copies nothing. */
const serialized = new ConversationScan<string>();

function serialize({ role, content }: Message): string {
  return wellFormedJson(JSON.stringify({ role, content }));
}

function cached({ role, content }: Message): Message {
  return { role, content: content.map((block, i) => i === content.length - 1 ? { ...block, ...CACHE } : block) };
}
