/** Turns a request, whose conversation is in the Messages API's blocks, into a Chat Completions request. */
import type {
  ChatCompletionContentPart as Part,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionFunctionTool,
  ChatCompletionMessageParam as ChatMessage,
} from "npm:openai@7.79.0/resources/chat/completions";
import { BadInput } from "../../core/bad_input.ts";
import { asFields, asString, type Fields, isFields, mapStrings } from "../../core/data.ts";
import {
  type Block,
  isText,
  isToolResult,
  isToolUse,
  joinTextBlocks,
  type Message,
  readOwnState,
  text,
} from "../../core/models/messages.ts";
import type { Corrections, ModelRequest } from "../../core/models/provider.ts";
import type { WireTool } from "../../core/tools/specs.ts";
import { PLAIN_ID, replaceCallIds } from "./call_ids.ts";
import { shortenToolName } from "./tool_names.ts";

export const CHAT_API = "chat";

/** What a chat server wants back with a response. */
export type ChatState = {
  /** The field that its reasoning came in, even if empty. `content` stands for Mistral's chunks. */
  reasoningField?: string;
  /** Fields of the message: OpenRouter's `reasoning_details` and Gemini's `extra_content`. */
  fields: Fields;
  /** Fields of each call, in order: Gemini's `extra_content`. */
  callFields: Fields[];
};

/** Throws `BadInput` for a tool or a block that the chat API has no form for. */
export function chatRequest(request: ModelRequest & Corrections): ChatCompletionCreateParamsStreaming {
  // Servers refuse half of a surrogate pair.
  const wellFormed = mapStrings(request, (value) => value.toWellFormed());
  const { provider, model, maxTokens, system, tools, toolChoice } = wellFormed;
  const effort = request.disablesReasoning ? "none" : request.effort;
  const readState = (message: Message): Fields | undefined => readOwnState(message, provider, CHAT_API);
  const messages = replaceCallIds(wellFormed.messages, (id, message) => !!readState(message) || PLAIN_ID.test(id));
  return {
    model,
    ...request.renamesLimit ? { max_completion_tokens: maxTokens } : { max_tokens: maxTokens },
    stream: true,
    stream_options: { include_usage: true },
    ...effort && { reasoning_effort: effort },
    ...tools.length > 0 && { tools: tools.map(convertTool), ...toolChoice && { tool_choice: toolChoice } },
    messages: [
      ...system ? [{ role: "system" as const, content: system }] : [],
      ...messages.flatMap((message) =>
        message.role === "user" ? userMessages(message.content) : assistantMessage(message.content, readState(message))
      ),
    ],
  };
}

function convertTool({ name, description, input_schema }: WireTool): ChatCompletionFunctionTool {
  if (!isFields(input_schema)) {
    throw new BadInput(
      `the tool ${name} runs inside Anthropic's API, so an OpenAI-compatible provider cannot offer it`,
    );
  }
  // OpenAI refuses an object schema that has no `properties`.
  const parameters = { ...input_schema, properties: input_schema.properties ?? {} };
  return {
    type: "function",
    function: { name: shortenToolName(name), description: asString(description), parameters },
  };
}

/** Keeps text and calls, and the rest only for the server that gave them, whose `state` this is. */
function assistantMessage(blocks: readonly Block[], state: Partial<ChatState> = {}): ChatMessage {
  const calls = blocks.filter(isToolUse).map(({ id, name, input }, i) => ({
    id,
    type: "function" as const,
    // Servers parse earlier arguments for their chat template, and fail on anything but an object.
    function: { name: shortenToolName(name), arguments: JSON.stringify(isFields(input) ? input : {}) },
    ...state.callFields?.[i],
  }));
  const said = joinTextBlocks(blocks);
  return {
    role: "assistant",
    content: said || (calls.length ? null : ""),
    ...calls.length > 0 && { tool_calls: calls },
    ...returnReasoning(state.reasoningField, blocks, said),
    ...state.fields,
  };
}

function returnReasoning(field: string | undefined, blocks: readonly Block[], said: string): Fields {
  if (!field) return {};
  const thinking = blocks.map((block) => asString(asFields(block).thinking) ?? "").join("");
  if (field !== "content") return { [field]: thinking };
  return { content: [{ type: "thinking", thinking: [text(thinking)] }, ...said ? [text(said)] : []] };
}

/** Each result is a message of its own and holds only text, so its images follow in a user message. */
function userMessages(blocks: readonly Block[]): ChatMessage[] {
  const results: ChatMessage[] = [];
  const attached: Part[] = [];
  for (const { tool_use_id: id, content, is_error } of blocks.filter(isToolResult)) {
    const parts = (typeof content === "string" ? [text(content)] : content).map(convertBlock);
    const files = parts.filter(({ type }) => type !== "text");
    const said = joinText(parts) || (files.length ? "The result is attached to the next user message." : "");
    results.push({ role: "tool", tool_call_id: id, content: is_error ? `Error: ${said}` : said });
    if (files.length) attached.push(text(`Attached to the result of the tool call ${id}:`), ...files);
  }
  const parts = [...attached, ...blocks.filter((block) => !isToolResult(block)).map(convertBlock)];
  if (!parts.length) return results;
  // A server for text-only models may take nothing but a string.
  return [...results, { role: "user", content: parts.every(({ type }) => type === "text") ? joinText(parts) : parts }];
}

function joinText(parts: readonly Part[]): string {
  return parts.flatMap((part) => part.type === "text" ? [part.text] : []).join("\n\n");
}

function convertBlock(block: Block): Part {
  if (isText(block)) return text(block.text);
  const { type } = block;
  const source = asFields(asFields(block).source);
  const url = source.type === "base64" ? `data:${source.media_type};base64,${source.data}` : asString(source.url);
  if (type === "image" && url) return { type: "image_url", image_url: { url } };
  if (type === "document" && source.type === "base64") {
    return { type: "file", file: { filename: "document.pdf", file_data: url } };
  }
  throw new BadInput(`a block of the type ${type} cannot be sent to an OpenAI-compatible provider`);
}
