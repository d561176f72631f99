/** Turns a request into one for OpenAI's Responses API, by way of the chat request, which has the same parts. */
import type {
  ChatCompletionAssistantMessageParam as AssistantMessage,
  ChatCompletionContentPart as ChatPart,
  ChatCompletionMessageParam as ChatMessage,
} from "npm:openai@7.79.0/resources/chat/completions";
import type {
  ResponseCreateParamsStreaming,
  ResponseFunctionToolCall,
  ResponseInputContent,
  ResponseInputItem,
} from "npm:openai@7.79.0/resources/responses/responses";
import { BadInput } from "../../core/bad_input.ts";
import type { Message } from "../../core/models/messages.ts";
import type { Corrections, ModelRequest } from "../../core/models/provider.ts";
import { CHAT_API, chatRequest } from "./openai_request.ts";
import { joinMessages, type KeptItem, readKeptItems } from "./responses_state.ts";

/** Throws `BadInput` for a tool or a block that the API has no form for. */
export function responsesRequest(request: ModelRequest & Corrections): ResponseCreateParamsStreaming {
  const { model, reasoning_effort: effort, tools, tool_choice, messages } = chatRequest({
    ...request,
    messages: request.messages.map((message) => keepCallIds(message, request.provider)),
  });
  const system = messages.find((message) => message.role === "system");
  const kept = request.messages.filter(({ role }) => role === "assistant")
    .map((message) => readKeptItems(message, request.provider));
  return {
    model,
    max_output_tokens: request.maxTokens,
    stream: true,
    store: false,
    include: ["reasoning.encrypted_content"],
    ...effort && { reasoning: { effort } },
    ...tools && {
      tools: tools.filter((tool) => tool.type === "function").map(({ function: { name, description, parameters } }) => (
        // A strict tool, which is this API's default, can have no optional parameter.
        { type: "function", name, description, parameters: parameters ?? null, strict: false }
      )),
    },
    ...typeof tool_choice === "string" && { tool_choice },
    ...system && { instructions: String(system.content) },
    input: messages.flatMap((message) =>
      message.role === "assistant" ? convertResponse(message, kept.shift() ?? []) : convertInput(message)
    ),
  };
}

/** The chat request leaves the ids of calls as they came only in a message that has its state. */
function keepCallIds(message: Message, provider: string): Message {
  return readKeptItems(message, provider) ? { ...message, state: { provider, api: CHAT_API, data: {} } } : message;
}

function convertInput(message: ChatMessage): ResponseInputItem[] {
  if (message.role === "tool") {
    return [{ type: "function_call_output", call_id: message.tool_call_id, output: String(message.content) }];
  }
  if (message.role !== "user") return [];
  const { role, content } = message;
  return [{ type: "message", role, content: typeof content === "string" ? content : content.map(convertPart) }];
}

function convertPart(part: ChatPart): ResponseInputContent {
  if (part.type === "text") return { type: "input_text", text: part.text };
  if (part.type === "image_url") return { type: "input_image", image_url: part.image_url.url, detail: "auto" };
  if (part.type === "file") return { type: "input_file", ...part.file };
  throw new BadInput(`a part of the type ${part.type} cannot be sent to the Responses API`);
}

/**
 * The API refuses reasoning without the items that followed it, and their ids without the reasoning. So a response goes
 * back whole, or, if it is another provider's or the session has changed it, as bare text and calls.
 */
function convertResponse({ content, tool_calls = [] }: AssistantMessage, kept: KeptItem[]): ResponseInputItem[] {
  const said = typeof content === "string" ? content : "";
  const calls = tool_calls.filter((call) => call.type === "function").map((call): ResponseFunctionToolCall => (
    { type: "function_call", call_id: call.id, name: call.function.name, arguments: call.function.arguments }
  ));
  const isWhole = joinMessages(kept).trim() === said &&
    kept.filter(({ type }) => type === "function_call").length === calls.length;
  if (!isWhole) return [...said ? [{ type: "message", role: "assistant", content: said } as const] : [], ...calls];
  return kept.flatMap((item): ResponseInputItem[] =>
    item.type === "function_call" ? calls.splice(0, 1).map((call) => ({ ...call, id: item.id })) : [item]
  );
}
