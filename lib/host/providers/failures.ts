/** Turns whatever went wrong with a model request into a `ModelFailure`, in the same way for every provider. */
import type { ModelFailure } from "../../core/models/provider.ts";
import { isSpendLimit } from "../../core/models/retry.ts";
import { isRetryableStatus } from "../../core/models/script.ts";
import { ConnectionError, listCauses } from "../../core/runtime_errors.ts";

const MAX_MESSAGE_CHARS = 500;

const TOO_LONG = new RegExp(
  [
    "prompt is too long", // Anthropic, Vertex
    "exceed context limit", // Anthropic, when the prompt fits only without max_tokens
    "input is too long|too many (input tokens|total text bytes)", // Bedrock
    "context[ _](window|length)", // OpenAI, vLLM
    "maximum model length|max_model_len", // vLLM
    "context[ _]size", // llama.cpp
    "ContextWindowExceeded", // LiteLLM
    "request_too_large",
  ].join("|"),
  "i",
);
const STALE_THINKING = /signature.{0,80}thinking|thinking.{0,120}(signature|cannot be modified|is bound to)/i;
const FATAL_IN_STREAM = /^(invalid_request|authentication|permission|not_found)_error$/;
const RATE_LIMIT_IN_STREAM = /rate_limit|throttling/i;

/** An error that a provider sent. One that arrives inside a stream has no status. */
export interface ProviderError {
  status?: number;
  headers?: Headers;
  /** The provider's name for the error, and its finer code if it has one. */
  type?: string;
  code?: string;
  message: string;
}

export const SILENCE: ModelFailure = { message: "the provider went silent", retryable: true, abandoned: true };

export function responseFailure({ status, headers, type = "", code = "", message }: ProviderError): ModelFailure {
  const said = `${type} ${code} ${message}`.replace(/\s+/g, " ");
  const isAboutRequest = status === undefined || status === 400;
  const tooLong = status === 413 || (isAboutRequest && TOO_LONG.test(said));
  const staleThinking = isAboutRequest && STALE_THINKING.test(said);
  const isRedirect = status !== undefined && status >= 300 && status < 400;
  const advice = headers?.get("x-should-retry");
  const isFinal = tooLong || staleThinking || isRedirect || advice === "false" || isSpendLimit(said);
  const mayPass = status === undefined ? !FATAL_IN_STREAM.test(type) : advice === "true" || isRetryableStatus(status);

  const cause = isRedirect ? "deputy follows no redirect; set the base URL to the final address" : message;
  const text = `${[status, type].filter(Boolean).join(" ")}: ${cause}`.replace(/\s+/g, " ").slice(0, MAX_MESSAGE_CHARS);
  const id = headers?.get("request-id") ?? headers?.get("x-request-id") ?? headers?.get("x-amzn-requestid");
  return {
    message: id ? `${text} (request-id ${id})` : text,
    retryable: mayPass && !isFinal,
    ...status !== undefined && { status, retryAfterMs: retryAfter(headers) },
    ...status === undefined && RATE_LIMIT_IN_STREAM.test(`${type} ${code}`) && { rateLimited: true },
    ...tooLong && { tooLong },
    ...staleThinking && { staleThinking },
  };
}

/** For a request that got no response. `error` is what `fetch` threw. */
export function connectionFailure(error: unknown): ModelFailure {
  const { message, isFinal } = listCauses(error).find((cause) => cause instanceof ConnectionError) ??
    new ConnectionError(error);
  return { message, retryable: !isFinal };
}

/** `retry-after` is in seconds or is a date. */
function retryAfter(headers: Headers | undefined): number | undefined {
  const [exact, usual] = [headers?.get("retry-after-ms"), headers?.get("retry-after")];
  const waits = [exact ? Number(exact) : NaN, usual ? Number(usual) * 1000 : NaN, Date.parse(usual ?? "") - Date.now()];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
