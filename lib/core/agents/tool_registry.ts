import type { Config } from "../runs/config.ts";
import { isMcpName } from "../tools/names.ts";
import { removesTool, type ToolRegistry } from "../permissions/sanitize.ts";
import type { ExternalTool } from "../tools/specs.ts";
import { builtInTool, toolsWhere, WEB_TOOLS } from "../tools/table.ts";

/** @limit MCP: With more than {value} tools, the model loads them through `ToolSearch` (`deputy.deferMcpTools`). */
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
  const builtIn = toolsWhere(({ feature, runsIn }) => runsIn === "mcp" ? withResources : !feature || features[feature])
    .filter((name) =>
      (!chosen || chosen.includes(name)) && (!builtInTool(name)?.jobKind || isAllowedByName(name, policy))
    );
  const names = [...new Set([...builtIn, ...external.map(({ name }) => name)])].filter((name) =>
    !removesTool(policy.deny, name)
  );
  return {
    names,
    deferred: listDeferredTools(names.filter(isMcpName), features),
    unlisted: chosen ? [] : [...WEB_TOOLS],
  };
}

/** Whether an allow rule is for this very tool. A wildcard does not count. */
export function isAllowedByName(tool: string, { allow }: Config["policy"]): boolean {
  return allow.some((rule) => rule.tool === tool);
}
