import type { Rule } from "./rule.ts";
import { namesTool } from "../tools/names.ts";

/** The tools that one agent has. */
export interface ToolView {
  names: string[];
  /** Those of `names` that stay out of requests until `ToolSearch` loads them. */
  deferred: string[];
  /** The web tools among `names` that no tool list has asked for. They are offered only if a rule or the mode allows them. */
  unlisted?: string[];
  /** From entries such as `Bash(git diff *)`: a tool named here serves matching calls only. */
  only: Rule[];
  /** The `disallowedTools` of this agent and of all its ancestors. */
  denied: Rule[];
}

/** The tools that a session has. */
export type ToolRegistry = Pick<ToolView, "names" | "deferred" | "unlisted">;

/** An agent file's `tools` and `disallowedTools`, parsed. */
export interface ToolLists {
  /** Null when omitted. */
  tools: Rule[] | null;
  disallowedTools: Rule[];
}

/**
 * The tools of a child, from its definition's lists, its parent's view and what the session has registered.
 * `dropped` holds the entries that named nothing. A list in which nothing is left gives no tools, never all.
 */
export function sanitizeTools(
  { tools, disallowedTools }: ToolLists,
  parent: ToolView,
  registry: ToolRegistry,
): { view: ToolView; dropped: Rule[] } {
  const denied = [...parent.denied, ...disallowedTools];
  const entries = tools ?? [];
  const takesAll = tools === null || entries.some((entry) => entry.tool === "*");
  const listed = entries.filter((entry) => entry.tool !== "*");
  const isListed = (name: string): boolean => listed.some((entry) => namesTool(entry.tool, name));
  const isInherited = (name: string): boolean => takesAll && parent.names.includes(name);
  const isNamedOutright = (name: string): boolean =>
    listed.some(({ tool }) => tool.toLowerCase() === name.toLowerCase());

  const names = registry.names.filter((name) => (isListed(name) || isInherited(name)) && !removesTool(denied, name));
  const deferred = names.filter((name) =>
    (isInherited(name) ? parent : registry).deferred.includes(name) && !isNamedOutright(name)
  );
  const narrowed = listed.filter((entry) => entry.specifier !== undefined && !removesTool(listed, entry.tool));
  const only = [...takesAll ? parent.only.filter((rule) => !isListed(rule.tool)) : [], ...narrowed];
  const dropped = listed.filter((entry) => !registry.names.some((name) => namesTool(entry.tool, name)));
  const unlisted = parent.unlisted?.filter((name) => names.includes(name) && !isListed(name));
  return { view: { names, deferred, ...unlisted?.length && { unlisted }, only, denied }, dropped };
}

/** Whether one of `rules` names the whole of `tool`, not just some calls of it. */
export function removesTool(rules: readonly Rule[], tool: string): boolean {
  return rules.some((rule) => rule.specifier === undefined && namesTool(rule.tool, tool));
}
