import type { KeyPath } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import type { ConfigOwner } from "../hooks/config.ts";
import type { ServerConfig } from "./mcp_servers.ts";
import type { FrontmatterEntry } from "./frontmatter.ts";

/** What the reader of one field is given. `at` leads to a value inside the field's. */
export interface FieldContext {
  owner: ConfigOwner;
  servers: Record<string, ServerConfig>;
  /** Records that `outputSchema` is a path, for the caller to read. */
  setSchemaPath(path: string): void;
  origin(at?: KeyPath): string;
  error(message: string, at?: KeyPath): undefined;
  warn(code: string, message: string, at?: KeyPath): undefined;
}

/** What reading a file's fields yields besides their values. */
export interface Collected {
  diagnostics: Diagnostic[];
  /** Inline MCP servers. They may hold secrets, so they stay out of the definition. */
  servers: Record<string, ServerConfig>;
  /** Set when `outputSchema` is a path. */
  schemaPath?: string;
}

/** The context for one entry of an agent's or a command's file. Messages call the field `name`. */
export function fieldContext(
  name: string,
  entry: FrontmatterEntry,
  { path, projectDir, pluginDir }: ConfigOwner & { path: string },
  collected: Collected,
): FieldContext {
  const lineOf = (at: KeyPath): number => (at.length ? entry.lineOf?.(at) : undefined) ?? entry.line;
  const report = (severity: Diagnostic["severity"], code: string, problem: string, at: KeyPath = []): undefined => {
    const message = `${[name, ...at].join(".")} ${problem}`;
    collected.diagnostics.push({ path, line: lineOf(at), severity, code, message });
  };
  return {
    owner: { projectDir, pluginDir },
    servers: collected.servers,
    setSchemaPath: (schemaPath) => collected.schemaPath = schemaPath,
    origin: (at = []) => `${path}:${lineOf(at)}`,
    error: (message, at) => report("error", "bad-value", message, at),
    warn: (code, message, at) => report("warning", code, message, at),
  };
}
