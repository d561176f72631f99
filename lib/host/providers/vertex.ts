/** The Messages API on Google Cloud's Vertex AI. */
import { APIError } from "npm:@anthropic-ai/sdk@1.25.0/core/error";
import { AnthropicVertex } from "npm:@anthropic-ai/vertex-sdk@1.2.3/client";
import type { AuthClient } from "npm:google-auth-library@10.9.1";
import type { ModelFailure, Provider } from "../../core/models/provider.ts";
import { credentialsFailure, waitForCredentials } from "./cloud_credentials.ts";
import type { EndpointOf } from "./endpoint.ts";
import { responseFailure } from "./failures.ts";
import { googleClient } from "./google_credentials.ts";
import { clientOptions, messagesProvider } from "./messages_api.ts";
import type { KeyHost } from "./providers.ts";
import { asFields } from "../../core/data.ts";

/** Given no `authClient`, the SDK would look for credentials at once, and call a bad one a connection error. */
const NO_AUTH = { getRequestHeaders: () => Promise.resolve(new Headers()) } as unknown as AuthClient;
const NO_PROJECT: ModelFailure = {
  message: "Vertex needs a project: set ANTHROPIC_VERTEX_PROJECT_ID",
  retryable: false,
};

class NoProject extends Error {}

export function createProvider(
  endpoint: EndpointOf<"vertex">,
  fetch: typeof globalThis.fetch,
  host: KeyHost,
): Provider {
  const { region, project, env, apiKey, authToken, skipAuth } = endpoint;
  const client = new AnthropicVertex({
    ...clientOptions(endpoint, fetch),
    // The client takes whatever is left undefined from the process's variables.
    baseURL: endpoint.baseURL ?? null,
    projectId: project ?? null,
    region,
    authClient: NO_AUTH,
  });
  let found: Promise<AuthClient> | undefined;

  async function googleHeaders(): Promise<Record<string, string>> {
    try {
      const google = await (found ??= googleClient(env, project, fetch));
      client.projectId ??= google.projectId ?? google.quotaProjectId ?? null;
      const headers = Object.fromEntries(await google.getRequestHeaders());
      if (headers.authorization) host.addSecret(headers.authorization.replace(/^Bearer /, ""));
      return headers;
    } catch (error) {
      found = undefined;
      throw error;
    }
  }

  return messagesProvider(client, endpoint, {
    async headers(signal) {
      const bearer = apiKey ?? authToken;
      const headers = bearer || skipAuth
        ? { authorization: bearer ? `Bearer ${bearer}` : null }
        : await waitForCredentials("Google", googleHeaders(), signal);
      if (!client.projectId) throw new NoProject();
      return headers;
    },
    describeApiFailure: (error) =>
      error instanceof NoProject ? NO_PROJECT : credentialsFailure(error) ?? googleFailure(error),
  });
}

/** Google's own errors, unlike the model's, have a `status` for a name. A streaming method wraps them in a list. */
function googleFailure(error: unknown): ModelFailure | undefined {
  if (!(error instanceof APIError)) return undefined;
  const [body] = [error.error].flat();
  const { status: type, message } = asFields(asFields(body).error);
  if (typeof type !== "string" || typeof message !== "string" || !message) return undefined;
  return responseFailure({ status: error.status, headers: error.headers, type, message });
}
