import {
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "npm:@modelcontextprotocol/client@2.6.0";
import { type Env, mapStrings } from "../../core/data.ts";
import type { Secrets } from "../../core/secrets/redactor.ts";
import { MASK } from "../../core/secrets/mask.ts";
import { IN_PROGRAM, type ServerConfig, transportProblem } from "../../core/definitions/mcp_servers.ts";
import { expandVariables } from "../../core/settings/variables.ts";
import type { ServerRef } from "../../core/tools/names.ts";
import { CHECKOUT, type ProjectFiles, runnableDir } from "../config/project_files.ts";
import type { Processes } from "../processes.ts";
import { refusingRedirects } from "../providers/network.ts";
import { ChildTransport } from "./child_transport.ts";
import { runHeadersHelper } from "./headers_helper.ts";

export interface McpHost {
  findConfig(server: ServerRef): ServerConfig | undefined;
  processes: Processes;
  secrets: Secrets;
  project: ProjectFiles;
  sessionDir: string;
  /** The other folders of the workspace. */
  extraDirs: readonly string[];
  fetch?: typeof fetch;
  connectInProgram?(name: string): Transport | Promise<Transport>;
}

/** Starts a server, or prepares requests to it. `configuredValues` gains the values of its `env` and its headers. */
export async function transportFor(
  server: ServerRef,
  host: McpHost,
  configuredValues: Set<string>,
  signal?: AbortSignal,
): Promise<Transport> {
  const { processes, project, sessionDir, secrets } = host;
  const given = host.findConfig(server);
  if (!given) throw new Error("its configuration is gone, or --strict-mcp-config excludes it");
  const problem = transportProblem(given);
  if (problem) throw new Error(problem);
  if (given.type === IN_PROGRAM) {
    if (!host.connectInProgram) throw new Error(`its transport "${IN_PROGRAM}" needs the program that has the server`);
    return await host.connectInProgram(server.name);
  }
  const projectDir = given.projectDir ? await runnableDir(project, given.projectDir) : sessionDir;
  const cwd = given.projectDir && project !== CHECKOUT ? projectDir : server.worktree ?? projectDir;
  const deputyEnv = { CLAUDE_PROJECT_DIR: projectDir, ...given.pluginDir && { CLAUDE_PLUGIN_ROOT: given.pluginDir } };
  // The helper's shell fills in its variables, so that no value becomes a part of the command.
  const { headersHelper, ...rest } = given;
  const { type, url, headers: fixed, command, args = [], env } = mapStrings(
    rest,
    (text) => expand(text, { ...processes.env, ...deputyEnv }),
  );
  const remember = (table: Env = {}): void =>
    Object.values(table).forEach((value) => configuredValues.add(value.replace(/^(Bearer|Basic) /i, "")));
  remember({ ...env, ...fixed });
  if (!url) {
    if (command === undefined) throw new Error("its entry has neither a command nor a url");
    return new ChildTransport(processes.start([command, ...args], cwd, "piped", { ...deputyEnv, ...env }), secrets);
  }

  const helperEnv = { ...deputyEnv, CLAUDE_CODE_MCP_SERVER_NAME: server.name, CLAUDE_CODE_MCP_SERVER_URL: url };
  const fresh = headersHelper ? await runHeadersHelper(headersHelper, projectDir, helperEnv, host, signal) : {};
  remember(fresh);
  const headers = Object.fromEntries(
    Object.entries({ ...fixed, ...fresh }).map(([name, value]) => [name.toLowerCase(), value]),
  );
  // The client follows redirects within the server's origin. A header may be a credential, so with one it follows none.
  const send = host.fetch ?? fetch;
  const options = { requestInit: { headers }, fetch: Object.keys(headers).length ? refusingRedirects(send) : send };
  return type === "sse"
    ? new SSEClientTransport(new URL(url), options)
    : new StreamableHTTPClientTransport(new URL(url), options);
}

/** Fills in the variables of one value of a server's entry. Throws if the value cannot be had. */
function expand(text: string, env: Env): string {
  if (text === MASK) {
    throw new Error("its env or headers were given inline, and no journal keeps those; pass --mcp-config again");
  }
  return expandVariables(text, env, (name) => {
    throw new Error(`the variable ${name} is not set`);
  });
}
