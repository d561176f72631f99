/** Google's Application Default Credentials. Its library reads only the process's variables, so `env`'s come first. */
import { type AuthClient, GoogleAuth } from "npm:google-auth-library@10.9.1";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../core/data.ts";
import { decode } from "../../core/text/decode.ts";

const SCOPES = ["https://www.googleapis.com/auth/cloud-platform"];
const NONE_FOUND = "none were found; set GOOGLE_APPLICATION_CREDENTIALS, or run gcloud auth application-default login";

export async function googleClient(env: Env, project: string | undefined, fetch: typeof globalThis.fetch): Promise<
  AuthClient
> {
  // Unlike Node's HTTP client, `fetch` obeys the proxy and certificate variables.
  const clientOptions = { transporterOptions: { fetchImplementation: fetch } };
  const auth = new GoogleAuth({ scopes: SCOPES, projectId: project, clientOptions });
  const file = env.GOOGLE_APPLICATION_CREDENTIALS || gcloudFile(env);
  const client = file ? auth.fromJSON(await readCredentials(file), clientOptions) : await machineClient(auth, env);
  sendThrough(client, fetch);
  client.quotaProjectId = env.GOOGLE_CLOUD_QUOTA_PROJECT || client.quotaProjectId;
  return client;
}

/** The library makes some clients without our options: those that impersonate an account, or trade an OIDC token. */
function sendThrough(client: AuthClient, fetch: typeof globalThis.fetch): void {
  const { defaults } = client.transporter;
  defaults.redirect = "manual";
  // An agent holds a client certificate, which only the library's own HTTP client can present.
  defaults.fetchImplementation = defaults.agent ? undefined : fetch;
  const { sourceClient, stsCredential } = client as { sourceClient?: AuthClient; stsCredential?: AuthClient };
  if (sourceClient) sendThrough(sourceClient, fetch);
  if (stsCredential) sendThrough(stsCredential, fetch);
}

/** Where `gcloud auth application-default login` left credentials, if it did. */
function gcloudFile({ CLOUDSDK_CONFIG, HOME }: Env): string | undefined {
  const folder = CLOUDSDK_CONFIG || (HOME && join(HOME, ".config", "gcloud"));
  const path = folder && join(folder, "application_default_credentials.json");
  return path && existsSync(path) ? path : undefined;
}

async function readCredentials(path: string): Promise<object> {
  // People put the key itself where its path belongs, and an error that named the path would print it.
  if (path.trimStart().startsWith("{")) {
    throw new Error("GOOGLE_APPLICATION_CREDENTIALS must name a file, not hold JSON");
  }
  const text = await Deno.readFile(path).then(decode).catch((error: Error) => {
    throw new Error(`cannot read ${path} (${error.name}); check GOOGLE_APPLICATION_CREDENTIALS`);
  });
  try {
    return { ...JSON.parse(text.trim()) };
  } catch {
    // The parser's message would quote the file.
    throw new Error(`${path} is not JSON`);
  }
}

/** The service account of the machine that deputy runs on. */
async function machineClient(auth: GoogleAuth, env: Env): Promise<AuthClient> {
  if (env.METADATA_SERVER_DETECTION?.trim().toLowerCase() === "none") throw new Error(NONE_FOUND);
  const client = await auth.getClient().catch(() => Promise.reject(new Error(NONE_FOUND)));
  client.projectId ??= await auth.getProjectId().catch(() => undefined);
  return client;
}
