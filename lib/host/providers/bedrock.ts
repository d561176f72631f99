/** The Messages API on Amazon Bedrock. */
import { AnthropicBedrock } from "npm:@anthropic-ai/bedrock-sdk@1.4.2/client";
import { APIError } from "npm:@anthropic-ai/sdk@1.25.0/core/error";
import { asFields, asString, lookUp } from "../../core/data.ts";
import type { ModelFailure, Provider } from "../../core/models/provider.ts";
import { awsCredentials } from "./aws_credentials.ts";
import { credentialsFailure, waitForCredentials } from "./cloud_credentials.ts";
import type { EndpointOf } from "./endpoint.ts";
import { responseFailure } from "./failures.ts";
import { clientOptions, messagesProvider } from "./messages_api.ts";
import type { KeyHost } from "./providers.ts";

/** The status that each error in a stream would have had, had it come before the stream began. */
const STREAM_STATUS: Record<string, number> = {
  validationexception: 400,
  accessdeniedexception: 403,
  resourcenotfoundexception: 404,
  modeltimeoutexception: 408,
  throttlingexception: 429,
  internalserverexception: 500,
  serviceunavailableexception: 503,
};

export function createProvider(
  endpoint: EndpointOf<"bedrock">,
  fetch: typeof globalThis.fetch,
  host: KeyHost,
): Provider {
  const { region, env, apiKey, authToken, skipAuth } = endpoint;
  const bearer = apiKey ?? authToken;
  const signs = !bearer && !skipAuth;
  const credentials = awsCredentials(env, region, fetch);
  const client = new AnthropicBedrock({
    ...clientOptions(endpoint, fetch),
    // The client takes whatever is left undefined from the process's variables.
    baseURL: endpoint.baseURL ?? `https://bedrock-runtime.${region}.amazonaws.com`,
    awsRegion: region,
    apiKey: null,
    skipAuth: !signs,
    providerChainResolver: () => Promise.resolve(credentials),
  });
  return messagesProvider(client, endpoint, {
    async headers(signal) {
      if (signs) {
        // A role's credentials are in no variable, and AWS quotes the session token when it refuses a signature.
        const { secretAccessKey, sessionToken } = await waitForCredentials("AWS", credentials(), signal);
        host.addSecret(secretAccessKey);
        if (sessionToken) host.addSecret(sessionToken);
      }
      return { authorization: bearer ? `Bearer ${bearer}` : null };
    },
    describeApiFailure: (error) => credentialsFailure(error) ?? bedrockFailure(error),
  });
}

function bedrockFailure(error: unknown): ModelFailure | undefined {
  if (!(error instanceof APIError)) return undefined;
  const { status, headers } = error;
  const body = asFields(error.error);
  const inner = asFields(body.error);
  // A response names its error in a header, as `Name:namespace`. A stream names it in the event.
  const type = status ? headers?.get("x-amzn-errortype")?.split(":")[0] : asString(inner.type);
  if (!type?.endsWith("Exception")) return undefined;
  const message = asString(inner.message ?? body.message ?? body.Message) ?? error.message;
  // 424 stands for a fault of the model's own, which AWS says to retry. Without a status it is retried.
  const known = status === 424 ? undefined : status ?? lookUp(STREAM_STATUS, type.toLowerCase());
  return responseFailure({ status: known, headers, type, message });
}
