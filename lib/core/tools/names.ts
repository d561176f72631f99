import { BadInput } from "../bad_input.ts";
import { OUTPUT_TOOL } from "./specs.ts";
import { type Tool, TOOLS } from "./table.ts";

export const BUILT_IN_NAMES: readonly string[] = Object.keys(TOOLS);

/** Each alias, with the usual name of its tool. */
export const TOOL_ALIASES: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries<Tool>(TOOLS).flatMap(([name, { aliases = [] }]) => aliases.map((alias) => [alias, name])),
);

const CANONICAL = new Map<string, string>([
  ...[...BUILT_IN_NAMES, OUTPUT_TOOL].map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries(TOOL_ALIASES).map(([alias, name]) => [alias.toLowerCase(), name] as const),
]);

/** The usual spelling of a built-in tool's name or alias, given in any case. Other names pass unchanged. */
export function canonicalName(name: string): string {
  return CANONICAL.get(name.toLowerCase()) ?? name;
}

export function isMcpName(name: string): boolean {
  return /^mcp__/i.test(name);
}

/** `mcp__SERVER__TOOL`, in the characters that the API accepts. `__` cannot occur in the server's part. */
export function mcpName(server: string, tool?: string): string {
  const prefix = `mcp__${server.replace(/[^\w-]/g, "_").replace(/_{2,}/g, "_")}`;
  return tool === undefined ? prefix : `${prefix}__${tool.replace(/[^\w-]/g, "_")}`.slice(0, 128);
}

/** A key that is unique to one server in the run. Inline servers of different agents may share a name. */
export function serverKey({ name, inline }: ServerRef): string {
  return `${inline?.owner ?? ""}/${name}`;
}

/** Whether a name in a rule or tool list, which may end in `*` or name a whole MCP server, covers `tool`. */
export function namesTool(pattern: string, tool: string): boolean {
  const [wanted, name] = [pattern.toLowerCase().replace(/[^\w*-]/g, "_"), tool.toLowerCase()];
  if (wanted === name) return true;
  if (wanted.endsWith("*")) return name.startsWith(wanted.slice(0, -1));
  return isMcpName(wanted) && wanted.split("__").length === 2 && name.startsWith(`${wanted}__`);
}

/** The built-in tools that `--tools` asks for; undefined for `default`, which is all of them. */
export function chosenTools(values: readonly string[], flag: string): string[] | undefined {
  const names = values.flatMap((value) => value.split(/[\s,]+/)).filter(Boolean).map(canonicalName);
  const stray = names.find((name) => !BUILT_IN_NAMES.includes(name) && name !== "default");
  if (stray) throw new BadInput(`${flag}: ${stray} is not a built-in tool; there are ${BUILT_IN_NAMES.join(", ")}`);
  return names.includes("default") ? undefined : names;
}

/** Names a server: one of the session's, or one that a definition starts for the agent `owner`. */
export interface ServerRef {
  name: string;
  inline?: { definition: string; owner: string };
  /** Where it starts, if its owner is isolated. */
  worktree?: string;
}
