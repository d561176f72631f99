/** msw handlers that serve scripted turns over the Chat Completions API. */
import type { RequestHandler } from "npm:msw@3.0.13";
import { http, HttpResponse } from "npm:msw@3.0.13/http";
import type {
  ChatCompletionChunk,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam as ChatMessage,
} from "npm:openai@7.79.0/resources/chat/completions";
import { setTimeout as delay } from "node:timers/promises";
import { isToolUse, joinTextBlocks, type Message, text, toolResult } from "../core/models/messages.ts";
import type { ModelRequest, Reply } from "../core/models/provider.ts";
import { type Script, scriptedOutcome } from "../core/models/script.ts";
import { addUsage, promptTokens } from "../core/models/usage.ts";
import { conversationProblem } from "./conversation_rules.ts";
import type { Caller } from "./handlers.ts";

const FINISH_REASONS: Record<string, string> = {
  end_turn: "stop",
  max_tokens: "length",
  tool_use: "tool_calls",
  refusal: "content_filter",
};

/** Serves the turn which `--script` would give to `caller`. Calls and results that do not pair get a 400. */
export function chatScriptHandlers(script: Script, caller: Caller): RequestHandler[] {
  return [http.post<never, ChatCompletionCreateParamsStreaming>("*/chat/completions", async ({ request }) => {
    const body = await request.json();
    const asked = {
      ...caller,
      model: body.model,
      maxTokens: body.max_completion_tokens ?? body.max_tokens ?? Infinity,
      system: String(body.messages.find(({ role }) => role === "system")?.content ?? ""),
      tools: (body.tools ?? []).flatMap((tool) => tool.type === "function" ? [{ ...tool.function }] : []),
      messages: parseConversation(body.messages),
    };
    return await serveTurn(script, asked, request.signal, toChatSse);
  })];
}

/** Answers a request to either of OpenAI's APIs. `toSse` writes the reply as that API streams it. */
export async function serveTurn(
  script: Script,
  asked: Omit<ModelRequest, "provider" | "thinking">,
  signal: AbortSignal,
  toSse: (reply: Reply) => string,
): Promise<Response> {
  const problem = conversationProblem(asked.messages);
  if (problem) return errorResponse(400, problem);
  const { outcome, delayMs } = scriptedOutcome(script, { ...asked, provider: "", thinking: false });
  if (delayMs) await delay(delayMs, undefined, { signal });
  if ("failure" in outcome) return errorResponse(outcome.failure.status ?? 400, outcome.failure.message);
  return new HttpResponse(toSse(outcome.reply), { headers: { "content-type": "text/event-stream" } });
}

/** Tool messages, and the user message after them, become one message again. */
function parseConversation(chat: readonly ChatMessage[]): Message[] {
  const messages: Message[] = [];
  for (const message of chat) {
    const said = typeof message.content === "string" ? message.content : JSON.stringify(message.content);
    if (message.role === "assistant") {
      const uses = (message.tool_calls ?? []).filter((call) => call.type === "function").map((call) => (
        { type: "tool_use", id: call.id, name: call.function.name, input: JSON.parse(call.function.arguments) }
      ));
      messages.push({ role: "assistant", content: [...message.content ? [text(said)] : [], ...uses] });
    } else if (message.role !== "system") {
      const block = message.role === "tool" ? toolResult(message.tool_call_id, said, false) : text(said);
      const last = messages.at(-1);
      if (last?.role === "user") last.content.push(block);
      else messages.push({ role: "user", content: [block] });
    }
  }
  return messages;
}

/** A reply as the Chat Completions API streams it. */
function toChatSse({ id, model, content, stop_reason, usage: reported }: Reply): string {
  const deltas: ChatCompletionChunk.Choice.Delta[] = [
    { role: "assistant", content: joinTextBlocks(content) },
    ...content.filter(isToolUse).flatMap(({ id, name, input }, index) => [
      { tool_calls: [{ index, id, type: "function" as const, function: { name, arguments: "" } }] },
      { tool_calls: [{ index, function: { arguments: JSON.stringify(input) } }] },
    ]),
  ];
  const counts = addUsage(reported);
  const usage: ChatCompletionChunk["usage"] = {
    prompt_tokens: promptTokens(counts),
    completion_tokens: counts.output_tokens,
    total_tokens: promptTokens(counts) + counts.output_tokens,
    prompt_tokens_details: {
      cached_tokens: counts.cache_read_input_tokens,
      cache_write_tokens: counts.cache_creation_input_tokens,
    },
  };
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: FINISH_REASONS[stop_reason ?? ""] ?? stop_reason }] },
    { choices: [], usage },
  ].map((chunk) => JSON.stringify({ id, model, object: "chat.completion.chunk", created: 0, ...chunk }));
  return [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
}

export function errorResponse(status: number, message: string): Response {
  const error = { message, type: status < 500 ? "invalid_request_error" : "server_error", param: null, code: null };
  return HttpResponse.json({ error }, { status, headers: { "retry-after": "0" } });
}
