import { BaseAnthropic } from "npm:@anthropic-ai/sdk@1.25.0/client";
import { APIConnectionError, APIConnectionTimeoutError, APIError } from "npm:@anthropic-ai/sdk@1.25.0/core/error";
import { messageOf } from "../../core/bad_input.ts";
import type { ModelFailure, ModelRequest, Provider } from "../../core/runs/effects.ts";
import { isRetryableStatus } from "../../core/models/script.ts";
import type { Endpoint } from "./credentials.ts";
import { ReplyBuilder, type StreamedEvent } from "./reply_stream.ts";
import { requestBody } from "./request_body.ts";

const SILENCE_MS = 120_000;
const TOO_LONG = /prompt is too long|context (window|length)/i;
const FATAL_IN_STREAM = /^(invalid_request|authentication|permission|not_found|billing)_error$|^request_too_large$/;

/** One endpoint of the Messages API. */
export class AnthropicProvider implements Provider {
  private readonly client: BaseAnthropic;

  constructor(endpoint: Endpoint, fetch?: typeof globalThis.fetch, silenceMs = SILENCE_MS) {
    const limits = { maxRetries: 0, timeout: silenceMs, streamIdleTimeout: silenceMs };
    this.client = new BaseAnthropic({ ...endpoint, ...limits, fetch, logLevel: "off" });
  }

  async send(request: ModelRequest, signal?: AbortSignal): ReturnType<Provider["send"]> {
    const builder = new ReplyBuilder();
    try {
      const events = await this.client.post<AsyncIterable<StreamedEvent>>("/v1/messages", {
        body: requestBody(request),
        headers: { "content-type": "application/json" },
        stream: true,
        signal,
      });
      await builder.read(events);
      return { reply: builder.finish() };
    } catch (error) {
      if (signal?.aborted) return { cancelled: true };
      const { reply, receivedBytes } = builder;
      return { failure: { ...failureOf(error), ...reply && { usage: reply.usage, receivedBytes } } };
    }
  }
}

function failureOf(error: unknown): ModelFailure {
  if (error instanceof APIConnectionTimeoutError) {
    return { message: "the provider went silent", retryable: true, abandoned: true };
  }
  if (error instanceof APIConnectionError) {
    return { message: `cannot connect: ${messageOf(error.cause ?? error)}`, retryable: true };
  }
  if (!(error instanceof APIError)) return { message: messageOf(error), retryable: true };
  const { status, headers } = error;
  const { type = "", message = error.message } =
    (error.error as { error?: { type?: string; message?: string } })?.error ?? {};
  const text = `${[status, type].filter(Boolean).join(" ")}: ${message}`.replace(/\s+/g, " ").slice(0, 500);
  if (status === undefined) return { message: text, retryable: !FATAL_IN_STREAM.test(type) };
  return {
    message: text,
    status,
    retryable: isRetryableStatus(status),
    retryAfterMs: retryAfter(headers),
    ...status === 400 && TOO_LONG.test(message) && { tooLong: true },
  };
}

/** `retry-after` is in seconds or is a date. */
function retryAfter(headers: Headers | undefined): number | undefined {
  const [exact, usual] = [headers?.get("retry-after-ms"), headers?.get("retry-after")];
  const waits = [exact ? Number(exact) : NaN, usual ? Number(usual) * 1000 : NaN, Date.parse(usual ?? "") - Date.now()];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
