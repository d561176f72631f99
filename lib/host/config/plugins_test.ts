import assert from "node:assert/strict";
import { call, Workbench } from "../../testing/workbench.ts";
import { loadConfig } from "./load.ts";

const MANIFEST = "../kit/.claude-plugin/plugin.json";
const guard = (command) => ({ PreToolUse: [{ hooks: [{ type: "command", command }] }] });
const load = (w, rest = {}) =>
  loadConfig(
    {
      ...{ settingSources: [], settings: [], mcpConfigs: [], addDirs: [], allowedTools: [], disallowedTools: [] },
      ...{ cwd: w.work, pluginDirs: [w.path("../kit")], ...rest },
    },
    w.env,
    { kind: "run" },
  );

Deno.test("a plugin's hooks and servers come from the default files, named files and inline tables, each once", async () => {
  using w = new Workbench();
  w.write({
    [MANIFEST]: {
      hooks: ["./hooks/hooks.json", "./more.json", guard("inline"), { hooks: guard("wrapped") }],
      mcpServers: { b: { command: "b" } },
    },
    "../kit/hooks/hooks.json": { hooks: guard("usual") },
    "../kit/more.json": { hooks: guard("named") },
    "../kit/.mcp.json": { a: { command: "a" } },
  });
  const { config, serverConfig } = await load(w);
  assert.deepEqual(config.policy.hooks.map(({ command }) => command), ["usual", "named", "inline", "wrapped"]);
  assert.deepEqual(config.mcpServers, ["plugin:kit:a", "plugin:kit:b"]);
  assert.equal(serverConfig({ name: "plugin:kit:b" }).pluginDir, `${w.root}/kit`);
  assert.deepEqual((await load(w, { strictMcpConfig: true })).config.mcpServers, []);
});

Deno.test("a guard in a manifest blocks, and what is not supported is named", async () => {
  using w = new Workbench();
  w.write({
    [MANIFEST]: { version: "1", lspServers: "./x", hooks: guard("exit 2") },
    "../kit/output-styles/a.md": "A",
  });
  const main = [call("Write", { file_path: "a", content: "" }), "Done."];
  const ran = await w.run({ main }, "--allowedTools", "Write", "--plugin-dir", w.path("../kit"));
  assert.deepEqual([ran.code, w.has("a"), /version/.test(ran.stderr)], [0, false, false]);
  assert.match(ran.stderr, /lspServers is not supported[^]*output-styles is not supported/);
});

Deno.test("a manifest whose guards would be lost is refused, and so is a marketplace", async () => {
  using w = new Workbench();
  w.write({ "../kit/.claude-plugin/marketplace.json": {}, "../outside.json": {} });
  await assert.rejects(load(w), /is a marketplace/);
  for (
    const manifest of [{ hooks: "./gone.json" }, { hooks: "../outside.json" }, { Hooks: guard("x") }, { hooks: 1 }]
  ) {
    w.write({ [MANIFEST]: manifest });
    await assert.rejects(load(w), /plugin\.json:\d+: hooks /i);
  }
});

Deno.test("a manifest names commands and skills by path, or commands in a table", async () => {
  using w = new Workbench();
  w.write({ "../kit/own/a.md": "Do a.", "../kit/commands/usual.md": "Usual.", "../kit/more/s/SKILL.md": "Skill." });
  const listed = async (manifest) => {
    w.write({ [MANIFEST]: manifest });
    return (await load(w)).config.skills.map(({ names, description }) => `${names[0]} ${description}`.trim());
  };
  assert.deepEqual(await listed({ commands: ["./own"], skills: "./more" }), ["kit:s", "kit:a"]);
  const commands = { first: { source: "./own/a.md", description: "One" }, second: { content: "Do b." } };
  assert.deepEqual(await listed({ commands }), ["kit:first One", "kit:second"]);
});
