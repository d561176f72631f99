// Shapes that public setups have: each is honoured or named.
import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { loadConfig } from "./load.ts";

const load = (w, rest = {}, env = {}) =>
  loadConfig(
    {
      ...{
        settingSources: ["project"],
        settings: [],
        mcpConfigs: [],
        addDirs: [],
        allowedTools: [],
        disallowedTools: [],
      },
      ...{ cwd: w.work, pluginDirs: [w.path("../kit")], ...rest },
    },
    { ...w.env, ...env },
    { kind: "run" },
  );
const said = (w, diagnostics, code) =>
  diagnostics.filter((one) => one.code === code).map(({ path }) => path.slice(w.root.length + 1)).sort();

Deno.test("a plugin's folder is filled in its agents and in the skills that they preload", async () => {
  using w = new Workbench();
  const agent = "---\ndescription: A\nskills: kit:s\n---\nRun ${CLAUDE_PLUGIN_ROOT}/a";
  w.write({
    "../kit/agents/a.md": agent,
    "../kit/skills/s/SKILL.md": "See ${CLAUDE_PLUGIN_ROOT}/b",
    ".claude/agents/own.md": agent,
  });
  const { definitions, skills } = (await load(w)).config;
  const bodyOf = (name) => definitions.find((one) => one.name === name).body;
  assert.deepEqual(
    [bodyOf("kit:a"), skills[0].body, bodyOf("own")],
    [`Run ${w.root}/kit/a`, `See ${w.root}/kit/b`, "Run ${CLAUDE_PLUGIN_ROOT}/a"],
  );
});

Deno.test("a placeholder that gets no value is named in each kind of part", async () => {
  using w = new Workbench();
  w.write({
    "../kit/agents/a.md": "---\ndescription: A\n---\n${user_config.a} ${user_config.b}",
    "../kit/commands/c.md": "First.\nKeep it in ${CLAUDE_PLUGIN_DATA}.",
    "../kit/hooks/hooks.json": {
      hooks: { Stop: [{ hooks: [{ type: "command", command: "$CLAUDE_PLUGIN_DATA/x" }] }] },
    },
    "../kit/.mcp.json": { a: { command: "a", args: ["${user_config.root}"] } },
  });
  const { diagnostics, commands } = await load(w);
  assert.deepEqual(said(w, diagnostics, "placeholder"), ["kit/.mcp.json", "kit/agents/a.md", "kit/hooks/hooks.json"]);
  assert.match(commands.load("kit:c").warnings.join(), /c\.md:2: \$\{CLAUDE_PLUGIN_DATA\} is not supported/);
});

Deno.test("what has no effect in a plugin's server is named", async () => {
  using w = new Workbench();
  w.write({ "../kit/.mcp.json": { a: { type: "http", url: "http://127.0.0.1:1", oauth: {} } } });
  assert.deepEqual(said(w, (await load(w)).diagnostics, "mcp-server"), ["kit/.mcp.json"]);
});

Deno.test("a plugin that brings nothing is named, and one may be a single skill", async () => {
  using w = new Workbench();
  w.write({ "../kit/README.md": "Kit." });
  assert.deepEqual(said(w, (await load(w)).diagnostics, "plugin"), ["kit"]);
  w.write({ "../kit/SKILL.md": "---\nname: tidy\n---\nTidy." });
  const { config, diagnostics } = await load(w);
  assert.deepEqual([config.skills.map(({ names }) => names[0]), diagnostics], [["kit:tidy"], []]);
});

Deno.test("skills that lie too deep, and a command that its neighbour hides, are named", async () => {
  using w = new Workbench();
  w.write({
    ".claude/skills/group/deep/SKILL.md": "Deep.",
    ".claude/skills/notes/a.md": "No skill.",
    ".claude/skills/same/SKILL.md": "Skill.",
    ".claude/skills/same/example/SKILL.md": "Part of the skill.",
    ".claude/commands/same.md": "Command.",
    "../kit/.claude-plugin/plugin.json": { skills: "./skills/group" },
    "../kit/skills/group/same/SKILL.md": "Named by the manifest.",
  });
  const { diagnostics } = await load(w);
  assert.deepEqual(diagnostics.map(({ path, code }) => [path, code]), [
    [w.path(".claude/skills/group"), "too-deep"],
    [w.path(".claude/commands/same.md"), "duplicate-name"],
  ]);
});

Deno.test("a hook of an event that deputy does not fire is refused only if it could block", async () => {
  using w = new Workbench();
  const refusals = async (...hooks) => {
    const groups = hooks.map((rest) => ({ hooks: [{ type: "command", command: "x", ...rest }] }));
    w.write({ ".claude/settings.json": { hooks: { UserPromptExpansion: groups } }, ".claude/commands/a.md": "A." });
    return (await load(w, { pluginDirs: [] })).diagnostics.filter(({ severity }) => severity === "error").length;
  };
  assert.deepEqual([await refusals({ async: true }), await refusals({ async: true }, {})], [0, 1]);
});

Deno.test("a plugin's guard that deputy does not fire stops the commands that it matches, and no others", async () => {
  using w = new Workbench();
  const hooks = { UserPromptExpansion: [{ matcher: "^kit:deploy$", hooks: [{ type: "command", command: "exit 2" }] }] };
  w.write({ "../kit/hooks/hooks.json": { hooks }, "../kit/commands/deploy.md": "Go.", "../kit/commands/ok.md": "Ok." });
  const { commands, diagnostics } = await load(w);
  assert.deepEqual(diagnostics.map(({ severity }) => severity), ["warning"]);
  assert.equal(commands.load("kit:ok").command.body, "Ok.");
  assert.throws(() => commands.load("kit:deploy"), /hooks\.json:\d+: error: hooks\.UserPromptExpansion guards/);
});

Deno.test("an installed plugin gets the parts that its marketplace's entry names", async () => {
  using w = new Workbench();
  const guard = (command) => ({ PreToolUse: [{ hooks: [{ type: "command", command }] }] });
  const entry = { name: "kit", source: "./kit", hooks: guard("listed"), skills: ["./tidy"], lspServers: { a: {} } };
  w.write({
    ".claude/settings.json": { enabledPlugins: { "kit@shop": true } },
    "../user/plugins/installed_plugins.json": { plugins: { "kit@shop": [{ installPath: w.path("../kit") }] } },
    "../user/plugins/known_marketplaces.json": { shop: { installLocation: w.path("../shop") } },
    "../shop/.claude-plugin/marketplace.json": { plugins: [{ name: "other", hooks: guard("other") }, entry] },
    "../kit/hooks/hooks.json": { hooks: guard("own") },
    "../kit/tidy/SKILL.md": "Tidy.",
  });
  const { config, diagnostics } = await load(w, { pluginDirs: [] }, { CLAUDE_CONFIG_DIR: w.path("../user") });
  assert.deepEqual(config.policy.hooks.map(({ command }) => command), ["own", "listed"]);
  assert.deepEqual(config.skills.map(({ names }) => names[0]), ["kit:tidy"]);
  assert.deepEqual(diagnostics.map(({ message }) => message), ["lspServers is not supported, so it is ignored"]);
});
