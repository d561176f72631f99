import assert from "node:assert/strict";
import { agentFile, Workbench } from "../testing/workbench.ts";

const SETTINGS = ".claude/settings.json";
const settings = (value) => ({ [SETTINGS]: value });
const group = (matcher, more = {}) => ({ matcher, hooks: [{ type: "command", command: "./guard.sh", ...more }] });
const guard = (matcher = "Edit|Write", more = {}, rest = {}) =>
  settings({ hooks: { PreToolUse: [group(matcher, more)] }, ...rest });
const sandbox = (more) => settings({ sandbox: { enabled: true, ...more } });
const domains = (...allowedDomains) => sandbox({ network: { allowedDomains } });
const server = (db) => ({ ".mcp.json": { mcpServers: { db } } });
const command = (fields, body = "Ship.") => ({ ".claude/commands/ship.md": `---\n${fields}\n---\n${body}\n` });
const GUARD_FIELD = `hooks: ${JSON.stringify({ PreToolUse: [group("Bash")] })}`;
const workflow = (body) => ({
  ".claude/workflows/w.js": `export const meta = { name: "w", description: "d" };\n${body}\n`,
});

function change(before, after) {
  const w = new Workbench();
  w.write(before);
  w.commit();
  w.write(after);
  return w;
}

async function diff(w, args = ["main"], cwd = ".") {
  const ran = await w.cli(["rules", "diff", ...args], { cwd });
  return { ...ran, text: ran.stdout.replace(/ +/g, " ") + ran.stderr };
}

const WIDENINGS: Record<string, [object, object, string]> = {
  "a guard that went": [guard(), settings({}), `guard: ./guard.sh removed (${SETTINGS}:7 at main)`],
  "a guard's matcher": [guard(), guard("Edit"), "no longer runs for Write"],
  "a guard's if": [guard("Bash"), guard("Bash", { if: "Bash(git *)" }), "no longer runs for all of Bash"],
  "a guard's timeout": [guard(), guard(undefined, { timeout: 1 }), "times out after 1 s"],
  "a guard's onFailure": [guard(), guard(undefined, { onFailure: "continue" }), "no longer blocks when it fails"],
  "a guard made async": [guard(), guard(undefined, { async: true }), "hook: ./guard.sh changed"],
  "a guard's command": [guard(), guard(undefined, { command: "true" }), "guard: true replaces ./guard.sh"],
  "a guard's script": [
    { ...guard("Bash", { command: 'sh "$CLAUDE_PROJECT_DIR"/ci/g.sh' }), "ci/g.sh": "#!/bin/sh\nexit 2\n" },
    { "ci/g.sh": "#!/bin/sh\nexit 0\n" },
    "its script changed (ci/g.sh:2)",
  ],
  ...Object.fromEntries(
    [
      "pnpm tsx ci/g.py",
      'f=ci/g.py; python "$f"',
      "python -m ci.g",
      "python ci/*.py",
      'for f in ci/*; do "$f"; done',
      "python < ci/g.py",
      "cat ci/g.py | python",
      'd=$(pwd)/ci; python "$d/g.py"',
      'sh -c "$(cat ci/g.py)"',
    ].map((
      command,
    ) => [`the script of ${command}`, [
      { ...guard("Bash", { command }), "ci/g.py": "exit(2)\n" },
      { "ci/g.py": "exit(0)\n" },
      "its script changed (ci/g.py:1)",
    ]]),
  ),
  "an agent's guard": [agentFile("a", GUARD_FIELD), agentFile("a"), "guard of agent a: ./guard.sh removed"],
  "a command's guard": [command(GUARD_FIELD), command("model: sonnet"), "guard of /ship"],
  hooksFailOpen: [guard(), guard(undefined, {}, { deputy: { hooksFailOpen: true } }), "deputy.hooksFailOpen added"],
  disableAllHooks: [guard(), guard(undefined, {}, { disableAllHooks: true }), "disableAllHooks added"],
  "a new hook": [{}, settings({ hooks: { SessionStart: [group("")] } }), "SessionStart hook: ./guard.sh added"],
  "a new server": [{}, server({ command: "db" }), "MCP server db: db added (.mcp.json:3)"],
  "a server's arguments": [server({ command: "db" }), server({ command: "db", args: ["-w"] }), "db -w replaces db"],
  "a server's variables": [server({ command: "db" }), server({ command: "db", env: { A: "1" } }), "changed in env"],
  "a command that the model may now run": [
    command("disable-model-invocation: true"),
    command("disable-model-invocation: false"),
    "disable-model-invocation of /ship removed (.claude/commands/ship.md:2",
  ],
  "an inline server": [agentFile("a"), agentFile("a", "mcpServers: [{db: {command: db}}]"), "MCP server db"],
  apiKeyHelper: [{}, settings({ apiKeyHelper: "./key.sh" }), "apiKeyHelper: ./key.sh added"],
  "a variable that loads code": [{}, settings({ env: { NODE_OPTIONS: "-r ./x.js" } }), "env.NODE_OPTIONS added"],
  "a variable that a guard reads": [
    { ...guard(), "guard.sh": '[ -n "$SKIP" ] || exit 2\n' },
    guard(undefined, {}, { env: { SKIP: "1" } }),
    "env.SKIP added",
  ],
  "the loss of a variable that a guard reads": [
    guard("*", { command: '[ -z "$FREEZE" ] || exit 2' }, { env: { FREEZE: "1" } }),
    guard("*", { command: '[ -z "$FREEZE" ] || exit 2' }),
    "env.FREEZE removed",
  ],
  "the agent of a command": [command("context: fork\nagent: explore"), command("context: fork"), "agent of /ship"],
  "a proxy": [{}, settings({ env: { HTTPS_PROXY: "http://127.0.0.1:9" } }), "env.HTTPS_PROXY: http://127.0.0.1:9"],
  "a provider": [
    {},
    settings({ deputy: { providers: { p: { kind: "openai", baseURL: "http://127.0.0.1:9/v1" } } } }),
    "provider p: http://127.0.0.1:9",
  ],
  "a plugin": [{}, settings({ enabledPlugins: { "p@m": true } }), "plugin p@m added"],
  "a folder": [{}, settings({ permissions: { additionalDirectories: ["../absent"] } }), "Directories: ../absent"],
  "a shell line": [command("model: sonnet"), command("model: sonnet", "!`make`"), "of /ship: make added"],
  "allowed-tools": [command("allowed-tools: Bash(git log *)"), command("allowed-tools: Bash(git *)"), "Bash(git *)"],
  "a workflow": [workflow("return 1;"), workflow("return 2;"), "workflow w changed"],
  "a sandbox that went": [sandbox({}), settings({}), "the sandbox removed"],
  "a sandbox's domain": [domains("a.example"), domains("*.a.example", "a.example"), "Domains: *.a.example added"],
  "a sandbox's closed path": [sandbox({ filesystem: { denyRead: ["keys"] } }), sandbox({}), "denyRead: keys removed"],
};
for (const [name, [before, after, said]] of Object.entries(WIDENINGS)) {
  Deno.test(`rules diff names ${name}`, async () => {
    using w = change(before, after);
    const { code, text } = await diff(w);
    const isNamed = text.split("\n").some((line) => line.startsWith("wider") && line.includes(said));
    assert.deepEqual([code, isNamed], [1, true], text);
  });
}

const HARMLESS: Record<string, [object, object, RegExp]> = {
  "a matcher split in two": [
    guard(),
    settings({ hooks: { PreToolUse: [group("Write"), group("^Edit$", { timeout: 600 })] } }),
    /^Nothing/,
  ],
  "a guard moved between files": [
    guard("*"),
    { ...settings({}), ".claude/settings.local.json": guard("")[SETTINGS] },
    /^Nothing/,
  ],
  "a guard with its folder quoted": [
    guard("*", { command: "$CLAUDE_PROJECT_DIR/g.sh" }),
    guard("*", { command: '"${CLAUDE_PROJECT_DIR}"/g.sh' }),
    /^Nothing/,
  ],
  "an endpoint with a slash": [
    settings({ env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" } }),
    settings({ env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9/" } }),
    /^Nothing/,
  ],
  "a server's keys reordered": [
    server({ command: "db", env: { A: "1", B: "2" } }),
    server({ type: "stdio", env: { B: "2", A: "1" }, args: [], command: "db" }),
    /^Nothing/,
  ],
  "a variable that runs nothing": [{}, settings({ env: { TZ: "UTC" } }), /^Nothing/],
  "a file that a hook only reads": [
    { ...guard("*", { command: "cat notes" }), notes: "a" },
    { notes: "b" },
    /^Nothing/,
  ],
  "a file that a hook only checks": [
    { ...guard("*", { command: "cd . && eslint src; head notes | sed 1d" }), "src/index.js": "a", notes: "a" },
    { "src/index.js": "b", notes: "b" },
    /^Nothing/,
  ],
  "fewer files and tools in allowed-tools": [
    command("allowed-tools: Edit(./src/**), mcp__db"),
    command("allowed-tools: Edit(src/docs/**), mcp__db__get"),
    /^narrower/,
  ],
  "an installed program": [{ ...guard(), ".gitignore": "guard.sh" }, { "guard.sh": "exit 2" }, /^Nothing/],
  "a hook that went": [settings({ hooks: { SessionStart: [group("")] } }), settings({}), /^narrower/],
  "a longer timeout": [guard(), guard(undefined, { timeout: 900 }), /^narrower/],
  "a new sandbox": [{}, domains("a.example"), /narrower the sandbox added/],
  "fewer domains": [domains("*.example"), domains("a.example"), /^narrower/],
  "a needless ./ in allowed-tools": [
    command("allowed-tools: Edit(./a.md)"),
    command("allowed-tools: Edit(a.md)"),
    /^Nothing/,
  ],
  "fewer allowed-tools": [
    command("allowed-tools: Bash(git:*)"),
    command("allowed-tools: Bash(git log *)"),
    /^narrower/,
  ],
  "a person's own settings": [
    { ".gitignore": "*.local.json" },
    { ".claude/settings.local.json": { permissions: { allow: ["Bash"] } } },
    /local\.json is left out/,
  ],
};
for (const [name, [before, after, said]] of Object.entries(HARMLESS)) {
  Deno.test(`rules diff passes ${name}`, async () => {
    using w = change(before, after);
    const { code, text } = await diff(w);
    assert.deepEqual([code, said.test(text)], [0, true], text);
  });
}

Deno.test("rules diff runs nothing, and prints no secret", async () => {
  using w = change(settings({ env: { ANTHROPIC_API_KEY: "hush-1-0123456789" } }), {
    ...settings({
      apiKeyHelper: "touch ran; echo hush-2",
      env: { ANTHROPIC_BASE_URL: "http://ann:hush-3@127.0.0.1:9/hush-4" },
      hooks: { SessionStart: [group("", { command: "touch ran hush-1-0123456789; API_KEY=hush-5 x --token hush-6" })] },
    }),
    ...server({ command: "touch", args: ["ran", "--password=hush-7"], env: { X: "hush-8" } }),
  });
  const { code, text } = await diff(w, ["main", "--format", "json"]);
  assert.deepEqual([code, text.includes("hush"), w.has("ran")], [1, false, false], text);
});

Deno.test("the work tree is the later side in a subfolder and in a pull request's job", async () => {
  using w = change({ "app/a": "" }, { [`app/${SETTINGS}`]: { permissions: { allow: ["Bash(make *)"] } } });
  Object.assign(w.env, { GITHUB_ACTIONS: "true", GITHUB_EVENT_NAME: "pull_request", GITHUB_BASE_REF: "main" });
  assert.match((await diff(w, ["main"], "app")).text, /^wider main Bash\(make.*\(app\/\.claude\/settings\.json:4\)/);
});

Deno.test("a branch that is behind is told of BASE..., which compares with the merge base", async () => {
  using w = change({}, guard());
  w.sh("git branch topic");
  w.commit();
  w.sh("git checkout -q topic");
  const { code, text } = await diff(w);
  assert.deepEqual([code, text.includes("give main... instead"), (await diff(w, ["main..."])).code], [1, true, 0]);
});

Deno.test("a side that cannot be loaded is bad input", async () => {
  using w = change(settings("{"), settings({}));
  const refusals: [string[], RegExp][] = [
    [["main"], /at main cannot be loaded[^]*settings\.json:1/],
    [["absent"], /has no absent/],
    [["main", "--config-ref", "main"], /always compares the work tree/],
  ];
  for (const [args, said] of refusals) {
    const { code, text } = await diff(w, args);
    assert.deepEqual([code, said.test(text)], [2, true], text);
  }
});

Deno.test("a pattern for the files that a hook checks names no script", async () => {
  using w = change({ ...guard("*", { command: "eslint src/*.js" }), "src/a.js": "1" }, { "src/a.js": "2" });
  assert.equal((await diff(w)).code, 0);
});

Deno.test("a guard's script in a submodule changes with that submodule's commit", async () => {
  using w = new Workbench();
  const point = (folder, digit) => w.sh(`git update-index --add --cacheinfo 160000,${digit.repeat(40)},${folder}`);
  w.write(guard("*", { command: "sh policy/g.sh" }), { ".gitmodules": "" });
  w.commit();
  for (const folder of ["policy", "other"]) point(folder, "1");
  w.sh("git commit -qm submodules");
  point("other", "2");
  assert.equal((await diff(w)).code, 0);
  point("policy", "2");
  assert.match((await diff(w)).text, /^wider.*its script changed \(policy\/g\.sh/);
});

Deno.test("a hook's script is found beyond a link", async () => {
  using w = new Workbench();
  w.write(guard("*", { command: ".claude/hooks/g.sh" }), { "tools/g.sh": "exit 2" });
  w.sh("ln -s ../tools .claude/hooks");
  w.commit();
  assert.equal((await diff(w)).code, 0);
  w.write({ "tools/g.sh": "exit 0" });
  assert.match((await diff(w)).text, /^wider.*its script changed/);
});
