/** Works out, from variables and settings, where a provider's requests go and what they carry. */
import { BadInput } from "../../core/bad_input.ts";
import { type Env, lookUp, quote } from "../../core/data.ts";
import type { ProviderSettings } from "../../core/models/provider_settings.ts";
import { DEFAULT_PROVIDER } from "../../core/models/route.ts";
import type { Start } from "../../core/runs/start.ts";
import { MASK } from "../../core/secrets/mask.ts";
import { DEFAULT_VERTEX_REGION, defaultKind } from "../../core/settings/clouds.ts";
import type { KeyHelper } from "../../core/settings/merge.ts";
import { isOn } from "../../core/settings/variables.ts";

export const ANTHROPIC_URL = "https://api.anthropic.com";
/** @limit Requests: A provider may be silent for {value} (`API_TIMEOUT_MS`). */
const DEFAULT_SILENCE_MS = 300_000;
/** @limit Requests: A key from `apiKeyHelper` is kept for {value} (`CLAUDE_CODE_API_KEY_HELPER_TTL_MS`). */
const DEFAULT_KEY_LIFETIME_MS = 300_000;
const DEFAULT_AWS_REGION = "us-east-1";

interface Common {
  /** Sent with every request. Only the default provider has any. */
  headers: Record<string, string>;
  /** On Bedrock, a Bedrock API key, which takes the place of a signature. */
  apiKey?: string;
  authToken?: string;
  /** A gateway adds the cloud's credentials, so deputy looks for none. */
  skipAuth: boolean;
  /** How long the provider may send nothing. */
  silenceMs: number;
  /** The process's variables with the settings' on top. Cloud credentials are read from here. */
  env: Env;
}

/** The settings for exchanging a CI job's OIDC token for an access token. */
export interface Federation {
  federationRuleId: string;
  organizationId: string;
  serviceAccountId?: string;
  workspaceId?: string;
  identity: Identity;
}

/** The sources of a job's identity tokens. At least one is set. */
export interface Identity {
  file?: string;
  token?: string;
  issuer?: Issuer;
}

/** GitHub Actions' service that gives a job new identity tokens. */
export interface Issuer {
  url: string;
  bearer: string;
  audience?: string;
}

/** A cloud without a `baseURL` is reached at its own address for the region. */
export type Endpoint =
  & Common
  & (
    | { kind: "anthropic"; baseURL: string; keyHelper?: { lifetimeMs: number }; federation?: Federation }
    | { kind: "foundry"; baseURL: string }
    | { kind: "bedrock"; baseURL?: string; region: string }
    | { kind: "vertex"; baseURL?: string; region: string; project?: string }
    | { kind: "openai"; baseURL: string; api?: ProviderSettings["api"] }
  );

export type EndpointOf<Kind extends Endpoint["kind"]> = Extract<Endpoint, { kind: Kind }>;

/** The part of a user's configuration that decides endpoints. */
export interface EndpointSources {
  providers: Record<string, ProviderSettings>;
  /** The process's variables with the settings' on top. */
  providerEnv: Env;
  apiKeyHelper?: KeyHelper;
}

class NoKey extends BadInput {}

/** Says which key a provider lacks, if it lacks one. Any other fault of its endpoint throws `BadInput`. */
export function findMissingKey(name: string, sources: EndpointSources): string | undefined {
  try {
    resolveEndpoint(name, sources);
    return undefined;
  } catch (error) {
    if (error instanceof NoKey) return error.message;
    throw error;
  }
}

/**
 * Throws `BadInput` when something is missing or cannot be honoured.
 *
 * @variable `ANTHROPIC_API_KEY` or `ANTHROPIC_AUTH_TOKEN`, and `ANTHROPIC_BASE_URL`: Anthropic's credential and
 * address.
 */
export function resolveEndpoint(
  name: string,
  { providers, providerEnv: env, apiKeyHelper }: EndpointSources,
): Endpoint {
  const own = lookUp(providers, name);
  if (!own && name !== DEFAULT_PROVIDER) throw new BadInput(`the provider ${name} is not in deputy.providers`);
  const kind = own ? own.kind ?? "anthropic" : defaultKind(env);
  const common: Common = {
    headers: own ? {} : customHeaders(env),
    apiKey: own?.apiKeyEnv ? readKey(env, own.apiKeyEnv) : undefined,
    skipAuth: own?.skipAuth ?? (kind !== "anthropic" && isOn(env[`CLAUDE_CODE_SKIP_${kind.toUpperCase()}_AUTH`])),
    silenceMs: readMs(env, "API_TIMEOUT_MS") ?? DEFAULT_SILENCE_MS,
    env,
  };
  if (own?.apiKeyEnv && !common.apiKey) throw new NoKey(`no key for the provider ${name}: set ${own.apiKeyEnv}`);
  // With the cloud's own authentication skipped, the gateway in front of it may want a token.
  if (!own && common.skipAuth) common.authToken = readKey(env, "ANTHROPIC_AUTH_TOKEN");
  switch (kind) {
    case "anthropic":
    case "openai":
      if (!own && kind === "anthropic") return anthropicEndpoint(common, apiKeyHelper);
      if (!own?.baseURL) throw new BadInput(`the provider ${name} needs baseURL`);
      return { ...common, kind, baseURL: own.baseURL, ...own.api && { api: own.api } };
    case "foundry":
      return foundryEndpoint(common, own);
    case "bedrock":
      return {
        ...common,
        kind,
        apiKey: common.apiKey ?? (common.skipAuth ? undefined : readKey(env, "AWS_BEARER_TOKEN_BEDROCK")),
        baseURL: own?.baseURL ?? readUrl(env, "ANTHROPIC_BEDROCK_BASE_URL"),
        region: own?.region ?? readLabel(env, "AWS_REGION") ?? readLabel(env, "AWS_DEFAULT_REGION") ??
          DEFAULT_AWS_REGION,
      };
    case "vertex":
      return {
        ...common,
        kind,
        baseURL: own?.baseURL ?? readUrl(env, "ANTHROPIC_VERTEX_BASE_URL"),
        region: own?.region ?? readLabel(env, "CLOUD_ML_REGION") ?? DEFAULT_VERTEX_REGION,
        project: own?.project ?? read(env, "ANTHROPIC_VERTEX_PROJECT_ID") ?? read(env, "GOOGLE_CLOUD_PROJECT"),
      };
  }
}

/** In the Agent SDK's words, where `none` also stands for a bearer token and for a cloud's credentials. */
export function findApiKeySource(
  { providers, providerEnv: env, apiKeyHelper }: EndpointSources,
): Start["apiKeySource"] {
  if (lookUp(providers, DEFAULT_PROVIDER) || defaultKind(env) !== "anthropic") return "none";
  if (env.ANTHROPIC_API_KEY?.trim()) return "ANTHROPIC_API_KEY";
  return apiKeyHelper ? "apiKeyHelper" : "none";
}

function anthropicEndpoint(common: Common, helper: KeyHelper | undefined): Endpoint {
  const { env } = common;
  const base = { ...common, kind: "anthropic", baseURL: readUrl(env, "ANTHROPIC_BASE_URL") ?? ANTHROPIC_URL } as const;
  const [apiKey, authToken] = [readKey(env, "ANTHROPIC_API_KEY"), readKey(env, "ANTHROPIC_AUTH_TOKEN")];
  if (apiKey) return { ...base, apiKey, authToken };
  if (helper) {
    const lifetimeMs = readMs(env, "CLAUDE_CODE_API_KEY_HELPER_TTL_MS") ?? DEFAULT_KEY_LIFETIME_MS;
    return { ...base, authToken, keyHelper: { lifetimeMs } };
  }
  if (authToken) return { ...base, authToken };
  return { ...base, federation: readFederation(env) };
}

function readFederation(env: Env): Federation {
  const federationRuleId = read(env, "ANTHROPIC_FEDERATION_RULE_ID");
  if (!federationRuleId) {
    throw new NoKey("no key: set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN (a run with --script needs none)");
  }
  const organizationId = read(env, "ANTHROPIC_ORGANIZATION_ID");
  if (!organizationId) throw new BadInput("ANTHROPIC_FEDERATION_RULE_ID needs ANTHROPIC_ORGANIZATION_ID");
  return {
    federationRuleId,
    organizationId,
    serviceAccountId: read(env, "ANTHROPIC_SERVICE_ACCOUNT_ID"),
    workspaceId: read(env, "ANTHROPIC_WORKSPACE_ID"),
    identity: readIdentity(env),
  };
}

function readIdentity(env: Env): Identity {
  const [file, token] = [read(env, "ANTHROPIC_IDENTITY_TOKEN_FILE"), readKey(env, "ANTHROPIC_IDENTITY_TOKEN")];
  const [url, bearer] = [readUrl(env, "ACTIONS_ID_TOKEN_REQUEST_URL"), readKey(env, "ACTIONS_ID_TOKEN_REQUEST_TOKEN")];
  const issuer = url && bearer ? { url, bearer, audience: read(env, "ANTHROPIC_OIDC_AUDIENCE") } : undefined;
  if (file || token || issuer) return { file, token, issuer };
  throw new BadInput(
    "ANTHROPIC_FEDERATION_RULE_ID needs ANTHROPIC_IDENTITY_TOKEN_FILE or ANTHROPIC_IDENTITY_TOKEN, " +
      'or on GitHub the permission "id-token: write"',
  );
}

function foundryEndpoint(common: Common, own: ProviderSettings | undefined): Endpoint {
  const { env, skipAuth } = common;
  const buildUrl = (resource?: string): string | undefined =>
    resource && `https://${resource}.services.ai.azure.com/anthropic`;
  const baseURL = own?.baseURL ?? buildUrl(own?.resource) ?? readUrl(env, "ANTHROPIC_FOUNDRY_BASE_URL") ??
    buildUrl(readLabel(env, "ANTHROPIC_FOUNDRY_RESOURCE"));
  if (!baseURL) throw new BadInput("Foundry needs ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL");
  if (common.apiKey || own?.skipAuth) return { ...common, kind: "foundry", baseURL };
  const apiKey = readKey(env, "ANTHROPIC_FOUNDRY_API_KEY");
  const authToken = readKey(env, "ANTHROPIC_FOUNDRY_AUTH_TOKEN") ?? common.authToken;
  if (!apiKey && !authToken && !skipAuth) throw new NoKey("no key for Foundry: set ANTHROPIC_FOUNDRY_API_KEY");
  return { ...common, kind: "foundry", baseURL, apiKey, authToken };
}

/** `Name: value`, one to a line. An error names only the line, since a value may be a secret. */
function customHeaders(env: Env): Record<string, string> {
  const lines = read(env, "ANTHROPIC_CUSTOM_HEADERS")?.split("\n") ?? [];
  return Object.fromEntries(lines.flatMap((line, i) => {
    if (!line.trim()) return [];
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:([\t\x20-\x7e]*)$/.exec(line.trim()) ?? [];
    if (!name || value === undefined) {
      throw new BadInput(`ANTHROPIC_CUSTOM_HEADERS: line ${i + 1} must be "Name: value", in ASCII`);
    }
    return [[name.toLowerCase(), value.trim()]];
  }));
}

function readMs(env: Env, name: string): number | undefined {
  const text = read(env, name);
  if (text && !/^[1-9]\d{0,8}$/.test(text)) {
    throw new BadInput(`${name} must be a whole number from 1 to 999999999, not ${quote(text)}`);
  }
  return text ? Number(text) : undefined;
}

function read(env: Env, name: string): string | undefined {
  if (env[name] === MASK) throw new BadInput(`the journal does not store ${name}: set it in the environment`);
  return env[name]?.trim() || undefined;
}

function readMatching(pattern: RegExp, problem: string): typeof read {
  return (env, name) => {
    const value = read(env, name);
    if (value && !pattern.test(value)) throw new BadInput(`${name} ${problem}`);
    return value;
  };
}

const readKey = readMatching(/^[\x20-\x7e]+$/, "has a character that no key has");
const readUrl = readMatching(/^https?:\/\/[^\s/]\S*$/, "must be an http(s) URL");
/** A region or resource becomes part of a host name, where a dot or a slash would lead to another host. */
const readLabel = readMatching(/^[a-z\d-]+$/i, "may hold only letters, digits and hyphens");
