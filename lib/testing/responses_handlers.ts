/** msw handlers that serve scripted turns over OpenAI's Responses API. */
import type { RequestHandler } from "npm:msw@3.0.13";
import { http } from "npm:msw@3.0.13/http";
import type {
  ResponseCreateParamsStreaming,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseUsage,
} from "npm:openai@7.79.0/resources/responses/responses";
import { asFields, type Fields, lookUp } from "../core/data.ts";
import { type Block, isToolUse, joinTextBlocks, type Message, text, toolResult } from "../core/models/messages.ts";
import type { Reply } from "../core/models/provider.ts";
import type { Script } from "../core/models/script.ts";
import { addUsage, promptTokens } from "../core/models/usage.ts";
import type { Caller } from "./handlers.ts";
import { errorResponse, serveTurn } from "./openai_handlers.ts";

type Body = ResponseCreateParamsStreaming & { model: string; input: ResponseInputItem[] };

const INCOMPLETE_REASONS: Record<string, string> = { max_tokens: "max_output_tokens", refusal: "content_filter" };

/** Serves the turn which `--script` would give to `caller`, after a reasoning item. What the API refuses gets a 400. */
export function responsesScriptHandlers(script: Script, caller: Caller): RequestHandler[] {
  return [http.post<never, Body>("*/responses", async ({ request }) => {
    const body = await request.json();
    const problem = findReasoningProblem(body.input);
    if (problem) return errorResponse(400, problem);
    const asked = {
      ...caller,
      model: body.model,
      maxTokens: body.max_output_tokens ?? Infinity,
      system: body.instructions ?? "",
      tools: (body.tools ?? []).flatMap((tool) => tool.type === "function" ? [{ ...tool }] : []),
      messages: parseConversation(body.input),
    };
    return await serveTurn(script, asked, request.signal, toResponsesSse);
  })];
}

/** Nothing is stored, so a reasoning item must bring its content, and the item that it led to. */
function findReasoningProblem(input: readonly ResponseInputItem[]): string | undefined {
  for (const [i, item] of input.entries()) {
    if (item.type !== "reasoning") continue;
    if (!item.encrypted_content) return `input[${i}]: no item ${item.id} is stored`;
    const { type, role } = asFields(input[i + 1]);
    if (type !== "function_call" && role !== "assistant") return `input[${i}]: the item after the reasoning is missing`;
  }
  return undefined;
}

/** The neighbouring items of one side become one message again. */
function parseConversation(input: readonly ResponseInputItem[]): Message[] {
  const messages: Message[] = [];
  const append = (role: Message["role"], block: Block): void => {
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(block);
    else messages.push({ role, content: [block] });
  };
  const spell = (content: unknown): string => typeof content === "string" ? content : JSON.stringify(content);
  for (const item of input) {
    if (item.type === "function_call") {
      append("assistant", { type: "tool_use", id: item.call_id, name: item.name, input: JSON.parse(item.arguments) });
    } else if (item.type === "function_call_output") {
      append("user", toolResult(item.call_id ?? "", spell(item.output), false));
    } else if ("role" in item && "content" in item) {
      append(item.role === "assistant" ? "assistant" : "user", text(spell(item.content)));
    }
  }
  return messages;
}

/** A reply as the Responses API streams it. */
function toResponsesSse({ id, model, content, stop_reason, usage: reported }: Reply): string {
  const said = joinTextBlocks(content);
  const output: ResponseOutputItem[] = [{
    type: "reasoning",
    id: `rs_${id}`,
    summary: [],
    encrypted_content: btoa(id),
  }];
  if (said) {
    const part = { type: "output_text" as const, text: said, annotations: [] };
    output.push({ type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content: [part] });
  }
  for (const { id, name, input } of content.filter(isToolUse)) {
    output.push({ type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(input) });
  }
  const counts = addUsage(reported);
  const usage: ResponseUsage = {
    input_tokens: promptTokens(counts),
    input_tokens_details: {
      cached_tokens: counts.cache_read_input_tokens,
      cache_write_tokens: counts.cache_creation_input_tokens,
    },
    output_tokens: counts.output_tokens,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: promptTokens(counts) + counts.output_tokens,
  };
  const reason = lookUp(INCOMPLETE_REASONS, stop_reason ?? "");
  const status = reason ? "incomplete" : "completed";
  const response = { id, model, object: "response", created_at: 0, status: "in_progress", output: [] };
  const whole = { ...response, status, incomplete_details: reason ? { reason } : null, output, usage };
  return [
    { type: "response.created", response },
    ...output.flatMap(listItemEvents),
    { type: `response.${status}`, response: whole },
  ].map((event, i) => `event: ${event.type}\ndata: ${JSON.stringify({ ...event, sequence_number: i })}\n\n`).join("");
}

/** An item starts empty, grows by deltas, and comes once more when it is whole. */
function listItemEvents(item: ResponseOutputItem, output_index: number): Fields[] {
  const at = { item_id: item.id, output_index };
  const [empty, deltas] = item.type === "function_call"
    ? [{ arguments: "" }, [{ type: "response.function_call_arguments.delta", ...at, delta: item.arguments }]]
    : item.type === "message"
    ? [
      { content: [] },
      item.content.filter((part) => part.type === "output_text").flatMap((part, content_index) => [
        { type: "response.content_part.added", ...at, content_index, part: { ...part, text: "" } },
        { type: "response.output_text.delta", ...at, content_index, delta: part.text },
      ]),
    ]
    : [{ encrypted_content: null }, []];
  return [
    { type: "response.output_item.added", output_index, item: { ...item, ...empty } },
    ...deltas,
    { type: "response.output_item.done", output_index, item },
  ];
}
