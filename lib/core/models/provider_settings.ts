export const CLOUDS = ["bedrock", "vertex", "foundry"] as const;

/** An entry of `deputy.providers`. */
export interface ProviderSettings {
  /** `anthropic` when absent. */
  kind?: ProviderKind;
  baseURL?: string;
  apiKeyEnv?: string;
  region?: string;
  project?: string;
  resource?: string;
  skipAuth?: boolean;
}

export const PROVIDER_KINDS = ["anthropic", ...CLOUDS, "openai"] as const;

export type ProviderKind = typeof PROVIDER_KINDS[number];
