import assert from "node:assert/strict";
import { makeTestLayer } from "../../testing/core_fixtures.ts";
import { fc } from "../../testing/mod.ts";
import { parseJson } from "../documents/json.ts";
import { parseServers } from "../definitions/mcp_servers.ts";

Deno.test("a malformed or misplaced setting is refused with its line", () => {
  const rows = [
    [[], "1: the file must be an object"],
    [{ permissions: { deny: "Bash" } }, "3: permissions.deny must be"],
    [{ permissions: { deny: ["Read", "Bash(rm"] } }, "5: permissions.deny.1"],
    [{ permissions: { denny: [] } }, "3: permissions.denny is not a setting; write deny"],
    [{ permissions: { defaultMode: "yolo" } }, "3: permissions.defaultMode"],
    [{ Permissions: {} }, "2: Permissions is not a setting"],
    [{ modelAliases: {} }, "2: modelAliases is not a setting; write model-aliases"],
    [{ deny: ["Bash"] }, "2: deny has no effect here; write permissions.deny"],
    [{ PreToolUse: [] }, "2: PreToolUse has no effect here"],
    [{ hooks: { Stop: 1 } }, "3: hooks.Stop"],
    [{ model: "a", "deputy.maxSpawns": -1 }, "3: deputy.maxSpawns must be a whole number"],
    [{ deputy: { maxSpawns: 1 }, "deputy.maxSpawns": 2 }, "5: deputy.maxSpawns clashes"],
    [{ deputy: { prices: { m: { input: 1 } } } }, "4: deputy.prices.m.output is missing"],
    [{ deputy: { providers: { p: { baseURL: "x", apiKeyEnv: "K" } } } }, "5: deputy.providers.p.baseURL"],
    [{ deputy: { providers: { p: { api: "assistants", kind: "openai" } } } }, "5: deputy.providers.p.api"],
    [{ deputy: { providers: { p: { kind: "vertex", api: "chat" } } } }, "4: deputy.providers.p has api"],
  ];
  for (const [settings, wanted] of rows) {
    assert.throws(() => makeTestLayer(settings, "s"), ({ message }) => message.startsWith(`s:${wanted}`), wanted);
  }
});

Deno.test("other products' keys pass, and doubtful ones warn", () => {
  assert.deepEqual(makeTestLayer({ $schema: "x", statusLine: {}, hooks: [], permissions: null }).warnings, []);
  const { warnings } = makeTestLayer({ disableAllHooks: true, permissions: { allow: ["Wrte"] } });
  assert.deepEqual(warnings.map(({ line }) => line), [5]);
});

Deno.test("any JSON is read, or refused as bad input", async () => {
  const key = fc.constantFrom(
    ..."permissions hooks deputy model-aliases env deny Stop prices model deputy.prices constructor".split(" "),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 1, "Bash", true),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(key, tie("value"), { maxKeys: 2 }),
    ),
  }));
  await fc.assert(
    fc.property(fc.dictionary(key, value, { maxKeys: 2 }), (settings) => {
      try {
        makeTestLayer(settings, "s");
      } catch (error) {
        assert.match(String(error), /^BadInput: s:\d+: /);
      }
    }),
    { seed: 10, numRuns: 500 },
  );
});

Deno.test("MCP servers are read with or without their wrapper", () => {
  const parse = (value) => parseServers(parseJson(JSON.stringify(value), "m"));
  for (const wrap of [(table) => table, (mcpServers) => ({ mcpServers })]) {
    assert.deepEqual(parse(wrap({ a: { command: "x", args: [1] } })), { a: { command: "x", args: ["1"] } });
    assert.throws(() => parse(wrap({ a: {} })), /m:1: .*a needs either a command or a url/);
  }
});
