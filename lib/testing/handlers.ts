// msw's root module opens a channel that would keep a program from ever ending.
import type { RequestHandler } from "npm:msw@3.0.13";
import { http, HttpResponse } from "npm:msw@3.0.13/http";
import { getResponse } from "npm:msw@3.0.13/utils/get-response";
import { setTimeout as delay } from "node:timers/promises";
import type { Fields } from "../core/data.ts";
import type { ModelRequest, Reply } from "../core/models/provider.ts";
import { isText, isToolUse, type Message } from "../core/models/messages.ts";
import { type Script, scriptedOutcome, type Turn } from "../core/models/script.ts";
import { conversationProblem } from "./conversation_rules.ts";

/** The body of a Messages request, as deputy sends it. */
export interface RequestBody extends Fields {
  model: string;
  max_tokens: number;
  system: { type: "text"; text: string }[];
  tools?: ({ name: string } & Fields)[];
  tool_choice?: { type: "none" };
  messages: Message[];
}

/** A scripted turn, or the raw server-sent events of a recorded response. */
export type Served = Turn | { sse: string };

/** A reply as the Messages API streams it. */
export function toSse({ content, stop_reason, usage, ...message }: Reply): string {
  const blocks = content.flatMap((block, index) => {
    const [start, delta] = isToolUse(block)
      ? [{ ...block, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }]
      : isText(block)
      ? [{ ...block, text: "" }, { type: "text_delta", text: block.text }]
      : [block];
    const deltas = delta ? [{ type: "content_block_delta", index, delta }] : [];
    return [{ type: "content_block_start", index, content_block: start }, ...deltas, {
      type: "content_block_stop",
      index,
    }];
  });
  const opening = {
    ...message,
    type: "message",
    role: "assistant",
    content: [],
    stop_reason: null,
    usage: { ...usage, output_tokens: 1 },
  };
  return [
    { type: "message_start", message: opening },
    ...blocks,
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
    { type: "message_stop" },
  ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

/** Which agent makes a request, and how many it has made before. */
export type Caller = Pick<ModelRequest, "agent" | "sequence">;

/**
 * msw handlers for the Messages API at any host. A list is served in the order that requests come; a function chooses
 * by the request, which suits parallel children. A conversation that the API would refuse gets a 400, and takes no turn.
 */
export function messagesHandlers(
  turns: readonly Served[] | ((body: RequestBody) => Served | undefined),
): RequestHandler[] {
  let count = 0;
  return [messagesHandler((body, signal) => {
    const serial = count++;
    const turn = typeof turns === "function" ? turns(body) : turns[serial];
    if (typeof turn === "object" && "sse" in turn) return streamResponse(turn.sse);
    const agent = { id: `request${serial + 1}`, type: "this conversation" };
    return scriptedResponse({ [agent.id]: turn === undefined ? [] : [turn] }, { agent, sequence: 0 }, body, signal);
  })];
}

/** msw handlers that serve the turn which `--script` would give to `caller`. */
export function scriptHandlers(script: Script, caller: Caller): RequestHandler[] {
  return [messagesHandler((body, signal) => scriptedResponse(script, caller, body, signal))];
}

function messagesHandler(
  respond: (body: RequestBody, signal: AbortSignal) => Response | Promise<Response>,
): RequestHandler {
  return http.post<never, RequestBody>("*/v1/messages", async ({ request }) => {
    const body = await request.json();
    const problem = conversationProblem(body.messages);
    return problem ? errorResponse(400, "invalid_request_error", problem) : await respond(body, request.signal);
  });
}

async function scriptedResponse(
  script: Script,
  { agent, sequence }: Caller,
  { model, max_tokens: maxTokens, tools = [], messages, system, tool_choice }: RequestBody,
  signal: AbortSignal,
): Promise<Response> {
  const prompt = { system: system[0]?.text ?? "", tools, messages, toolChoice: tool_choice?.type };
  const asked: ModelRequest = { agent, sequence, provider: "", model, maxTokens, thinking: false, ...prompt };
  const { outcome, delayMs } = scriptedOutcome(script, asked);
  if (delayMs) await delay(delayMs, undefined, { signal });
  if ("reply" in outcome) return streamResponse(toSse(outcome.reply));
  return errorResponse(outcome.failure.status ?? 400, "api_error", outcome.failure.message);
}

function streamResponse(events: string): Response {
  return new HttpResponse(events, { headers: { "content-type": "text/event-stream" } });
}

function errorResponse(status: number, type: string, message: string): Response {
  return HttpResponse.json({ type: "error", error: { type, message } }, { status, headers: { "retry-after": "0" } });
}

/** A `fetch` that only `handlers` answer, for `query()`. msw's own `setupServer` does not intercept Deno's `fetch`. */
export function fetchThrough(handlers: RequestHandler[]): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const response = await getResponse(handlers, request);
    if (!response) throw new Error(`no handler answers ${request.method} ${request.url}`);
    return response;
  };
}
