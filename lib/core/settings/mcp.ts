import * as v from "npm:valibot@1.6.0";
import { type Document, isFields } from "../data.ts";
import type { ConfigOwner } from "../hooks/config.ts";
import { fields, readShape } from "../documents/shape.ts";

/** How to reach an MCP server. `env` and `headers` may hold secrets: none of this enters a journal. */
export interface ServerConfig extends ConfigOwner {
  type?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
}

/** Names a server: one of the session's, or one that a definition starts for the agent `owner`. */
export interface ServerRef {
  name: string;
  inline?: { definition: string; owner: string };
  /** Where it starts, if its owner is isolated. */
  worktree?: string;
}

const SCALAR = v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String));
export const STRING_TABLE: v.GenericSchema<unknown, Record<string, string>> = fields(v.record(v.string(), SCALAR));

export const SERVER: v.GenericSchema<unknown, ServerConfig> = fields(v.pipe(
  v.object({
    type: v.optional(v.picklist(["stdio", "http", "streamable-http", "sse"])),
    command: v.optional(v.string()),
    args: v.optional(v.array(SCALAR)),
    env: v.optional(STRING_TABLE),
    url: v.optional(v.string()),
    headers: v.optional(STRING_TABLE),
  }),
  v.check(({ command, url }) => !command !== !url, "needs either a command or a url"),
));

/** Reads `.mcp.json` or `--mcp-config`. The `mcpServers` wrapper may be left out. */
export function parseServers(document: Document): Record<string, ServerConfig> {
  const table = fields(v.record(v.string(), SERVER));
  const isWrapped = isFields(document.value) && "mcpServers" in document.value;
  return isWrapped ? readShape(v.object({ mcpServers: table }), document).mcpServers : readShape(table, document);
}
