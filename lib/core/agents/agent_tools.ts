import type { Config } from "../runs/config.ts";
import type { Definition } from "../definitions/definition.ts";
import type { LastingState } from "../runs/history.ts";
import type { Rule } from "../permissions/rule.ts";
import type { Scope } from "../permissions/scope.ts";
import { mcpName, namesTool } from "../tools/names.ts";
import { listDeferredTools } from "./tool_registry.ts";
import {
  removesTool,
  sanitizeTools,
  type ToolLists,
  type ToolRegistry,
  type ToolView,
} from "../permissions/sanitize.ts";
import type { ExternalTool } from "../tools/specs.ts";
import { builtInTool } from "../tools/table.ts";

export const TOOL_SEARCH = "ToolSearch";

type Tools = Pick<LastingState, "tools" | "ownTools">;

export interface NewAgent {
  definition?: Definition;
  /** Replaces the definition's tool lists. */
  lists?: ToolLists;
  /** The tools of its own inline MCP servers. */
  inline: ExternalTool[];
  /** Absent for the main agent. */
  parent?: Tools;
  depth: number;
}

/** The tools that a new agent gets. `dropped` holds the entries of its list that named nothing. */
export function agentTools(
  { definition, lists, inline, parent, depth }: NewAgent,
  registry: ToolRegistry,
  { policy, features, limits }: Config,
): Tools & { dropped: Rule[] } {
  const ownTools = [...inline, ...parent?.ownTools ?? []];
  const inlineNames = inline.map(({ name }) => name).filter((name) => !removesTool(policy.deny, name));
  const base: ToolView = parent?.tools ?? { ...registry, only: [], denied: [] };
  // A definition gets the servers that it names, even if its parent lacks them.
  const ofNamedServers = registry.names.filter((name) =>
    !base.names.includes(name) && definition?.mcpServers.some((server) => namesTool(mcpName(server.name), name))
  );
  const inherited = {
    ...base,
    names: [...base.names, ...ofNamedServers, ...inlineNames],
    deferred: [
      ...base.deferred,
      ...ofNamedServers.filter((name) => registry.deferred.includes(name)),
      ...listDeferredTools(inlineNames, features),
    ],
  };
  const known = {
    names: [...new Set([...registry.names, ...ownTools.map(({ name }) => name)])],
    deferred: [...registry.deferred, ...inherited.deferred],
  };
  const wanted = lists ?? definition ?? { tools: null, disallowedTools: [] };
  const { view, dropped } = sanitizeTools(wanted, inherited, known);
  const names = view.names.filter((name) => {
    const { access, jobKind } = builtInTool(name) ?? {};
    return jobKind ? depth === 0 : access !== "agents" || depth < limits.depth;
  });
  return { tools: { ...view, names }, ownTools, dropped };
}

/** The tools that an agent has now. `hasResources`: one of its MCP servers offers resources. */
export function usableTools(
  { tools, ownTools, offered }: Tools & { offered?: readonly string[] },
  registry: ToolRegistry,
  { policy }: Config,
  hasResources: boolean,
  scope: Pick<Scope, "allow" | "mode">,
): string[] {
  const exists = (name: string): boolean =>
    registry.names.includes(name) || (ownTools.some((tool) => tool.name === name) && !removesTool(policy.deny, name));
  const names = tools.names.filter((name) =>
    name !== TOOL_SEARCH && exists(name) && isWanted(name, tools, scope) &&
    (hasResources || builtInTool(name)?.runsIn !== "mcp")
  );
  // Keep ToolSearch listed even when every tool is loaded: earlier messages call it.
  const canSearch = names.some((name) => tools.deferred.includes(name)) || offered?.includes(TOOL_SEARCH);
  return canSearch ? [...names, TOOL_SEARCH] : names;
}

/** Each tool costs tokens in every request, so a web tool is left out until a list, a rule or the mode calls for it. */
export function isWanted(
  name: string,
  { unlisted }: ToolView,
  { allow, mode }: Pick<Scope, "allow" | "mode">,
): boolean {
  return !unlisted?.includes(name) || mode === "bypassPermissions" || allow.some(({ tool }) => namesTool(tool, name));
}
