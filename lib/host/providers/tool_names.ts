/** OpenAI's APIs take tool names of at most 64 characters, and an MCP tool's is often longer. */
import { fingerprintPrefix } from "../../core/models/thinking.ts";
import type { WireTool } from "../../core/tools/specs.ts";

const MAX_NAME_CHARS = 64;

/** The name to send. A long one keeps its start and its end, which names the tool, around a hash of the whole. */
export function shortenToolName(name: string): string {
  if (name.length <= MAX_NAME_CHARS) return name;
  const head = `${name.slice(0, 20)}_${fingerprintPrefix(name)}_`;
  return head + name.slice(head.length - MAX_NAME_CHARS);
}

/** The full name of the tool that a model called as `called`. */
export function restoreToolName(called: string, tools: readonly WireTool[]): string {
  return tools.find(({ name }) => shortenToolName(name) === called)?.name ?? called;
}
