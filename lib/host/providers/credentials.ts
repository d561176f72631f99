import { BadInput } from "../../core/bad_input.ts";
import type { ProviderSettings } from "../../core/runs/config.ts";
import { lookUp } from "../../core/data.ts";
import { DEFAULT_PROVIDER } from "../../core/models/route.ts";
import type { Env } from "../../core/settings/merge.ts";

export interface Endpoint {
  baseURL: string;
  apiKey: string | null;
  authToken: string | null;
}

/** The variables that hold provider keys. No tool, hook or MCP server gets them. */
export function keyNames(providers: Record<string, ProviderSettings>): string[] {
  const named = Object.values(providers).map(({ apiKeyEnv }) => apiKeyEnv);
  return ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", ...named];
}

/** Throws `BadInput` when the key is missing. */
export function endpointOf(name: string, providers: Record<string, ProviderSettings>, env: Env): Endpoint {
  const read = (variable: string): string | null => {
    const value = env[variable]?.trim() || null;
    if (value && /[^\x20-\x7e]/.test(value)) throw new BadInput(`${variable} has a character that no key has`);
    return value;
  };
  const provider = lookUp(providers, name);
  if (provider) {
    const apiKey = read(provider.apiKeyEnv);
    if (!apiKey) throw new BadInput(`no key for the provider ${name}: set ${provider.apiKeyEnv}`);
    return { baseURL: provider.baseURL, apiKey, authToken: null };
  }
  if (name !== DEFAULT_PROVIDER) throw new BadInput(`the provider ${name} is not in deputy.providers`);
  const apiKey = read("ANTHROPIC_API_KEY");
  const authToken = apiKey ? null : read("ANTHROPIC_AUTH_TOKEN");
  if (!apiKey && !authToken) {
    throw new BadInput("no key: set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN, or pass --script");
  }
  const baseURL = env.ANTHROPIC_BASE_URL?.trim() || "https://api.anthropic.com";
  if (!/^https?:\/\/[^\s/]/.test(baseURL)) throw new BadInput("ANTHROPIC_BASE_URL must be an http(s) URL");
  return { baseURL, apiKey, authToken };
}
