import type { ModelFailure } from "../../core/models/provider.ts";
import type { ProviderKind, ProviderSettings } from "../../core/models/provider_settings.ts";

export const FIXES = {
  configuration: "correct that, then run deputy doctor again to check the models and MCP servers",
  agentFile: "correct that line; deputy lint lists every problem in agent files",
  unexpected: "correct that, then run deputy doctor again",
  endpoint: "give the provider what it lacks, in the environment or in deputy.providers",
  slowModel: "check that the endpoint can be reached from here; --timeout gives a slow model longer",
  cutReply: "lower the effort, or raise CLAUDE_CODE_MAX_OUTPUT_TOKENS if it is set",
  unfinishedReply: "check that the server or gateway passes on whole replies",
  noToolCall: "choose a model that can call tools, and turn tool calling on in its server",
  badRepository: "repair the checkout; if another user owns it, add it to git's safe.directory",
  ripgrep: "set DEPUTY_RIPGREP to a working rg, or XDG_CACHE_HOME to a folder where programs may run",
  upstreamProxy: "add hosts that need no proxy to NO_PROXY, and fetch from the others before deputy runs",
  server: "check its command or url, and its credentials; MCP_TIMEOUT gives a slow server longer",
  missingServer: "add it to .mcp.json, or pass --mcp-config",
} as const;

/** The names under which a user sets a provider's credentials and address. */
export interface SettingNames {
  credentials: string;
  address: string;
}

const DEFAULT_NAMES: Partial<Record<ProviderKind, SettingNames>> = {
  anthropic: {
    credentials: "ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, apiKeyHelper or the federation rule, whichever is in use",
    address: "ANTHROPIC_BASE_URL",
  },
  bedrock: { credentials: "the AWS credentials", address: "AWS_REGION, ANTHROPIC_BEDROCK_BASE_URL" },
  vertex: {
    credentials: "the Google credentials",
    address: "CLOUD_ML_REGION, ANTHROPIC_VERTEX_PROJECT_ID, ANTHROPIC_VERTEX_BASE_URL",
  },
  foundry: {
    credentials: "ANTHROPIC_FOUNDRY_API_KEY",
    address: "ANTHROPIC_FOUNDRY_RESOURCE, ANTHROPIC_FOUNDRY_BASE_URL",
  },
};

/** `entry` is the provider's own in `deputy.providers`, if it has one. */
export function settingNames(provider: string, kind: ProviderKind, entry?: ProviderSettings): SettingNames {
  const defaults = DEFAULT_NAMES[kind];
  if (defaults && !entry) return defaults;
  const address = `deputy.providers.${provider}`;
  const cloudCredentials = kind === "anthropic" ? undefined : defaults?.credentials;
  return { address, credentials: entry?.apiKeyEnv ?? cloudCredentials ?? `${address}.apiKeyEnv` };
}

/** What to do about a request that failed. */
export function fixFor({ status, retryable, tooLong }: ModelFailure, { credentials, address }: SettingNames): string {
  if (tooLong) return "give the model a larger context window";
  if (status === undefined) return `check the address (${address}), any proxy, and ${credentials}`;
  if (status === 401) return `check ${credentials}`;
  if (status === 403) return `check that this model is allowed for ${credentials}`;
  if (status === 404) return `check the model's name, and the address (${address})`;
  if (status < 400) return `correct the address (${address})`;
  if (retryable) return "the provider is busy or failing; try again later";
  if (status === 402 || status === 429) return "check the account's credit and limits";
  return "check the model's name, the account's credit, and that the endpoint takes tools";
}
