import type { ProviderSettings } from "../../core/runs/config.ts";

/** The variables that hold provider keys. No tool, hook or MCP server gets them. */
export function keyNames(providers: Record<string, ProviderSettings>): string[] {
  const named = Object.values(providers).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
  return ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", ...named];
}
