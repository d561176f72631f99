import type { Config } from "../runs/config.ts";
import { wholeToolRule } from "../permissions/scope.ts";
import { isMcpName } from "../tools/names.ts";
import { removesTool, type ToolRegistry } from "../permissions/sanitize.ts";
import { type ExternalTool, SERVER_TOOLS, type WireTool } from "../tools/specs.ts";
import { toolsWhere } from "../tools/table.ts";

const MAX_MCP_TOOLS_LOADED = 30;

/** The MCP tools to leave out of requests until `ToolSearch` loads them: all of `names`, or none. */
export function listDeferredTools(names: string[], { deferMcpTools }: Config["features"]): string[] {
  return deferMcpTools ?? names.length > MAX_MCP_TOOLS_LOADED ? names : [];
}

/** The tools that a session has: `chosen` is `--tools`. A deny rule for a whole tool removes it. */
export function registerTools(
  config: Config,
  chosen: string[] | undefined,
  external: readonly ExternalTool[],
  { withResources = false } = {},
): ToolRegistry {
  const { policy, features } = config;
  const builtIn = [
    ...toolsWhere(({ feature, runsIn }) => runsIn === "mcp" ? withResources : !feature || features[feature]),
    ...Object.keys(SERVER_TOOLS).filter((name) => serverTool(name, config)),
  ].filter((name) => !chosen || chosen.includes(name));
  const names = [...new Set([...builtIn, ...external.map(({ name }) => name)])].filter((name) =>
    !removesTool(policy.deny, name)
  );
  return { names, deferred: listDeferredTools(names.filter(isMcpName), features) };
}

/**
 * A tool that runs inside the API, if an allow rule names it. No call can be judged here, so the domains of the rules
 * go to the API. `own` adds an agent's own restrictions.
 */
export function serverTool(
  name: string,
  { policy }: Config,
  own: Pick<Config["policy"], "allow" | "deny"> = { allow: [], deny: [] },
): WireTool & { allowed_domains?: string[]; blocked_domains?: string[] } | undefined {
  const barred = [...policy.deny, ...policy.ask, ...own.deny];
  const domainsIn = (rules: typeof barred): string[] =>
    rules.filter((rule) => rule.tool === name).flatMap((rule) => rule.specifier?.replace(/^domain:(\*\.)?/, "") ?? "*");
  const under = (domain: string, parent: string): boolean => parent === "*" || `.${domain}`.endsWith(`.${parent}`);
  const [granted, listed, blocked] = [domainsIn(policy.allow), domainsIn(own.allow), domainsIn(barred)];
  const tool = SERVER_TOOLS[name];
  if (!tool || !granted.length || wholeToolRule(barred, name) || blocked.includes("*")) return undefined;
  const wanted = listed.length ? listed.filter((domain) => granted.some((parent) => under(domain, parent))) : granted;
  if (wanted.includes("*")) return { ...tool, ...blocked.length && { blocked_domains: blocked } };
  // The API takes one list or the other, and a domain there covers its subdomains.
  const allowed = wanted.filter((domain) => !blocked.some((other) => under(domain, other) || under(other, domain)));
  return allowed.length ? { ...tool, allowed_domains: allowed } : undefined;
}
