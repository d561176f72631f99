/** OpenAI stores nothing of a response, so its output items travel with the message, as the provider's own state. */
import type {
  ResponseFunctionToolCall,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
} from "npm:openai@7.79.0/resources/responses/responses";
import { type Message, type ProviderState, readOwnState } from "../../core/models/messages.ts";

const API = "responses";

/** Of a call, only its place and its item's id are kept. The message's blocks have the rest. */
export type KeptItem = ResponseReasoningItem | ResponseOutputMessage | Pick<ResponseFunctionToolCall, "type" | "id">;

/** Keeps no item if some reasoning came with nothing but its id, which the API would look up and not find. */
export function keepItems(output: readonly ResponseOutputItem[], provider: string): ProviderState {
  const items = output.flatMap((item): KeptItem[] => {
    if (item.type === "function_call") return [{ type: item.type, ...item.id && { id: item.id } }];
    return item.type === "reasoning" || item.type === "message" ? [item] : [];
  });
  // A response that was cut may end in reasoning, which the API refuses when nothing follows it.
  while (items.at(-1)?.type === "reasoning") items.pop();
  const isHollow = items.some((item) => item.type === "reasoning" && !item.encrypted_content && !item.content?.length);
  return { provider, api: API, data: { items: isHollow ? [] : items } };
}

/** Undefined unless this provider gave the message. */
export function readKeptItems(message: Message, provider: string): KeptItem[] | undefined {
  const items = readOwnState(message, provider, API)?.items;
  return Array.isArray(items) ? items : undefined;
}

/** Stands between the texts of a response that has several messages, such as a commentary and an answer. */
export const MESSAGE_BREAK = "\n\n";

export function joinMessages(items: readonly (KeptItem | ResponseOutputItem)[]): string {
  return items.filter((item) => item.type === "message")
    .map(({ content }) => content.map((part) => part.type === "output_text" ? part.text : "").join(""))
    .filter(Boolean).join(MESSAGE_BREAK);
}
