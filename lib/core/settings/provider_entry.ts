import * as v from "npm:valibot@1.6.0";
import { FILLED_TEXT } from "../documents/shape.ts";
import { OPENAI_APIS, PROVIDER_KINDS, type ProviderKind, type ProviderSettings } from "../models/provider_settings.ts";

type Key = keyof ProviderSettings;

/** It becomes part of a host name, where a dot or a slash would lead to another host. */
const LABEL = v.pipe(v.string(), v.regex(/^[a-z\d-]+$/i, "may hold only letters, digits and hyphens"));

const KEYS: Record<ProviderKind, { needed: Key[]; optional: Key[] }> = {
  anthropic: { needed: ["baseURL", "apiKeyEnv"], optional: [] },
  openai: { needed: ["baseURL"], optional: ["api", "apiKeyEnv"] },
  bedrock: { needed: [], optional: ["baseURL", "region", "apiKeyEnv", "skipAuth"] },
  vertex: { needed: [], optional: ["baseURL", "region", "project", "skipAuth"] },
  foundry: { needed: [], optional: ["baseURL", "resource", "apiKeyEnv", "skipAuth"] },
};

function findProblem({ kind = "anthropic", ...given }: ProviderSettings): string | undefined {
  const { needed, optional } = KEYS[kind];
  const missing = needed.find((key) => !(key in given));
  if (missing) return `needs ${missing}`;
  const unused = Object.keys(given).find((key) => ![...needed, ...optional].some((known) => known === key));
  return unused && `has ${unused}, which the kind ${kind} does not take`;
}

/** An entry of `deputy.providers`. */
export const PROVIDER: v.GenericSchema<ProviderSettings> = v.pipe(
  v.strictObject({
    kind: v.optional(v.picklist(PROVIDER_KINDS)),
    api: v.optional(v.picklist(OPENAI_APIS)),
    baseURL: v.optional(v.pipe(v.string(), v.regex(/^https?:\/\/\S+$/, "must be an http(s) URL"))),
    apiKeyEnv: v.optional(FILLED_TEXT),
    region: v.optional(LABEL),
    project: v.optional(FILLED_TEXT),
    resource: v.optional(LABEL),
    skipAuth: v.optional(v.boolean()),
  }),
  v.rawCheck(({ dataset, addIssue }) => {
    const message = dataset.typed && findProblem(dataset.value);
    if (message) addIssue({ message });
  }),
);
