import assert from "node:assert/strict";
import { mcpName } from "./names.ts";
import { offerableTools } from "./offerable.ts";

Deno.test("an MCP tool that cannot be offered is left out with a warning", () => {
  const tool = (name, inputSchema = {}) => (
    { name: mcpName("kit", name), inputSchema, mcp: { server: { name: "kit" }, tool: name } }
  );
  const deep = Array.from({ length: 2000 }).reduce((inner) => ({ not: inner }), {});
  const { tools, warnings } = offerableTools([tool("a_b"), tool("a.b"), tool("deep", deep), tool("c")]);
  assert.deepEqual(tools.map(({ mcp }) => mcp.tool), ["a_b", "c"]);
  assert.match(warnings.join("\n"), /^tool a\.b of MCP server kit .*mcp__kit__a_b.*\ntool deep .*too deep/);
});
