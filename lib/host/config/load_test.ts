import assert from "node:assert/strict";
import { hooks } from "../../testing/host_probes.ts";
import { agentFile, Workbench } from "../../testing/workbench.ts";
import { loadConfig } from "./load.ts";

const SOURCES = {
  ...{ settingSources: ["user", "project", "local"], settings: [], mcpConfigs: [], pluginDirs: [], addDirs: [] },
  ...{ allowedTools: [], disallowedTools: [] },
};
const load = (bench, sources = {}) =>
  loadConfig({ ...SOURCES, cwd: bench.work, ...sources }, bench.env, { kind: "run" });
const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([name, data]) => [`${dir}/${name}`, data]));
const layer = (word) => ({ env: { WHO: word }, permissions: { deny: [`Read(${word})`] }, ...hooks({ Stop: word }) });
const denied = ({ config }) => config.policy.deny.map(({ specifier }) => specifier);
const own = ({ config }) =>
  Object.fromEntries(
    config.definitions.filter(({ source }) => source !== "bundled").map(({ name, path }) => [name, path]),
  );

Deno.test("settings layer as user, project, local and flag; rules and hooks add up", async () => {
  using bench = new Workbench();
  bench.write({
    "../home/.claude/settings.json": layer("user"),
    ".claude/settings.json": layer("project"),
    ".claude/settings.local.json": layer("local"),
  });
  const all = await load(bench, { settings: [JSON.stringify(layer("flag"))] });
  assert.deepEqual([denied(all), all.toolEnv.WHO], [["user", "project", "local", "flag"], "flag"]);
  assert.deepEqual(all.config.policy.hooks.map(({ command }) => command), denied(all));
  assert.deepEqual(denied(await load(bench, { settingSources: ["project"] })), ["project"]);
});

Deno.test("a settings file that cannot be used is refused by name", async () => {
  using bench = new Workbench();
  const path = ".claude/settings.json";
  for (const content of ['{\n"a": }', " ".repeat(2 ** 20) + "{}", Uint8Array.of(123, 0xe9, 125)]) {
    bench.write({ [path]: content });
    await assert.rejects(load(bench), /settings\.json:\d+: /);
  }
  bench.sh(`rm ${path}; ln -s gone ${path}`);
  await assert.rejects(load(bench), /settings\.json: cannot be read/);
});

Deno.test("agents come from the user, then from the root down to the session's folder, and never from above", async () => {
  using bench = new Workbench();
  bench.write(
    under("..", agentFile("above")),
    under("../home", { ...agentFile("a"), ...agentFile("b") }),
    { ...agentFile("b"), ...agentFile("c"), ".claude/agents/README.md": "Not an agent." },
    { "app/.claude/agents/deep/c.md": "You are c.", ...under("beside", agentFile("beside")) },
  );
  bench.sh("git init -q; ln -s . .claude/agents/loop");
  assert.deepEqual(own(await load(bench, { cwd: bench.path("app") })), {
    a: `${bench.home}/.claude/agents/a.md`,
    b: bench.path(".claude/agents/b.md"),
    c: bench.path("app/.claude/agents/deep/c.md"),
  });
});

Deno.test("an agent file that cannot be read is an error among the diagnostics", async () => {
  using bench = new Workbench();
  bench.write(agentFile("huge", "", "x".repeat(2 ** 20)), agentFile("lost", "outputSchema: gone.json"));
  bench.sh("ln -s gone .claude/agents/broken.md");
  const loaded = await load(bench);
  assert.deepEqual([loaded.diagnostics.map(({ severity }) => severity), own(loaded)], [
    ["error", "error", "error"],
    {},
  ]);
});

Deno.test("CLAUDE_CONFIG_DIR takes the place of ~/.claude", async () => {
  using bench = new Workbench();
  bench.write(under("../home", agentFile("home")), {
    "../other/agents/other.md": "Hi.",
    "../other/settings.json": layer("other"),
  });
  bench.env.CLAUDE_CONFIG_DIR = bench.path("../other");
  const loaded = await load(bench);
  assert.deepEqual([Object.keys(own(loaded)), denied(loaded)], [["other"], ["other"]]);
});

Deno.test("a project in the home folder has all of its configuration, once", async () => {
  using bench = new Workbench();
  bench.env.HOME = bench.work;
  bench.write(agentFile("a"), {
    ".claude/settings.json": layer("shared"),
    ".claude/settings.local.json": layer("local"),
    ".mcp.json": { mcpServers: { kit: { command: "kit" } } },
    "CLAUDE.md": "Be brief.",
  });
  for (const settingSources of [SOURCES.settingSources, ["project", "local"]]) {
    const loaded = await load(bench, { settingSources });
    assert.deepEqual([denied(loaded), Object.keys(own(loaded)), loaded.diagnostics], [["shared", "local"], ["a"], []]);
    assert.deepEqual([loaded.config.instructions, loaded.config.mcpServers], ["Be brief.", ["kit"]]);
  }
});

Deno.test("plugins come from the flag and from those both enabled and installed", async () => {
  using bench = new Workbench();
  const installs = (name, rest = {}) => [{ installPath: bench.path(`../${name}`), ...rest }];
  bench.write(...["on", "off", "foreign"].map((name) => ({ [`../${name}/agents/a.md`]: "Hi." })), {
    "../home/.claude/plugins/installed_plugins.json": {
      plugins: {
        "on@m": installs("on"),
        "off@m": installs("off"),
        "foreign@m": installs("foreign", { projectPath: "/other" }),
      },
    },
    "../home/.claude/settings.json": { enabledPlugins: { "on@m": true, "off@m": true, "foreign@m": true } },
    ".claude/settings.json": { enabledPlugins: { "off@m": false } },
    "../kit/.claude-plugin/plugin.json": { name: "named", agents: ["./one.md", "./more"] },
    ...under("../kit", { "one.md": "Hi.", "more/two.md": "Hi.", "hooks/hooks.json": hooks({ Stop: "true" }) }),
  });
  const pluginDirs = [bench.path("../kit")];
  const loaded = await load(bench, { pluginDirs });
  assert.deepEqual(Object.keys(own(loaded)).sort(), ["named:one", "named:two", "on:a"]);
  assert.equal(loaded.config.policy.hooks[0].pluginDir, pluginDirs[0]);
  assert.ok(loaded.diagnostics.some(({ message }) => /foreign@m is not installed/.test(message)));

  bench.write({ "../kit/.claude-plugin/plugin.json": { agents: "../on/agents" } });
  await assert.rejects(load(bench, { pluginDirs }), /not in the plugin/);
});

Deno.test("a project's skill beats the user's, and memory and instructions are read from their places", async () => {
  using bench = new Workbench();
  bench.write(...["user", "project", "local"].map((scope) => agentFile(scope, `memory: ${scope}`)), {
    "../home/.claude/skills/style/SKILL.md": "weaker",
    ".claude/skills/style/SKILL.md": "---\ndescription: Style.\n---\nstronger",
    ".claude/skills/notes.txt": "not a skill",
    "../home/.claude/agent-memory/user/MEMORY.md": "of user",
    ".claude/agent-memory/project/MEMORY.md": "of project",
    ".claude/agent-memory-local/local/MEMORY.md": "of local",
    "CLAUDE.md": "Be brief.\r\n",
  });
  bench.sh("ln -s CLAUDE.md AGENTS.md");
  const { config } = await load(bench);
  assert.deepEqual([config.skills.map(({ description }) => description), config.instructions], [
    ["Style."],
    "Be brief.",
  ]);
  for (const scope of ["user", "project", "local"]) assert.equal(config.memories[scope].text, `of ${scope}`);
  assert.equal((await load(bench, { settingSources: ["user"] })).config.instructions, "");
});

Deno.test("a memory folder keeps the letters and digits of a name, in any script", async () => {
  using bench = new Workbench();
  bench.write({
    ".claude/agents/a.md": "---\nname: é審–2/🔍\nmemory: project\n---\nbody",
    ".claude/agent-memory/é審-2--/MEMORY.md": "notes",
  });
  assert.equal((await load(bench)).config.memories["é審–2/🔍"].text, "notes");
});

Deno.test("--mcp-config beats .mcp.json, and --strict-mcp-config leaves only it", async () => {
  using bench = new Workbench();
  bench.write({ ".mcp.json": { mcpServers: { a: { command: "file" }, b: { command: "file" } } } });
  const mcpConfigs = ['{"a": {"command": "flag"}}'];
  const both = await load(bench, { mcpConfigs });
  assert.deepEqual(["a", "b"].map((name) => both.serverConfig({ name }).command), ["flag", "file"]);
  assert.deepEqual((await load(bench, { mcpConfigs, strictMcpConfig: true })).config.mcpServers, ["a"]);
});

Deno.test("an enabled plugin that is named like a method of objects is not installed", async () => {
  using bench = new Workbench();
  bench.write({ ".claude/settings.json": { enabledPlugins: { toString: true } } });
  const { diagnostics } = await load(bench);
  assert.ok(diagnostics.some(({ message }) => /toString is not installed/.test(message)));
});

Deno.test("an installed plugin that is enabled without its marketplace is told its full name", async () => {
  using bench = new Workbench();
  bench.write({
    "../home/.claude/plugins/installed_plugins.json": { plugins: { "kit@m": [{ installPath: bench.path("../kit") }] } },
    ".claude/settings.json": { enabledPlugins: { kit: true } },
  });
  const { diagnostics } = await load(bench);
  assert.ok(diagnostics.some(({ message }) => /kit lacks its marketplace: write kit@m/.test(message)));
});
