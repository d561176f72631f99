/** The Chat Completions API, at OpenAI or at any server that speaks it. */
import { OpenAI } from "npm:openai@7.79.0/client";
import { APIConnectionError, APIError } from "npm:openai@7.79.0/core/error";
import { Stream } from "npm:openai@7.79.0/core/streaming";
import type { ChatCompletionChunk } from "npm:openai@7.79.0/resources/chat/completions";
import { BadInput, getErrorMessage } from "../../core/bad_input.ts";
import { isFields } from "../../core/data.ts";
import type { Corrections, ModelFailure, ModelRequest, Provider, ReplyWatcher } from "../../core/models/provider.ts";
import type { EndpointOf } from "./endpoint.ts";
import { connectionFailure, responseFailure, SILENCE } from "./failures.ts";
import { ChatReplyBuilder } from "./openai_reply.ts";
import { chatRequest } from "./openai_request.ts";
import { MAX_TIMER_MS } from "../timers.ts";

interface ReplyBuilder<Event> extends Omit<ChatReplyBuilder, "add"> {
  add(event: Event): void;
}

/** All that differs between OpenAI's two APIs. `Event` is what the API streams. */
export interface Protocol<Event> {
  post(client: OpenAI, request: ModelRequest & Corrections, signal: AbortSignal): Promise<Response>;
  ReplyBuilder: new (request: ModelRequest, watcher?: ReplyWatcher) => ReplyBuilder<Event>;
  describeFailure(error: unknown): ModelFailure;
}

const CHAT: Protocol<ChatCompletionChunk> = {
  post: (client, request, signal) => client.chat.completions.create(chatRequest(request), { signal }).asResponse(),
  ReplyBuilder: ChatReplyBuilder,
  describeFailure,
};

export function createProvider(endpoint: EndpointOf<"openai">, fetch: typeof globalThis.fetch): Provider {
  return createProviderFor(CHAT, endpoint, fetch);
}

export function createProviderFor<Event>(
  protocol: Protocol<Event>,
  endpoint: EndpointOf<"openai">,
  fetch: typeof globalThis.fetch,
): Provider {
  const client = clientFor(endpoint, fetch);
  return {
    async send(request, signal, watcher) {
      const builder = new protocol.ReplyBuilder(request, watcher);
      const silence = new SilenceTimer(endpoint.silenceMs);
      const stop = signal ? AbortSignal.any([signal, silence.signal]) : silence.signal;
      try {
        const response = await protocol.post(client, request, stop);
        const watched = new Response(response.body?.pipeThrough(silence.watch(), { signal: stop }), response);
        await readInto(builder, Stream.fromSSEResponse(watched, new AbortController(), client));
        return { reply: builder.finish() };
      } catch (error) {
        if (signal?.aborted) return { cancelled: true };
        const { usage = {}, receivedBytes } = builder;
        const failure = silence.signal.aborted ? SILENCE : protocol.describeFailure(error);
        return { failure: { ...failure, ...builder.hasStarted && { usage, receivedBytes } } };
      } finally {
        silence.clear();
      }
    },
  };
}

/** The client fills its headers from the process's `OPENAI_*` variables, so each request gets these in their place. */
function clientFor({ baseURL, apiKey, headers }: EndpointOf<"openai">, fetch: typeof globalThis.fetch): OpenAI {
  const sent = { "content-type": "application/json", ...apiKey && { authorization: `Bearer ${apiKey}` }, ...headers };
  return new OpenAI({
    baseURL,
    apiKey: "unused",
    maxRetries: 0,
    // `SilenceTimer` takes the place of the client's own timeout.
    timeout: MAX_TIMER_MS,
    logLevel: "off",
    fetch: (input, init) => fetch(input, { ...init, headers: sent }),
  });
}

/** Only usage follows the finish reason, so a connection that breaks after it loses no part of the answer. */
async function readInto<Event>(builder: ReplyBuilder<Event>, chunks: AsyncIterable<Event>): Promise<void> {
  try {
    for await (const chunk of chunks) builder.add(chunk);
  } catch (error) {
    if (!builder.finishReason || error instanceof APIError) throw error;
  }
}

/** Aborts its signal when no byte has come for `limitMs`. A comment that keeps the stream alive counts as bytes. */
class SilenceTimer {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly limitMs: number) {
    this.restart();
  }

  watch(): TransformStream<Uint8Array, Uint8Array> {
    this.restart();
    return new TransformStream({
      transform: (bytes, stream) => {
        if (this.timer !== undefined) this.restart();
        stream.enqueue(bytes);
      },
    });
  }

  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private restart(): void {
    this.clear();
    this.timer = setTimeout(() => this.controller.abort(), this.limitMs);
  }
}

export function describeFailure(error: unknown): ModelFailure {
  if (error instanceof APIConnectionError) return connectionFailure(error.cause ?? error);
  if (!(error instanceof APIError)) return { message: getErrorMessage(error), retryable: !(error instanceof BadInput) };
  const { headers, type, code, error: body } = error;
  // Inside a stream, llama.cpp, vLLM and OpenRouter give the HTTP status as the error's code.
  const status = error.status ?? (/^[45]\d\d$/.test(String(code)) ? Number(code) : undefined);
  const message = isFields(body) && typeof body.message === "string" ? body.message : error.message;
  return responseFailure({ status, headers, type: type ?? "", code: String(code ?? ""), message });
}
