/** AWS's sources of credentials. Its default chain reads only the process's variables, so these are given `env`'s. */
import {
  createCredentialChain,
  fromHttp,
  fromIni,
  fromInstanceMetadata,
  fromTokenFile,
} from "npm:@aws-sdk/credential-providers@3.1197.0";
import { FetchHttpHandler } from "npm:@smithy/fetch-http-handler@5.8.1";
import { join } from "node:path";
import type { Env } from "../../core/data.ts";

/** Temporary credentials are replaced this long before they expire. */
const EXPIRY_MARGIN_MS = 300_000;
const NONE_FOUND = "none were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_ROLE_ARN and " +
  "AWS_WEB_IDENTITY_TOKEN_FILE, AWS_PROFILE, or AWS_BEARER_TOKEN_BEDROCK";

type Fetch = typeof globalThis.fetch;

interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}

/** Requests that start together share one look-up, and its result is kept until it nearly expires. */
export function awsCredentials(env: Env, region: string, fetch: Fetch): () => Promise<Credentials> {
  let kept: Promise<Credentials> | undefined;
  let renewAt = Infinity;
  return () => {
    if (kept && Date.now() < renewAt) return kept;
    renewAt = Infinity;
    kept = lookUp(env, region, fetch);
    kept.then(
      ({ expiration }) => renewAt = (expiration?.getTime() ?? Infinity) - EXPIRY_MARGIN_MS,
      () => kept = undefined,
    );
    return kept;
  };
}

/** A source that the user named is the only one tried, so that a mistake in it never leads to another identity. */
async function lookUp(env: Env, region: string, fetch: Fetch): Promise<Credentials> {
  const read = (name: string): string | undefined => env[name]?.trim() || undefined;
  const pair = (first: string, second: string): [string, string] | undefined => {
    const [a, b] = [read(first), read(second)];
    if (!a !== !b) throw new Error(a ? `${first} needs ${second}` : `${second} needs ${first}`);
    return a && b ? [a, b] : undefined;
  };
  const keys = pair("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY");
  if (keys) return { accessKeyId: keys[0], secretAccessKey: keys[1], sessionToken: read("AWS_SESSION_TOKEN") };

  // Unlike Node's HTTP client, the provider's `fetch` obeys the proxy and certificate variables.
  const clientConfig = { requestHandler: new FetchHttpHandler({ customFetch: fetch }) };
  const home = read("HOME") ?? read("USERPROFILE");
  const fromProfile = fromIni({
    profile: read("AWS_PROFILE") ?? "default",
    filepath: read("AWS_SHARED_CREDENTIALS_FILE") ?? (home && join(home, ".aws", "credentials")),
    configFilepath: read("AWS_CONFIG_FILE") ?? (home && join(home, ".aws", "config")),
    clientConfig,
    parentClientConfig: { region },
  });
  if (read("AWS_PROFILE")) return await fromProfile();

  const role = read("AWS_WEB_IDENTITY_TOKEN_FILE") && pair("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN");
  if (role) {
    return await fromTokenFile({
      webIdentityTokenFile: role[0],
      roleArn: role[1],
      roleSessionName: read("AWS_ROLE_SESSION_NAME"),
      clientConfig: { ...clientConfig, region, endpoint: read("AWS_ENDPOINT_URL_STS") ?? read("AWS_ENDPOINT_URL") },
    })();
  }
  return await createCredentialChain(fromProfile, () => fromMachine(read))();
}

/** The role of the container or instance that deputy runs on. */
async function fromMachine(read: (name: string) => string | undefined): Promise<Credentials> {
  const container = {
    awsContainerCredentialsRelativeUri: read("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"),
    awsContainerCredentialsFullUri: read("AWS_CONTAINER_CREDENTIALS_FULL_URI"),
    awsContainerAuthorizationToken: read("AWS_CONTAINER_AUTHORIZATION_TOKEN"),
    awsContainerAuthorizationTokenFile: read("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
  };
  if (container.awsContainerCredentialsRelativeUri || container.awsContainerCredentialsFullUri) {
    return await fromHttp(container)();
  }
  if ((read("AWS_EC2_METADATA_DISABLED") ?? "false") !== "false") throw new Error(NONE_FOUND);
  return await fromInstanceMetadata()().catch(() => Promise.reject(new Error(NONE_FOUND)));
}
