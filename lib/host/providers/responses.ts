/** OpenAI's Responses API, at OpenAI or at any server that speaks it. It shares its client with chat. */
import { APIError } from "npm:openai@7.79.0/core/error";
import type { ResponseStreamEvent } from "npm:openai@7.79.0/resources/responses/responses";
import type { ModelFailure, Provider } from "../../core/models/provider.ts";
import type { EndpointOf } from "./endpoint.ts";
import { createProviderFor, describeFailure, type Protocol } from "./openai.ts";
import { ResponsesReplyBuilder } from "./responses_reply.ts";
import { responsesRequest } from "./responses_request.ts";

/** The error codes that blame the request. Inside a stream, nothing else shows that a retry cannot succeed. */
const BAD_REQUEST = /^invalid_|image|_policy|data_residency/;
/** Reasoning that was encrypted for another key, or that a gateway has damaged. */
const STALE_REASONING = /invalid_encrypted_content|could not be (?:verified|decrypted)|without its required/;

const RESPONSES: Protocol<ResponseStreamEvent> = {
  post: (client, request, signal) => client.responses.create(responsesRequest(request), { signal }).asResponse(),
  ReplyBuilder: ResponsesReplyBuilder,
  describeFailure(error: unknown): ModelFailure {
    const failure = describeFailure(error);
    const code = error instanceof APIError ? String(error.code) : "";
    return {
      ...failure,
      ...failure.status === undefined && BAD_REQUEST.test(code) && { retryable: false },
      ...STALE_REASONING.test(`${code} ${failure.message}`) && { staleThinking: true },
    };
  },
};

export function createProvider(endpoint: EndpointOf<"openai">, fetch: typeof globalThis.fetch): Provider {
  return createProviderFor(RESPONSES, endpoint, fetch);
}
