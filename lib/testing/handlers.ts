// msw's root module opens a channel that would keep a program from ever ending.
import type { RequestHandler } from "npm:msw@3.0.13";
import { http, HttpResponse } from "npm:msw@3.0.13/http";
import { getResponse } from "npm:msw@3.0.13/utils/get-response";
import type { Fields } from "../core/data.ts";
import type { ModelRequest, Reply } from "../core/effects.ts";
import { isText, isToolUse, type Message } from "../core/messages.ts";
import { scriptedOutcome, type Turn } from "../core/script.ts";

/** The body of a Messages request, as deputy sends it. */
export interface RequestBody extends Fields {
  model: string;
  max_tokens: number;
  system: { type: "text"; text: string }[];
  tools?: ({ name: string } & Fields)[];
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

/**
 * msw handlers for the Messages API at any host. A list is served in the order that requests come; a function chooses
 * by the request, which suits parallel children.
 */
export function messagesHandlers(
  turns: readonly Served[] | ((body: RequestBody) => Served | undefined),
): RequestHandler[] {
  let count = 0;
  return [http.post("*/v1/messages", async ({ request }) => {
    const body = await request.json() as RequestBody;
    const serial = count++;
    const turn = typeof turns === "function" ? turns(body) : turns[serial];
    const stream = (text: string): Response =>
      new HttpResponse(text, { headers: { "content-type": "text/event-stream" } });
    if (typeof turn === "object" && "sse" in turn) return stream(turn.sse);

    const { model, max_tokens: maxTokens, tools = [], messages, system } = body;
    const agent = { id: `request${serial + 1}`, type: "this conversation" };
    const asked: ModelRequest = {
      agent,
      sequence: 0,
      provider: "",
      model,
      maxTokens,
      thinking: false,
      system: system[0]?.text ?? "",
      tools,
      messages,
    };
    const { outcome, delayMs } = scriptedOutcome({ [agent.id]: turn === undefined ? [] : [turn] }, asked);
    if (delayMs) await new Promise((resolve) => setTimeout(resolve, delayMs));
    if ("reply" in outcome) return stream(toSse(outcome.reply));
    const { status = 400, message } = outcome.failure;
    return HttpResponse.json({ type: "error", error: { type: "api_error", message } }, {
      status,
      headers: { "retry-after": "0" },
    });
  })];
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
