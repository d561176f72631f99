import * as v from "npm:valibot@1.6.0";
import { asFields, type Document, isFields } from "../data.ts";
import type { ConfigOwner } from "../hooks/config.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import { fields, type Problem, problemIn, readShape } from "../documents/shape.ts";
import { findRestriction } from "../support/restricting_keys.ts";

/** How to reach an MCP server. `env` and `headers` may hold secrets: none of this enters a journal. */
export interface ServerConfig extends ConfigOwner {
  type?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
  /** A shell line that prints more headers, run for each connection. */
  headersHelper?: string;
  /** The time limit of a call, in ms. */
  timeout?: number;
  /** Claude Code's policies for single tools. */
  tools?: unknown;
}

const SCALAR = v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String));
export const STRING_TABLE: v.GenericSchema<unknown, Record<string, string>> = fields(v.record(v.string(), SCALAR));

/** The type of a server that runs inside the program that drives deputy. */
export const IN_PROGRAM = "sdk";
const TRANSPORTS = ["stdio", "http", "streamable-http", "sse"];

const SERVER_KEYS = {
  type: v.optional(v.pipe(v.string(), v.trim(), v.toLowerCase())),
  command: v.optional(v.string()),
  args: v.optional(v.array(SCALAR)),
  env: v.optional(STRING_TABLE),
  url: v.optional(v.string()),
  headers: v.optional(STRING_TABLE),
  headersHelper: v.optional(v.string()),
  timeout: v.optional(v.pipe(SCALAR, v.transform(Number))),
  tools: v.optional(v.unknown()),
};

export const SERVER: v.GenericSchema<unknown, ServerConfig> = fields(v.pipe(
  v.object(SERVER_KEYS),
  v.check(
    (server) => server.type === IN_PROGRAM || !!transportProblem(server) || !server.command !== !server.url,
    "needs either a command or a url",
  ),
));

/** Why deputy cannot speak to a server, if it cannot. */
export function transportProblem({ type }: ServerConfig): string | undefined {
  if (type === undefined || type === IN_PROGRAM || TRANSPORTS.includes(type)) return undefined;
  return `its transport ${JSON.stringify(type)} is not supported; deputy has ${TRANSPORTS.join(", ")}`;
}

/** Whether the entry's `tools` has a policy for `tool` other than allowing it. Such a tool is not offered. */
export function barsTool({ tools }: ServerConfig, tool: string): boolean {
  return [tools].flat().filter(isFields).some(({ name, permission_policy: own, org_max_permission: most }) =>
    name === tool && ((own ?? "always_allow") !== "always_allow" || (most ?? "allow") !== "allow")
  );
}

/** A key by which another product limits a server's tools or turns it off. deputy would offer them all. */
export function findLostLimit(given: unknown): Problem | undefined {
  for (const [key, value] of Object.entries(isFields(given) ? given : {})) {
    if ((key === "disabled" && value === true) || (key === "enabled" && value === false)) {
      return {
        at: [key],
        message: "does not turn a server off; remove the entry, or name it in disabledMcpjsonServers",
      };
    }
    const listsTools = Array.isArray(value) && value.some((name) => typeof name === "string" && name !== "*");
    if (listsTools && findRestriction(key, ["tools", "disallowedTools"])) {
      return { at: [key], message: "does not limit a server's tools; write mcp__SERVER__TOOL in permissions.deny" };
    }
  }
  return undefined;
}

/** What has no effect in a server's `entry`, which was parsed as `server`. */
export function serverWarnings(entry: unknown, server: ServerConfig): Problem[] {
  const given = asFields(entry);
  const problem = transportProblem(server);
  if (problem) return [{ at: ["type"], message: `leaves the server out: ${problem}` }];
  const isRead = (key: string): boolean => {
    if (key === "tools") return Array.isArray(given.tools) && given.tools.every(isFields);
    if (key === "name") return server.type === IN_PROGRAM;
    if (key === "timeout") return Number.isFinite(server.timeout);
    return Object.hasOwn(SERVER_KEYS, key) && (key !== "headersHelper" || !!server.url);
  };
  return Object.keys(given).filter((key) => !isRead(key))
    .map((key) => ({ at: [key], message: "is not supported in this server's entry, and has no effect" }));
}

/** Reads `.mcp.json` or `--mcp-config`, and adds to `diagnostics`. The `mcpServers` wrapper may be left out. */
export function parseServers(document: Document, diagnostics: Diagnostic[] = []): Record<string, ServerConfig> {
  const table = fields(v.record(v.string(), SERVER));
  const isWrapped = isFields(document.value) && "mcpServers" in document.value;
  const servers = isWrapped
    ? readShape(v.object({ mcpServers: table }), document).mcpServers
    : readShape(table, document);
  const given = asFields(isWrapped ? asFields(document.value).mcpServers : document.value);
  for (const [name, server] of Object.entries(servers)) {
    const entry = [...isWrapped ? ["mcpServers"] : [], name];
    const lost = findLostLimit(given[name]);
    if (lost) throw problemIn(document, { ...lost, at: [...entry, ...lost.at] });
    for (const { at, message } of serverWarnings(given[name], server)) {
      const keys = [...entry, ...at];
      const place = { path: document.path, line: document.lineOf(keys) };
      diagnostics.push({ ...place, severity: "warning", code: "mcp-server", message: `${keys.join(".")} ${message}` });
    }
  }
  return servers;
}
