import assert from "node:assert/strict";
import { makeTestConfig } from "../../testing/core_fixtures.ts";
import { chosenTools, mcpName } from "../tools/names.ts";
import { registerTools } from "./tool_registry.ts";
import { searchTools } from "../tools/search.ts";

const mcpTools = (length) => Array.from({ length }, (_, i) => ({ name: mcpName("my kit", `t.${i}`) }));

Deno.test("--tools, whole-tool deny rules and settings decide what is registered", () => {
  const names = (settings, chosen) => registerTools(makeTestConfig(settings), chosen, mcpTools(1)).names;
  const chosen = chosenTools(["read,Task", "Bash"], "--tools");
  assert.deepEqual(names({ permissions: { deny: ["Bash", "Read(a)"] } }, chosen), [
    "Agent",
    "Read",
    "mcp__my_kit__t_0",
  ]);
  assert.ok(names({}).includes("handoff_put") && !names({ "cc-handoff.enabled": false }).includes("handoff_put"));
  assert.deepEqual([chosenTools(["default"], "--tools"), chosenTools([""], "--tools")], [undefined, []]);
  assert.throws(() => chosenTools(["Raed"], "--tools"), /--tools: Raed is not a built-in tool/);
});

Deno.test("MCP tools are deferred past 30, or by the setting", () => {
  const deferred = (count, deputy = {}) =>
    registerTools(makeTestConfig({ deputy }), undefined, mcpTools(count)).deferred.length;
  assert.deepEqual([deferred(30), deferred(31), deferred(1, { deferMcpTools: true })], [0, 31, 1]);
});

Deno.test("ToolSearch selects by name, or ranks by keywords", () => {
  const tools = [{ name: "mcp__a__post", description: "Sends mail" }, { name: "mcp__a__mail", description: "" }];
  const found = (query, most = 5) => searchTools(tools, query, most).map(({ name }) => name.slice(8));
  assert.deepEqual([found("select:mcp__a__post"), found("MAIL"), found("mail", 1), found("x")], [
    ["post"],
    ["mail", "post"],
    ["mail"],
    [],
  ]);
});
