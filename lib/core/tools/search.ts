import type { ExternalTool } from "./specs.ts";

/** The tools that a `ToolSearch` query asks for: `select:A,B` by name, anything else by keywords, best first. */
export function searchTools(tools: readonly ExternalTool[], query: string, most: number): ExternalTool[] {
  const words = query.toLowerCase().replace(/^select:/, "").split(/[\s,+]+/).filter(Boolean);
  if (/^select:/i.test(query)) return tools.filter((tool) => words.includes(tool.name.toLowerCase()));
  const hits = (text: string): number => words.filter((word) => text.toLowerCase().includes(word)).length;
  return tools.map((tool) => ({ tool, score: 3 * hits(tool.name) + hits(tool.description) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, most)
    .map(({ tool }) => tool);
}
