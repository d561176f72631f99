// Decides which variables providers get, which tools get, and which values are redacted.

import { delimiter, resolve } from "node:path";
import type { Env } from "../../core/data.ts";
import { findNamedHeaderSecret, namesCredentialFile, type Variable } from "../../core/secrets/variables.ts";
import { MIN_SECRET_CHARS, Secrets } from "../../core/secrets/redactor.ts";
import { MASK } from "../../core/secrets/mask.ts";
import type { ServerConfig } from "../../core/definitions/mcp_servers.ts";
import type { Merged } from "../../core/settings/merge.ts";
import { repositoryRoot } from "../files.ts";
import { readGitCredentials } from "../git/stored_credentials.ts";
import { findCredentials, readSecretsInFile } from "../providers/credentials.ts";
import type { EndpointSources } from "../providers/endpoint.ts";
import { withBothProxySpellings } from "../providers/network.ts";

export interface Environments extends EndpointSources {
  /** The environment of tools, hooks and MCP servers. */
  toolEnv: Env;
  secrets: Secrets;
  /** The files of credentials that variables name. */
  credentialFiles: string[];
}

/** `env` is deputy's own. `servers` are all the MCP servers that are configured, agents' own included. */
export function buildEnvironments(
  merged: Merged,
  env: Env,
  servers: readonly ServerConfig[],
  cwd: string,
): Environments {
  const settingsEnv = Object.fromEntries(Object.entries(merged.env).filter(([, value]) => value !== MASK));
  const endpoints: EndpointSources = {
    providers: merged.providers,
    // A value that the journal masked stays masked unless the process has one, so that its absence is an error.
    providerEnv: { ...merged.env, ...env, ...withBothProxySpellings(settingsEnv) },
    apiKeyHelper: merged.apiKeyHelper,
  };
  const { names: apiKeyNames, secrets: keys } = findCredentials(endpoints, env);
  const containsApiKey = (value: string): boolean =>
    keys.some((key) => key.length >= MIN_SECRET_CHARS && value.includes(key));
  // Keeps API keys from tools, hooks and MCP servers, even when another variable holds a copy.
  const toolEnv = Object.fromEntries(
    Object.entries({ ...env, ...settingsEnv }).filter(([name, value]) =>
      !apiKeyNames.includes(name) && !containsApiKey(value)
    ),
  );
  const variables = [...Object.entries(env), ...Object.entries(settingsEnv), ...servers.flatMap(listServerSecrets)];
  const credentialFiles = variables.flatMap(([name, value]) =>
    namesCredentialFile(name) ? value.split(delimiter).filter(Boolean).map((path) => resolve(cwd, path)) : []
  );
  const secrets = new Secrets([...variables, ...readGitCredentials(repositoryRoot(cwd) ?? cwd)], keys);
  for (const secret of credentialFiles.flatMap(readSecretsInFile)) secrets.addVariable(["CREDENTIALS", secret]);
  return { ...endpoints, toolEnv, secrets, credentialFiles };
}

/** A server's variables and credential headers: the server may repeat them in its output. */
function listServerSecrets({ env = {}, headers = {} }: ServerConfig): Variable[] {
  const credentials = Object.entries(headers).flatMap(findNamedHeaderSecret);
  const all = [...Object.entries(env), ...credentials.map((value): Variable => ["HEADER_SECRET", value])];
  return all.filter(([, value]) => value !== MASK && !value.includes("${"));
}
