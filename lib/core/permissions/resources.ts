/** Rules for an MCP server's resources. Reading one needs no allow rule, but rules that forbid still hold. */
import { Buffer } from "node:buffer";
import { resolve } from "node:path";
import { mcpName } from "../tools/names.ts";
import { listsName, type Rule } from "./rule.ts";
import { rulesWithSpecifier, wholeToolRule } from "./scope.ts";

/** The first of `rules` that names the whole of `server`, as `mcp__db` does, or names it for `tool`. */
export function ruleOnServer(rules: readonly Rule[], tool: string, server: string): Rule | undefined {
  return wholeToolRule(rules, mcpName(server, "")) ??
    rulesWithSpecifier(rules, [tool]).find((rule) => listsName(rule.specifier, server));
}

/** The path that a `file:` URI names. A server may ignore the host, so that is ignored here too. */
export function fileOfUri(uri: unknown): string | undefined {
  const url = URL.canParse(String(uri)) ? new URL(String(uri)) : undefined;
  if (url?.protocol !== "file:") return undefined;
  // `decodeURIComponent` would throw on a stray `%`.
  const decode = (escapes: string): string => Buffer.from(escapes.replaceAll("%", ""), "hex").toString();
  return resolve("/", url.pathname.replace(/(?:%[\da-f]{2})+/gi, decode));
}
