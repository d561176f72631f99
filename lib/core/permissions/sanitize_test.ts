import assert from "node:assert/strict";
import { makeTestConfig } from "../../testing/core_fixtures.ts";
import { arbitraries, fc } from "../../testing/mod.ts";
import { parseRule, ruleText, splitRules } from "./rule.ts";
import { namesTool } from "../tools/names.ts";
import { registerTools } from "../agents/tool_registry.ts";
import { sanitizeTools } from "./sanitize.ts";

const MCP = ["mcp__kit__shout", "mcp__kit__reverse", "mcp__kitten__purr"];
const REGISTRY = { names: ["Agent", "Read", "Bash", ...MCP], deferred: MCP };
const ROOT = { ...REGISTRY, only: [], denied: [] };

const rules = (list) => splitRules(list).map((text) => parseRule(text));
const child = (tools, disallowed = "", parent = ROOT) =>
  sanitizeTools({ tools: tools === null ? null : rules(tools), disallowedTools: rules(disallowed) }, parent, REGISTRY);

Deno.test("a list gives only what it names, and nothing left means no tools", () => {
  const rows = [
    [null, REGISTRY.names, []],
    ["Read, *", REGISTRY.names, []],
    ["", [], []],
    ["read, Task, LS", ["Agent", "Read"], ["LS"]],
    ["mcp__, mcp__gone__x, Nope", [], ["mcp__", "mcp__gone__x", "Nope"]],
    ["mcp__kit", MCP.slice(0, 2), []],
    ["mcp__kit__*", MCP.slice(0, 2), []],
  ];
  for (const [tools, ...wanted] of rows) {
    const { view, dropped } = child(tools);
    assert.deepEqual([view.names, dropped.map(ruleText)], wanted, tools);
  }
});

Deno.test("a deferred tool named outright is preloaded; a wildcard only restricts", () => {
  assert.deepEqual(child("mcp__kit__*, mcp__kit__shout").view.deferred, ["mcp__kit__reverse"]);
});

Deno.test("patterns narrow a tool, and pass down with the parent's view", () => {
  const { view } = child("Bash(git *), Agent(a), Agent", "Bash(git push *)");
  assert.deepEqual([view.names, view.only.map(ruleText)], [["Agent", "Bash"], ["Bash(git *)"]]);
  assert.deepEqual(child(null, "", view).view, view);
  assert.deepEqual(child("Bash", "", view).view.denied.map(ruleText), ["Bash(git push *)"]);
});

Deno.test("no descendant gains what it did not list, or what a deny rule or an ancestor removed", async () => {
  const chain = fc.array(arbitraries.definition, { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.property(fc.array(arbitraries.ruleText, { maxLength: 3 }), chain, (deny, chain) => {
      const config = makeTestConfig({ permissions: { deny } });
      const registry = registerTools(config, undefined, MCP.map((name) => ({ name })));
      let [parent, barred] = [{ ...registry, only: [], denied: [] }, config.policy.deny];
      for (const definition of chain) {
        const { view } = sanitizeTools(definition, parent, registry);
        barred = [...barred, ...definition.disallowedTools];
        for (const name of view.names) {
          assert.ok(definition.tools?.some(({ tool }) => namesTool(tool, name)) ?? parent.names.includes(name));
          assert.ok(!barred.some(({ tool, specifier }) => !specifier && namesTool(tool, name)));
        }
        assert.ok(view.deferred.every((name) => view.names.includes(name)));
        parent = view;
      }
    }),
    { seed: 9, numRuns: 200 },
  );
});
