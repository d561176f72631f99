/** The Messages API at Anthropic, at a gateway, or at Foundry. They differ only in address and headers. */
import { BaseAnthropic } from "npm:@anthropic-ai/sdk@1.25.0/client";
import type { Provider } from "../../core/runs/effects.ts";
import { ANTHROPIC_URL, type EndpointOf } from "./endpoint.ts";
import { clientOptions, messagesProvider } from "./messages_api.ts";

type Target = EndpointOf<"anthropic" | "foundry">;

export function createProvider(endpoint: Target, fetch: typeof globalThis.fetch): Provider {
  // Given no credential, the client would look for one in the user's files. Each request overrides this one.
  const client = new BaseAnthropic({ ...clientOptions(endpoint, fetch), baseURL: endpoint.baseURL, authToken: "none" });
  return messagesProvider(client, endpoint, { headers: () => Promise.resolve(credentialHeaders(endpoint)) });
}

/** Anthropic takes one bearer. Foundry reads a key from `x-api-key`, and a gateway may read it from either. */
function credentialHeaders({ kind, baseURL, apiKey, authToken }: Target): Record<string, string | null> {
  const bearer = (secret?: string): string | null => secret ? `Bearer ${secret}` : null;
  if (baseURL.replace(/\/$/, "") === ANTHROPIC_URL) return { authorization: bearer(apiKey ?? authToken) };
  return { authorization: bearer(kind === "foundry" ? authToken : authToken ?? apiKey), "x-api-key": apiKey ?? null };
}
