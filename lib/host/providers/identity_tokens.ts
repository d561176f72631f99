/** Where a federated job's identity tokens come from. Anthropic takes each of them only once. */
import { Buffer } from "node:buffer";
import { asFields, asString } from "../../core/data.ts";
import { readText } from "../files.ts";
import { ANTHROPIC_URL, type Identity, type Issuer } from "./endpoint.ts";

const MAX_IDENTITY_TOKEN_BYTES = 64 * 1024;

/** The token that the job was handed, if any. A file is read each time, since platforms replace it. */
export function readGivenToken({ file, token }: Identity): string | undefined {
  return file ? readText(file, "ANTHROPIC_IDENTITY_TOKEN_FILE", MAX_IDENTITY_TOKEN_BYTES).trim() : token;
}

/** Asks GitHub Actions for a token. The federation rule checks the audience, so that of `given` is kept. */
export async function requestToken(
  { url, bearer, audience }: Issuer,
  given: string | undefined,
  fetch: typeof globalThis.fetch,
): Promise<string> {
  const address = new URL(url);
  address.searchParams.set("audience", audience ?? (given && readAudience(given)) ?? ANTHROPIC_URL);
  const response = await fetch(address.href, { headers: { authorization: `Bearer ${bearer}` } });
  const token = asString(asFields(await response.json().catch(() => undefined)).value);
  if (response.ok && token) return token;
  const message = `the issuer at ACTIONS_ID_TOKEN_REQUEST_URL gave no identity token (status ${response.status})`;
  throw Object.assign(new Error(message), { statusCode: response.status });
}

export function explainNoNewToken({ file }: Identity): string {
  return `a new access token is needed, but the identity token in ANTHROPIC_IDENTITY_TOKEN${file ? "_FILE" : ""} ` +
    'has been traded already; on GitHub give the job "id-token: write", and elsewhere keep a fresh token in ' +
    "ANTHROPIC_IDENTITY_TOKEN_FILE or raise the federation rule's token lifetime";
}

function readAudience(token: string): string | undefined {
  const [, claims = ""] = token.split(".");
  try {
    return asString([asFields(JSON.parse(Buffer.from(claims, "base64url").toString())).aud].flat()[0]);
  } catch {
    return undefined;
  }
}
