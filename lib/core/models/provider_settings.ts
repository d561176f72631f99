export const CLOUDS = ["bedrock", "vertex", "foundry"] as const;

/** An entry of `deputy.providers`. */
export interface ProviderSettings {
  /** `anthropic` when absent. */
  kind?: ProviderKind;
  /** For the kind `openai`. When absent, the address decides. */
  api?: OpenAiApi;
  baseURL?: string;
  apiKeyEnv?: string;
  region?: string;
  project?: string;
  resource?: string;
  skipAuth?: boolean;
}

export const PROVIDER_KINDS = ["anthropic", ...CLOUDS, "openai"] as const;

export type ProviderKind = typeof PROVIDER_KINDS[number];

export const OPENAI_APIS = ["responses", "chat"] as const;

export type OpenAiApi = typeof OPENAI_APIS[number];
