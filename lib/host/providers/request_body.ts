import type { ModelRequest } from "../../core/models/provider.ts";
import type { Message } from "../../core/models/messages.ts";
import { wellFormedJson } from "../../core/models/sendable.ts";
import { getOrInsert } from "../../core/data.ts";
import { buildThinkingField } from "./thinking_field.ts";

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
  // Appending copies nothing until the body is sent, whereas `join` would copy the whole conversation once more.
  let body = `${wellFormedJson(head).slice(0, -1)},"messages":[`;
  messages.forEach((message, i) => {
    if (i > 0) body += ",";
    body += i === last || i === previous ? wellFormedJson(JSON.stringify(cached(message))) : serializeMessage(message);
  });
  return `${body}]}`;
}

const serialized = new WeakMap<Message, string>();

/** A message never changes and is sent on every later turn, so it is serialized once. */
function serializeMessage(message: Message): string {
  return getOrInsert(
    serialized,
    message,
    () => wellFormedJson(JSON.stringify({ role: message.role, content: message.content })),
  );
}

function cached({ role, content }: Message): Message {
  return { role, content: content.map((block, i) => i === content.length - 1 ? { ...block, ...CACHE } : block) };
}
