import { isTooDeep } from "../data.ts";
import { say } from "../text/wording.ts";
import type { ExternalTool } from "./specs.ts";

/** Drops the MCP tools that the API would reject even after repair, with a warning for each. */
export function offerableTools(listed: readonly ExternalTool[]): { tools: ExternalTool[]; warnings: string[] } {
  const tools = new Map<string, ExternalTool>();
  const warnings: string[] = [];
  for (const tool of listed) {
    const place = { tool: tool.mcp?.tool ?? tool.name, server: tool.mcp?.server.name ?? "", name: tool.name };
    if (tools.has(tool.name)) warnings.push(say("mcpNameTaken", place));
    else if (isTooDeep(tool.inputSchema)) warnings.push(say("mcpSchemaTooDeep", place));
    else tools.set(tool.name, tool);
  }
  return { tools: [...tools.values()], warnings };
}
