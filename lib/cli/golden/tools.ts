/** Which of an agent's tools a transcript pins, so that a tool which a later release adds fails no case. */
import { wholeToolRule } from "../../core/permissions/scope.ts";
import type { Start } from "../../core/runs/start.ts";
import { isMcpName } from "../../core/tools/names.ts";
import { WEB_TOOLS } from "../../core/tools/table.ts";

/** The built-in tools that formats 1 and 2 know, in a transcript's order. Adding one would fail users' cases. */
const KNOWN_TOOLS = [
  "Agent",
  "Read",
  "Grep",
  "Glob",
  "Write",
  "Edit",
  "Bash",
  "Skill",
  "SendMessage",
  "TaskStop",
  "ListAgents",
  "ReleaseAgent",
  "handoff_put",
  "handoff_get",
  "WebSearch",
  "WebFetch",
  "ToolSearch",
  "StructuredOutput",
];

/** What the requests in older journals call the web tools. */
const REQUEST_NAMES = new Map([["web_search", "WebSearch"], ["web_fetch", "WebFetch"]]);

export function pinnedTools(offered: readonly string[]): string[] {
  const names = offered.map((name) => REQUEST_NAMES.get(name) ?? name);
  return [...KNOWN_TOOLS.filter((name) => names.includes(name)), ...names.filter(isMcpName).sort()];
}

/** A web tool is pinned only where an allow rule names it, however else an agent came by it. */
export function isPinnedUnder({ allow, ask }: Start["config"]["policy"], name: string): boolean {
  return !WEB_TOOLS.includes(name) || (allow.some(({ tool }) => tool === name) && !wholeToolRule(ask, name));
}

/**
 * The other tools that the user lists for an agent, in its file or with `--tools`. They are pinned even if deputy lacks
 * them, so editing the list changes the transcript, and upgrading to a release that has the tool does not.
 */
export function laterToolsListed(id: string, type: string, { config, options }: Start): string[] {
  const definition = config.definitions.find(({ name }) => name === type);
  const inFile = definition?.source === "bundled" ? [] : definition?.tools?.map(({ tool }) => tool) ?? [];
  const names = new Set([...inFile, ...id === "0" ? options.tools ?? [] : []]);
  return [...names].filter((name) => name !== "*" && !KNOWN_TOOLS.includes(name) && !isMcpName(name)).sort();
}
