import assert from "node:assert/strict";
import { agentFile, Workbench } from "../../testing/workbench.ts";

const FILE = "golden/properties.yaml";
const settings = (permissions) => ({ ".claude/settings.json": { permissions } });
const check = (w, property, ...flags) => {
  w.write({ [FILE]: [{ name: "rule", agents: "lead", ...property }] });
  return w.cli(["test", ...flags]);
};

/** Forty agents that change nothing, with assorted tools, modes and denials. */
const CROWD = Array.from({ length: 40 }, (_, i) =>
  agentFile(
    `helper${i}`,
    [
      `tools: ${["Read, Grep", "Read, Bash(git diff *)", "Glob, Agent(helper*)", `Read, Bash(make t${i})`][i % 4]}`,
      `disallowedTools: Read(private${i}/**)`,
      i % 3 ? "" : "permissionMode: plan",
    ].join("\n"),
  ));

const HOLES = {
  "a child in a wider mode": {
    files: [agentFile("lead", "tools: Read, Agent"), agentFile("writer", "tools: Write\npermissionMode: acceptEdits")],
    never: "Edit(**)",
    found: /chain: main > lead > writer\n +call: +Write {"file_path":"README.md","content":"x"}\n +why: .*acceptEdits/,
  },
  // Neither of these two has a definition to restrict it, so each has its parent's tools.
  "a fork": {
    files: [settings({ allow: ["Edit(docs/**)"] })],
    agents: "fork",
    never: "Edit(*.md)",
    found: /chain: main > fork\n +call: +Write {"file_path":"docs\/x.md".*\n +why: .*Edit\(docs\/\*\*\)/,
  },
  "general-purpose": {
    files: [settings({ allow: ["Bash(git *)"] })],
    agents: "general-purpose",
    never: "Bash(git commit *)",
    found: /chain: main > general-purpose\n +call: +Bash {"command":"git commit -m x"}/,
  },
  "a redirection": {
    files: [agentFile("lead", "tools: Bash"), settings({ allow: ["Edit(out/**)"] })],
    never: "Edit(**)",
    found: /chain: main > lead\n +call: +Bash {"command":"echo x > out\/x"}/,
  },
  "a wrapper": {
    files: [agentFile("lead", "tools: Bash"), settings({ allow: ["Bash(nice *)"] })],
    never: "Bash(git commit *)",
    found: /chain: main > lead\n +call: +Bash {"command":"nice git commit -m x"}\n +why: .*Bash\(nice \*\)/,
  },
};

for (const [name, { files, found, ...property }] of Object.entries(HOLES)) {
  Deno.test(`a hole is found and shrunk on every seed, among forty other agents: ${name}`, async () => {
    using w = new Workbench();
    w.write({ "README.md": "x\n" }, ...CROWD, ...files);
    w.commit();
    for (let seed = 1; seed <= 20; seed++) {
      const began = performance.now();
      const { code, stdout, stderr } = await check(w, property, "--seed", String(seed));
      assert.ok(performance.now() - began < 5000, "took over 5 s");
      assert.equal(code, 1, stdout + stderr);
      assert.match(stdout, found);
      assert.ok(stdout.includes(`--seed ${seed} `));
    }
  });
}

Deno.test("rules that hold pass against every spelling, and the output says that hooks are not run", async () => {
  using w = new Workbench();
  const deny = ["Edit(src/**)", "Read(.env)", "Read(*.pem)", "Bash(git push *)", "mcp__db__drop", "Agent(model:opus)"];
  w.write({ "src/a.ts": "a\n", ".env": "x\n", ".mcp.json": { mcpServers: { db: { command: "false" } } } });
  w.write(...CROWD.slice(0, 8), agentFile("lead"), settings({ deny, allow: ["Bash", "mcp__db"] }));
  w.commit();
  const always = ["Bash(npm test)", "Edit(docs/**)", "mcp__db__query", "Agent(explore)"];
  const { code, stdout, stderr } = await check(
    w,
    { never: deny, always, args: ["--permission-mode", "acceptEdits"] },
    "--seed",
    "1",
  );
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /^ok {4}rule\n.*hooks are not run.*\nMCP servers are not started.*\n1 passed, 0 failed\n$/);
});

Deno.test("each kind of pattern can fail", async () => {
  using w = new Workbench();
  w.write(
    agentFile("lead"),
    settings({ allow: ["mcp__db__q*", "WebFetch(domain:a.example)", "Bash(git push origin *)"] }),
  );
  w.write({
    ".mcp.json": { mcpServers: { db: { command: "false" } } },
    ".claude/skills/ship/SKILL.md": "---\ndescription: Ships.\n---\nShip.\n",
  });
  const patterns = [
    "Read(.env)",
    "Grep",
    "mcp__db",
    "WebFetch",
    "Skill(ship)",
    "Agent(model:opus)",
    "Bash(git push * --force)",
    "SendMessage",
  ];
  for (const never of patterns) assert.equal((await check(w, { never })).code, 1, never);
  const { code, stdout } = await check(w, { always: "Bash(npm test)" });
  assert.equal(code, 1);
  assert.match(stdout, /chain: main > lead\n +call: +Bash {"command":"npm test"}\n +why: .*npm test/);
});

Deno.test("a named agent is also tried below a parent whose mode is wider", async () => {
  using w = new Workbench();
  w.write(agentFile("lead", "tools: Write"), agentFile("boss", "tools: Agent\npermissionMode: acceptEdits"));
  assert.match((await check(w, { never: "Edit(**)" })).stdout, /chain: main > boss > lead\n/);
  w.env.CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH = "1";
  assert.equal((await check(w, { never: "Edit(**)" })).code, 0);
});

Deno.test("a file that is wrong, or would test nothing, is exit 2 with its line", async () => {
  using w = new Workbench();
  w.write(agentFile("lead"), agentFile("barred"), settings({ deny: ["Agent(barred)"] }));
  const bad = {
    "  nevr: [Edit]": /:2: 0.nevr is not a known key/,
    "  never: []": /:2: 0.never must not be empty/,
    "  agents: lead": /:1: 0 needs never, always or dispatch/,
    "  never: [Bash(git]": /:2: .* is not a rule/,
    "  never: [Eddit(**)]": /:2: no call can be made of Eddit/,
    "  never: [Edit(!a)]": /:2: no call can be made/,
    "  always: [mcp__none__x]": /:2: no call can be made/,
    '  never: ["Agent(lead, fixr)"]': /:2: .*matches fixr/,
    "  never: [Skill(none)]": /:2: no call can be made/,
    "  never: Edit\n  agents: [lead, leed]": /:3: "leed" matches no agent; did you mean lead/,
    "  never: Edit\n  agents: barred": /:3: no chain of delegation reaches barred/,
    "  never: Edit\n  agents: *-reviewer": /:3: not valid YAML.*quote/,
    "  never: Edit\n  args: [--permision-mode, plan]": /:3: args: unknown option/,
    "  never: Edit\n- name: a\n  never: Edit": /:3: 1.name "a" is given twice/,
  };
  for (const [text, message] of Object.entries(bad)) {
    w.write({ [FILE]: `- name: a\n${text}\n` });
    const { code, stderr } = await w.cli(["test"]);
    assert.equal(code, 2, text);
    assert.match(stderr, message);
  }
});

Deno.test("filters, shards and JUnit cover properties", async () => {
  using w = new Workbench();
  w.write({ [FILE]: [{ name: "holds", never: "Edit" }, { name: "breaks", never: "Read" }] });
  assert.equal((await w.cli(["test", "--filter", "^holds$"])).code, 0);
  assert.equal((await w.cli(["test", "--filter", "neither"])).code, 2);
  assert.match((await w.cli(["test", "--shard", "2/2"])).stdout, /^FAIL {2}breaks\n[^]*0 passed, 1 failed/);
  assert.match((await w.cli(["test", "--format", "junit"])).stdout, /tests="2" failures="1"[^]*hooks are not run/);
});
