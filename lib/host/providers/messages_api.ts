/** Sends Messages API requests through any of Anthropic's clients: its own, Bedrock's or Vertex's. */
import type { BaseAnthropic } from "npm:@anthropic-ai/sdk@1.25.0/client";
import { APIConnectionError, APIConnectionTimeoutError, APIError } from "npm:@anthropic-ai/sdk@1.25.0/core/error";
import { getErrorMessage } from "../../core/bad_input.ts";
import type { ModelFailure, ModelRequest, Provider, ReplyWatcher } from "../../core/models/provider.ts";
import type { Endpoint } from "./endpoint.ts";
import { connectionFailure, responseFailure, SILENCE } from "./failures.ts";
import { prepareHistory } from "./messages_history.ts";
import { ReplyBuilder, type StreamedEvent } from "./reply_stream.ts";
import { requestBody } from "./request_body.ts";

interface ClientOptions {
  maxRetries: number;
  timeout: number;
  streamIdleTimeout: number;
  logLevel: "off";
  openTelemetry: false;
  fetch: typeof fetch;
}

/** What every client's constructor is given. The session does the retrying, so that it can record each attempt. */
export function clientOptions({ silenceMs }: Endpoint, fetch: typeof globalThis.fetch): ClientOptions {
  const timeouts = { timeout: silenceMs, streamIdleTimeout: silenceMs };
  return { maxRetries: 0, ...timeouts, logLevel: "off", openTelemetry: false, fetch };
}

export interface Dialect {
  /** Headers for the next request, which win over the client's. `null` takes one out. */
  headers?(signal?: AbortSignal): Promise<Record<string, string | null>>;
  /** Recognizes a provider's own errors. `undefined` leaves one to the usual rules. */
  describeApiFailure?(error: unknown): ModelFailure | undefined;
}

export function messagesProvider(
  client: Pick<BaseAnthropic, "post">,
  endpoint: Endpoint,
  dialect: Dialect = {},
): Provider {
  // Every client reads the process's ANTHROPIC_CUSTOM_HEADERS, and has no option against it. Those headers often hold
  // a gateway's secret, which must not reach another provider.
  (client as unknown as { _options: { defaultHeaders?: unknown } })._options.defaultHeaders = undefined;

  async function send(
    request: ModelRequest,
    signal?: AbortSignal,
    watcher?: ReplyWatcher,
  ): ReturnType<Provider["send"]> {
    const builder = new ReplyBuilder();
    try {
      const { messages, sign } = prepareHistory(request);
      const events = await client.post<AsyncIterable<StreamedEvent>>("/v1/messages", {
        body: requestBody({ ...request, messages }),
        headers: { "content-type": "application/json", ...await dialect.headers?.(signal), ...endpoint.headers },
        stream: true,
        signal,
      });
      await builder.read(events, watcher);
      return { reply: sign(builder.finish()) };
    } catch (error) {
      if (signal?.aborted) return { cancelled: true };
      const { reply, receivedBytes } = builder;
      const failure = dialect.describeApiFailure?.(error) ?? describeApiFailure(error);
      return { failure: { ...failure, ...reply && { usage: reply.usage, receivedBytes } } };
    }
  }
  return { send };
}

interface ErrorBody {
  type?: string;
  message?: string;
  code?: string;
  details?: { error_code?: string };
  error?: ErrorBody;
}

export function describeApiFailure(error: unknown): ModelFailure {
  if (error instanceof APIConnectionTimeoutError) return SILENCE;
  if (error instanceof APIConnectionError) return connectionFailure(error.cause ?? error);
  if (!(error instanceof APIError)) return { message: getErrorMessage(error), retryable: true };
  // Bedrock's body is the error itself. Everyone else's holds it.
  const body: ErrorBody | undefined = error.error;
  const { type, code, details, message = error.message } = body?.error ?? body ?? {};
  return responseFailure({
    status: error.status,
    headers: error.headers,
    type,
    code: details?.error_code ?? code,
    message,
  });
}
