/** Turns a request, whose conversation is in the Messages API's blocks, into a Chat Completions request. */
import type {
  ChatCompletionContentPart as Part,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionFunctionTool,
  ChatCompletionMessageParam as ChatMessage,
} from "npm:openai@7.79.0/resources/chat/completions";
import { BadInput } from "../../core/bad_input.ts";
import { asFields, asString, isFields, mapStrings } from "../../core/data.ts";
import { type Block, isText, isToolResult, isToolUse, joinTextBlocks, text } from "../../core/models/messages.ts";
import type { ModelRequest } from "../../core/models/provider.ts";
import type { WireTool } from "../../core/tools/specs.ts";

/** Where servers stream a model's reasoning. OpenAI itself has neither field. */
export const REASONING_FIELDS = ["reasoning_content", "reasoning"] as const;

/** Marks a thinking block as a chat server's own, and says in which field it goes back. */
export function reasoningSignature(field: string): string {
  return `openai:${field}`;
}

const OPENAI_HOST = /(^|\.)(openai\.com|azure\.com)$/;
const OPENAI_MODEL = /(^|\/)(gpt-\d|o\d)/;

/** Throws `BadInput` for a tool or a block that the chat API has no form for. */
export function chatRequest(request: ModelRequest, baseURL: string): ChatCompletionCreateParamsStreaming {
  // Servers refuse half of a surrogate pair.
  const wellFormed = mapStrings(request, (value) => value.toWellFormed());
  const { model, maxTokens, effort, system, tools, toolChoice, messages } = wellFormed;
  // OpenAI's reasoning models refuse `max_tokens`, while some other servers know no other name for the limit.
  const isOpenAi = OPENAI_HOST.test(new URL(baseURL).hostname) || OPENAI_MODEL.test(model);
  return {
    model,
    ...isOpenAi ? { max_completion_tokens: maxTokens } : { max_tokens: maxTokens },
    stream: true,
    stream_options: { include_usage: true },
    ...effort && { reasoning_effort: effort },
    ...tools.length > 0 && { tools: tools.map(convertTool), ...toolChoice && { tool_choice: toolChoice } },
    messages: [
      ...system ? [{ role: "system" as const, content: system }] : [],
      ...messages.flatMap(({ role, content }) => role === "user" ? userMessages(content) : assistantMessage(content)),
    ],
  };
}

function convertTool({ name, description, input_schema }: WireTool): ChatCompletionFunctionTool {
  if (!isFields(input_schema)) {
    throw new BadInput(
      `the tool ${name} runs inside Anthropic's API, so an OpenAI-compatible provider cannot offer it: ` +
        "take WebSearch and WebFetch out of this agent's tools, or give the agent another model",
    );
  }
  // OpenAI refuses an object schema that has no `properties`.
  const parameters = { ...input_schema, properties: input_schema.properties ?? {} };
  return { type: "function", function: { name, description: asString(description), parameters } };
}

/** Keeps text, calls and a chat server's own reasoning. Other blocks mean something only to the API that made them. */
function assistantMessage(blocks: readonly Block[]): ChatMessage {
  const calls = blocks.filter(isToolUse).map(({ id, name, input }) => ({
    id,
    type: "function" as const,
    // Servers parse earlier arguments for their chat template, and fail on anything but an object.
    function: { name, arguments: JSON.stringify(isFields(input) ? input : {}) },
  }));
  const reasoning = REASONING_FIELDS.flatMap((field) => {
    const own = blocks.map(asFields).find(({ signature }) => signature === reasoningSignature(field));
    return own ? [[field, own.thinking]] : [];
  });
  return {
    role: "assistant",
    content: joinTextBlocks(blocks) || (calls.length ? null : ""),
    ...calls.length > 0 && { tool_calls: calls },
    ...Object.fromEntries(reasoning),
  };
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
