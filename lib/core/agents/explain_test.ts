import assert from "node:assert/strict";
import { makeTestConfig, makeTestDefinition } from "../../testing/core_fixtures.ts";
import { explain } from "./explain.ts";

const FOLDERS = { cwd: "/w", root: "/w", home: "/h" };

Deno.test("each decision names what decided it", () => {
  const fields = "model: fast\ntools: Bash(ls *), Agent, Nope\npermissionMode: plan\nbackground: true\nmaxTurns: 2";
  const config = makeTestConfig({ "model-aliases": { fast: "haiku" }, "deputy.maxSpawns": 7 }, [
    makeTestDefinition("a", fields),
  ]);
  const { type, decisions, system_prompt } = explain("A", {}, config, FOLDERS);
  const wanted = {
    model: ["claude-haiku-5-5", "a.md:3, alias from settings.json:3, alias from built in"],
    tools: [["Agent", "Bash(ls *)"], "a.md:4"],
    dropped_tools: [["Nope"], "a.md:4"],
    mode: ["plan", "a.md:5"],
    lane: ["background", "a.md:6"],
    max_turns: [2, "a.md:7"],
    auto_release_ms: [7_200_000, "default"],
    max_spawns: [7, "settings.json:5"],
  };
  for (const [name, [value, from]] of Object.entries(wanted)) assert.deepEqual(decisions[name], { value, from });
  assert.equal(type, "a");
  assert.match(system_prompt, /^BODY\n[^]*## Available subagents[^]*- a: The a\./);
  assert.deepEqual(explain("a", { permissionMode: "acceptEdits" }, config, FOLDERS).decisions.mode, {
    value: "acceptEdits",
    from: "the parent's (--permission-mode)",
  });
});

Deno.test("reserved and bundled types are explained, and an unknown one is refused", () => {
  const config = makeTestConfig({}, [], { ANTHROPIC_MODEL: "opus" });
  const { dispatch, model } = explain("fork", {}, config, FOLDERS).decisions;
  assert.deepEqual([dispatch.value, model.value], ["fork", "claude-opus-5-6"]);
  assert.match(model.from, /ANTHROPIC_MODEL/);
  const { lane, tools, ttl_ms } = explain("explore", {}, config, FOLDERS).decisions;
  assert.deepEqual([lane.value, tools.value, ttl_ms.value], ["ephemeral", ["Read", "Grep", "Glob"], 900_000]);
  assert.throws(() => explain("a:b", {}, config, FOLDERS), /explore.*scoped id/);
});
