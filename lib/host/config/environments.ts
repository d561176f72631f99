// Decides which variables providers get, which tools get, and which values are redacted.

import type { ServerConfig } from "../../core/settings/mcp.ts";
import type { Env, Merged } from "../../core/settings/merge.ts";
import {
  growingRedactor,
  type ListingRedactor,
  MASK,
  MIN_SECRET_CHARS,
  plainWordVariables,
  secretsInVariable,
} from "../../core/text/redact.ts";
import { credentialsOf } from "../providers/credentials.ts";
import type { EndpointSources } from "../providers/endpoint.ts";
import { withBothProxySpellings } from "../providers/network.ts";

export interface Environments extends EndpointSources {
  /** The environment of tools, hooks and MCP servers. */
  toolEnv: Env;
  redactor: ListingRedactor;
  /** The variables that are named like a secret but hold a plain word, which is not redacted. */
  unredacted: string[];
  /** The providers' credentials, as far as they are known before the run. */
  providerSecrets: string[];
  /** Has `redactor` hide a credential that was made during the run. */
  addSecret(secret: string): void;
}

/** `env` is deputy's own. `servers` are all the MCP servers that are configured, agents' own included. */
export function environmentsOf(merged: Merged, env: Env, servers: readonly ServerConfig[]): Environments {
  const settingsEnv = Object.fromEntries(Object.entries(merged.env).filter(([, value]) => value !== MASK));
  const endpoints: EndpointSources = {
    providers: merged.providers,
    // A value that the journal masked stays masked unless the process has one, so that its absence is an error.
    providerEnv: { ...merged.env, ...env, ...withBothProxySpellings(settingsEnv) },
    apiKeyHelper: merged.apiKeyHelper,
  };
  const { names: apiKeyNames, secrets } = credentialsOf(endpoints, env);
  const containsApiKey = (value: string): boolean =>
    secrets.some((secret) => secret.length >= MIN_SECRET_CHARS && value.includes(secret));
  // Keeps API keys from tools, hooks and MCP servers, even when another variable holds a copy.
  const toolEnv = Object.fromEntries(
    Object.entries({ ...env, ...settingsEnv }).filter(([name, value]) =>
      !apiKeyNames.includes(name) && !containsApiKey(value)
    ),
  );
  const variables = [...Object.entries(env), ...Object.entries(settingsEnv), ...servers.flatMap(secretsOf)];
  const redactor = growingRedactor(variables, [
    ...secrets,
    ...variables.flatMap(([name, value]) => secretsInVariable(name, value)),
  ]);
  return {
    ...endpoints,
    toolEnv,
    redactor,
    unredacted: plainWordVariables(variables, redactor),
    providerSecrets: secrets,
    addSecret: redactor.add,
  };
}

/** A server's variables and credential headers, for the redactor: the server may repeat them in its output. */
function secretsOf({ env = {}, headers = {} }: ServerConfig): [string, string][] {
  const credentials = Object.entries(headers).filter(([name]) => /authorization|token|secret|key|cookie/i.test(name));
  const all = [
    ...Object.entries(env),
    ...credentials.map(([, value]): [string, string] => ["HEADER_SECRET", value.replace(/^(Bearer|Basic) /i, "")]),
  ];
  return all.filter(([, value]) => value !== MASK && !value.includes("${"));
}
