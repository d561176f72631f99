import assert from "node:assert/strict";
import { makeTestConfig, makeTestDefinition } from "../../testing/core_fixtures.ts";
import { BUNDLED } from "../definitions/bundled.ts";
import { lintDefinition } from "./lint.ts";

const config = { ...makeTestConfig(), mcpServers: ["db"] };

Deno.test("each surprise has a code, a line and a fix", () => {
  const rows = [
    ["a", "tools: Read, mcp__db__query, mcp__db, Task", []],
    ["a", "tools: Read, Grpe", ["unknown-tool"]],
    ["a", "tools: mcp__gone__x", ["unknown-server", "no-tools"]],
    ["a", "tools: Read, mcp__", ["unknown-server"]],
    ["a", "tools: Read\ndisallowedTools: Read", ["no-tools"]],
    ["a", "tools: WebSearch", []],
    ["code-reviewer", "tools: Read, Edit(*.md)", ["reviewer-can-write"]],
    ["code-reviewer", "tools: *", ["reviewer-can-write"]],
    ["code-reviewer", "tools: Read, Bash(git diff *)", []],
    ["code-reviewer", "disallowedTools: Write, Edit, Bash", []],
    ["a", "permissionMode: acceptEdits", ["widens-mode"]],
    ["a", "permissionMode: bypassPermissions", ["widens-mode"]],
    ["a", "isolation: worktree\nephemeral: true", ["ephemeral"]],
    ["explore", "isolation: worktree", ["ephemeral"]],
    ["a", "skills: gone", ["unknown-skill"]],
    ["a", "mcpServers: [db, gone]", ["unknown-server"]],
    ["a", "model: sonet", ["unknown-model"]],
    ["a", "model: inherit", []],
  ];
  for (const [name, fields, codes] of rows) {
    const found = lintDefinition(makeTestDefinition(name, fields), config);
    assert.deepEqual(found.map(({ code }) => code), codes, fields);
    assert.ok(found.every(({ line, fix }) => line === 3 && fix), fields);
  }
  assert.equal(lintDefinition(makeTestDefinition("a", "", ""), config)[0].code, "no-body");
});

Deno.test("the bundled agents are clean", () => {
  assert.deepEqual(BUNDLED.flatMap((agent) => lintDefinition(agent, { ...config, mcpServers: ["serena"] })), []);
});
