/** The Messages API at Anthropic, at a gateway, or at Foundry. They differ only in address and headers. */
import { BaseAnthropic } from "npm:@anthropic-ai/sdk@1.25.0/client";
import type { ModelRequest, Provider, ReplyWatcher } from "../../core/models/provider.ts";
import { unlessAborted } from "../abort.ts";
import { ANTHROPIC_URL, type EndpointOf } from "./endpoint.ts";
import { clientOptions, messagesProvider } from "./messages_api.ts";
import { federatedTokens, helperKeys, mintingFailure, type RenewableCredential, type Secret } from "./minted.ts";
import type { KeyHost } from "./providers.ts";

type Target = EndpointOf<"anthropic" | "foundry">;
type RequestHeaders = Record<string, string | null>;

/** The API takes a federated token only with this beta. */
const OAUTH_BETA = "oauth-2025-04-20";

type BuildRequest = BaseAnthropic["buildRequest"];

/** The SDK takes longer to work out a request's address and headers than to send it, so this keeps the last ones. */
class Client extends BaseAnthropic {
  private last?: { key: string; built: ReturnType<BuildRequest> };

  override async buildRequest(
    ...[{ body, signal, ...options }, attempt]: Parameters<BuildRequest>
  ): ReturnType<BuildRequest> {
    const key = JSON.stringify([options, attempt]);
    if (this.last?.key !== key) this.last = { key, built: super.buildRequest(options, attempt) };
    const built = await this.last.built;
    return { ...built, req: { ...built.req, body: body as string, signal } };
  }
}

export function createProvider(endpoint: Target, fetch: typeof globalThis.fetch, host: KeyHost): Provider {
  // Given no credential, the client would look for one in the user's files. Each request overrides this one.
  const client = new Client({ ...clientOptions(endpoint, fetch), baseURL: endpoint.baseURL, authToken: "none" });
  const buildProvider = (target: Target): Provider =>
    messagesProvider(client, target, { headers: () => Promise.resolve(credentialHeaders(target)) });
  if (endpoint.kind === "anthropic" && endpoint.keyHelper) {
    return renewing(
      helperKeys(endpoint.keyHelper.lifetimeMs, host),
      (apiKey) => buildProvider({ ...endpoint, apiKey }),
    );
  }
  if (endpoint.kind === "anthropic" && endpoint.federation) {
    const betas = [endpoint.headers["anthropic-beta"], OAUTH_BETA].filter(Boolean).join(",");
    const headers = { ...endpoint.headers, "anthropic-beta": betas };
    const tokens = federatedTokens(endpoint.federation, endpoint, fetch, host);
    return renewing(tokens, (authToken) => buildProvider({ ...endpoint, headers, authToken }));
  }
  return buildProvider(endpoint);
}

/** Anthropic takes one bearer. Foundry reads a key from `x-api-key`, and a gateway may read it from either. */
function credentialHeaders({ kind, baseURL, apiKey, authToken }: Target): RequestHeaders {
  const bearer = (secret?: string): string | null => secret ? `Bearer ${secret}` : null;
  if (baseURL.replace(/\/$/, "") === ANTHROPIC_URL) return { authorization: bearer(apiKey ?? authToken) };
  return { authorization: bearer(kind === "foundry" ? authToken : authToken ?? apiKey), "x-api-key": apiKey ?? null };
}

/** After a 401, sends once more with a new credential. A refused request costs nothing, so both are one attempt. */
function renewing(minted: RenewableCredential, providerWith: (secret: string) => Provider): Provider {
  async function send(
    request: ModelRequest,
    signal?: AbortSignal,
    watcher?: ReplyWatcher,
    isRenewed = false,
  ): ReturnType<Provider["send"]> {
    let secret: Secret | { cancelled: true };
    try {
      secret = await unlessAborted(minted.get(), signal);
    } catch (error) {
      return { failure: mintingFailure(error) };
    }
    if ("cancelled" in secret) return secret;
    const outcome = await providerWith(secret.value).send(request, signal, watcher);
    if (isRenewed || !("failure" in outcome) || outcome.failure.status !== 401) return outcome;
    minted.discard(secret);
    return await send(request, signal, watcher, true);
  }
  return { send };
}
