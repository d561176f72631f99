/** Which variables and values are providers' credentials, so that they can be withheld from tools and redacted. */
import type { Env } from "../../core/data.ts";
import type { ProviderKind } from "../../core/models/provider_settings.ts";
import { findHeaderSecrets } from "../../core/secrets/variables.ts";
import { cloudsSwitchedOn } from "../../core/settings/clouds.ts";
import { isOn } from "../../core/settings/variables.ts";
import { OTLP_HEADER_VARIABLES } from "../../core/secrets/otlp_headers.ts";
import { readText, tryStat } from "../files.ts";
import type { EndpointSources } from "./endpoint.ts";

const MAX_CREDENTIAL_FILE_BYTES = 2 ** 20;

/** Variables that hold a credential, that name a file which does, and that otherwise lead to one. */
const VARIABLES: Record<ProviderKind, { keys?: string[]; files?: string[]; leads?: string[] }> = {
  anthropic: {
    keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_IDENTITY_TOKEN"],
    files: ["ANTHROPIC_IDENTITY_TOKEN_FILE"],
    leads: ["ANTHROPIC_CUSTOM_HEADERS"],
  },
  bedrock: {
    keys: [
      "AWS_ACCESS_KEY_ID",
      "AWS_SECRET_ACCESS_KEY",
      "AWS_SESSION_TOKEN",
      "AWS_BEARER_TOKEN_BEDROCK",
      "AWS_CONTAINER_AUTHORIZATION_TOKEN",
    ],
    files: ["AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"],
    leads: ["AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"],
  },
  vertex: {
    keys: ["CLOUDSDK_AUTH_ACCESS_TOKEN", "GOOGLE_OAUTH_ACCESS_TOKEN"],
    files: ["GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_GHA_CREDS_PATH", "CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE"],
  },
  foundry: { keys: ["ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN"] },
  openai: {},
};

/** A secret field of Google's JSON file or of AWS's INI file. */
const SECRET_FIELD =
  /"(?:private_key|refresh_token|client_secret|Authorization)"\s*:\s*"(?:Bearer )?([^"]+)"|^aws_\w+\s*=\s*(\S+)/gim;

export interface Credentials {
  /** Variables that no tool, hook or MCP server gets. */
  names: string[];
  secrets: string[];
}

/** A cloud's variables count only when deputy uses that cloud. Otherwise they are there for the tools. */
export function findCredentials({ providers, providerEnv }: EndpointSources, processEnv: Env): Credentials {
  const named = Object.values(providers);
  const kinds = ["anthropic" as const, ...cloudsSwitchedOn(providerEnv), ...named.flatMap(({ kind }) => kind ?? [])];
  const listNames = (sort: "keys" | "files" | "leads"): string[] =>
    kinds.flatMap((kind) => VARIABLES[kind][sort] ?? []);
  // A credential in the process's environment stays secret even when the settings override its variable.
  const listValues = (names: string[]): string[] => [
    ...new Set(names.flatMap((name) => [processEnv[name]?.trim() || [], providerEnv[name]?.trim() || []].flat())),
  ];
  // With this a tool could get an identity token of its own, and trade it.
  const issuerKeys = providerEnv.ANTHROPIC_FEDERATION_RULE_ID?.trim() ? ["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] : [];
  const keys = [...listNames("keys"), ...issuerKeys, ...named.flatMap(({ apiKeyEnv }) => apiKeyEnv ?? [])];
  const collectorHeaders = isOn(providerEnv.CLAUDE_CODE_ENABLE_TELEMETRY) ? OTLP_HEADER_VARIABLES : [];
  const inHeaders = ["ANTHROPIC_CUSTOM_HEADERS", ...collectorHeaders].flatMap((name) =>
    listValues([name]).flatMap((value) => findHeaderSecrets([name, value]))
  );
  return {
    names: [...keys, ...listNames("files"), ...listNames("leads"), ...collectorHeaders],
    secrets: [...listValues(keys), ...listValues(listNames("files")).flatMap(readSecretsInFile), ...inHeaders],
  };
}

/** Some CI actions write such a file into the checkout, where an agent can read it. */
export function readSecretsInFile(path: string): string[] {
  // Reading a pipe would block, or take what another program waits for.
  if (!tryStat(path)?.isFile) return [];
  let text: string;
  try {
    text = readText(path, path, MAX_CREDENTIAL_FILE_BYTES).trim();
  } catch {
    // The provider reports a file that it needs and cannot read.
    return [];
  }
  const isOneToken = /^[^\s{]+$/.test(text);
  if (isOneToken) return [text];
  return [...text.matchAll(SECRET_FIELD)].flatMap(([, json, ini]) => json?.replaceAll("\\n", "\n") ?? ini ?? []);
}
