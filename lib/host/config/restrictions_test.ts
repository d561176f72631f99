// A restriction binds, or the run does not start.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";
import { parseCommand } from "../../core/commands/parse.ts";
import { parseDefinition } from "../../core/definitions/parse_text.ts";
import { parseHooks } from "../../core/hooks/config.ts";
import { decidePermission } from "../../library/decide_permission.ts";

const DONE = { main: ["Done."] };
const settings = (value) => ["--settings", JSON.stringify(value)];
const errorsOf = ({ diagnostics }) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ message, fix }) => `${message}; ${fix}`).join();
const agentErrors = (fields) => errorsOf(parseDefinition(`---\n${fields}\n---\nBody.`, { path: "a.md" }));
const hookErrors = (event, matcher, hook = {}) =>
  parseHooks({ [event]: [{ matcher, hooks: [{ command: "x", ...hook }] }] }, () => "", {}).errors
    .map(({ message }) => message).join();

async function assertRefused(w, flags, pattern) {
  const { code, stderr } = await w.cli(w.runArgs(DONE, ...flags));
  assert.equal(code, 2, `${flags}: ${stderr}`);
  assert.match(stderr, pattern);
}

Deno.test("a key that was meant to restrict an agent is an error, whatever stands before it", () => {
  const lost = {
    disallowedTools: [
      ...[
        "disalowedTools: Read",
        "disalowed_tool: Read",
        "deniedTools: Read",
        "denied-tools: Read",
        "deniedTols: Read",
      ],
      ...[
        "permissions:\n  deny: [Read]",
        "disallowedTools Read",
        "disallowedTools = Read",
        "disallowedTools\n  - Read",
      ],
      ...[
        "- disallowedTools: Read",
        "\u200bdisallowedTools: Read",
        "disallowed\u00adTools: Read",
        "- deniedTools: Read",
      ],
    ],
    tools: [
      "tols: Glob",
      "Tols: Glob",
      "tols:Glob",
      "readonly: true",
      "tools Read, Grep",
      "- tools: Read",
      "\u2060tools:",
    ],
    hooks: ["hook: {}", "hooks\n  Stop: []", "hooks:\n  - PreToolUse: []", "hooks:\n  - matcher: Bash"],
    maxTurns: ["maxTurn: 3", "maxTurns 3", "maxSteps: 3"],
    permissionMode: ["permisionMode: plan"],
    isolation: ["isolaton: worktree", "isolation worktree"],
  };
  const openings = [
    "",
    "description: A\n",
    "description: |\n  A\n",
    "description: A\nB c\n",
    "color: red\n",
    "tags:\n- a\n",
  ];
  for (const opening of openings) {
    for (const [field, lines] of Object.entries(lost)) {
      for (const line of lines) assert.ok(agentErrors(opening + line).includes(field), JSON.stringify(opening + line));
    }
  }
  for (const fields of ["description: A\n  - disallowedTools: Read", "description: A\n  tols: Read"]) {
    assert.match(agentErrors(fields), /ools/, fields);
  }
  for (const text of ["\u200b---\ntools: Read\n---\n", "tools: Read\n\nBody.", "---\nname: a\n---\ntools: Read\n"]) {
    assert.match(errorsOf(parseDefinition(text, { path: "a.md" })), /tools is outside the frontmatter/);
  }
});

Deno.test("a restriction that is indented less than the text above it binds", () => {
  const { definition } = parseDefinition("---\ndescription: |\n  A\n\u00a0tools: Read\n---\n", { path: "a.md" });
  assert.deepEqual(definition.tools.map(({ tool }) => tool), ["Read"]);
});

Deno.test("other keys, and prose about tools, are harmless", () => {
  for (
    const fields of [
      "x-tools: a\nroles: b\nconstraints: c\ntoolbox: d\nmaxTokens: 5",
      "metadata:\n  tools: a\n  permissions: b\n  steps:\n    - tools: c",
      "capabilities:\n- tools\n- hooks",
      "description: Knows git\n  hooks well\n  tools",
      "description: Knows\ntools and how to use them",
      "description: |\n  - tools: Read\n  disallowedTools is a field",
      "description: Covers\n  - Permissions: IAM\n  - hooks: when they run",
      "disallowedTools: NotebookEdit, TaskList, LS, mcp__fs__raed",
    ]
  ) assert.equal(agentErrors(fields), "", fields);
});

Deno.test("a command's restrictions are held to the same rule", () => {
  for (const line of ["disalowed-tools: Bash", "denied-tools: Bash", "- disallowed-tools: Bash", "readonly: true"]) {
    const text = `---\ndescription: A\n${line}\n---\nGo.`;
    assert.match(
      errorsOf(parseCommand({ path: "c.md", dir: "", name: "c", isCommand: true, text })),
      /disallowed-tools/,
    );
  }
});

Deno.test("a guard's matcher must be able to match the tool that it names", () => {
  const wrong = [
    "read",
    "Raed",
    "Write|read",
    "Write, Raed",
    "Read(.env)",
    "Bash|Read(*)",
    "Read Write",
    "^(read|Edit)$",
  ];
  for (const matcher of [...wrong, "mcp__.*|read", "Read\\(.env\\)", "read.*"]) {
    assert.match(hookErrors("PreToolUse", matcher), /write Read/, matcher);
    assert.match(hookErrors("PermissionRequest", matcher), /write Read/, matcher);
  }
  const right = [
    "",
    "*",
    ".*",
    "Task",
    "MultiEdit|LS",
    "mcp__fs__(read|write)",
    "Bash(.*)",
    "Task(Create|Update)",
    "Foo",
  ];
  for (const matcher of [...right, "^(?!Read$)", "Web(Fetch|Search)"]) {
    assert.equal(hookErrors("PreToolUse", matcher), "");
  }
  assert.equal(hookErrors("PostToolUse", "read") + hookErrors("PreToolUse", "read", { async: true }), "");
  assert.match(hookErrors("PreToolUse", "", { if: "Raed(.env)" }), /write Read/);
  assert.match(hookErrors("Stop", "", { if: "Read" }), /never runs/);
  assert.match(hookErrors("SessionStart", "", { onFailur: "block" }), /write onFailure/);
});

Deno.test("settings and flags that would lose a restriction are exit 2", async () => {
  using w = new Workbench();
  const servers = (entry) => ["--mcp-config", JSON.stringify({ a: { command: "x", ...entry } })];
  for (
    const [flags, pattern] of [
      [settings({ permissions: { deny: ["Raed(.env)"] } }), /permissions.deny.0 .*write Read/],
      [settings({ permissions: { ask: ["Bsah"] } }), /write Bash/],
      [["--disallowedTools", "Raed(.env)"], /--disallowedTools: .*write Read/],
      [settings({ permissions: { denied: ["Read"] } }), /write deny/],
      [settings({ permissions: { denyInsteadOfPromting: true } }), /write denyInsteadOfPrompting/],
      [settings({ permisions: {} }), /write permissions/],
      [settings({ deniedTools: ["Read"] }), /write permissions.deny/],
      [settings({ deniedMcpServer: [] }), /write deniedMcpServers/],
      [settings({ sandbox: { enabled: true, denyRead: ["a"] } }), /write sandbox.filesystem.denyRead/],
      [["--agents", JSON.stringify({ a: { description: "A", prompt: "B", tols: [] } })], /write tools/],
      [servers({ disabledTools: ["drop"] }), /a.disabledTools does not limit/],
      [servers({ disabled: true }), /a.disabled does not turn/],
    ]
  ) await assertRefused(w, flags, pattern);
  const harmless = { permissions: { allow: ["Raed"], deny: ["NotebookEdit", "TaskList", "mcp__a__b", "read"] } };
  assert.equal((await w.run(DONE, ...settings(harmless))).code, 0);
});

Deno.test("a sandbox that cannot start stops only a run that has Bash", async () => {
  using w = new Workbench();
  w.write(agentFile("reader", "tools: Read"), agentFile("lead", "tools: Agent"));
  const broken = (more) => settings({ sandbox: { enabled: true, bwrapPath: "/no/bwrap", ...more } });
  await assertRefused(
    w,
    broken(),
    /--settings:1: sandbox.enabled: the sandbox cannot start.*failIfUnavailable: false/s,
  );
  await assertRefused(w, [...broken(), "--agent", "lead"], /cannot start/);
  for (const flags of [["--tools", "Read"], ["--disallowedTools", "Bash"], ["--agent", "reader"]]) {
    assert.equal((await w.run(DONE, ...broken(), ...flags)).code, 0, String(flags));
  }
  assert.equal((await w.run(DONE, ...broken({ failIfUnavailable: false }))).code, 0);
  assert.equal((await w.cli(["lint", ...broken()])).code, 0);
  w.write({ ".claude/settings.json": { sandbox: { failIfUnavailable: false } } });
  await assertRefused(w, broken(), /cannot start/);
});

Deno.test("a reviewer whose skill is missing does not review", async () => {
  using w = new Workbench();
  w.write(agentFile("sec", "tools: Read\nskills: owsap"), { ".claude/skills/owasp/SKILL.md": "Check." });
  w.commit();
  assert.equal((await w.cli(["lint"])).code, 0);
  const listed = settings({ deputy: { review: { reviewers: ["sec"] } } });
  assert.match((await w.cli(["lint", ...listed])).stdout, /1 error, 0 warnings/);
  w.write({ "a.txt": "new\n" });
  const { code, stderr } = await w.cli(["review", "--base", "HEAD", ...listed, ...w.script(DONE)]);
  assert.equal(code, 2);
  assert.match(stderr, /sec.md:\d: .*no skill owsap; did you mean owasp/);
});

Deno.test("a broken guard of a prompt or an ending fails its agent", async () => {
  using w = new Workbench();
  const on = (event, hook) => settings({ hooks: { [event]: [{ hooks: [hook] }] } });
  const script = { main: [call("Glob", { pattern: "*" }), "Done."], hook: ["Maybe."] };
  const brokenHooks = [{ command: "./missing" }, { command: "sleep 5", timeout: 0.05 }, {
    type: "prompt",
    prompt: "Ok?",
  }];
  for (const event of ["UserPromptSubmit", "Stop", "PostToolBatch"]) {
    for (const hook of brokenHooks) {
      const { code, stderr } = await w.run(script, ...on(event, hook));
      assert.equal(code, 3, `${event} ${JSON.stringify(hook)}`);
      assert.match(stderr, /onFailure: "continue".*async/);
    }
    for (const way of [{ onFailure: "continue" }, { async: true }]) {
      assert.equal((await w.run(script, ...on(event, { command: "exit 1", ...way }))).code, 0);
    }
  }
  const main = [call("Agent", { prompt: "Go.", description: "go" }), "Done."];
  const ran = await w.run({ main, "0.1": ["Found."] }, ...on("SubagentStop", { command: "exit 1" }));
  assert.ok(ran.replies()[0].isError);
  assert.match(ran.replies()[0].text, /SubagentStop hook .* failed/);
});

Deno.test("a managed CLAUDE.md is read, whatever the flags and settings leave out", async () => {
  using w = new Workbench();
  w.write({ "../managed/CLAUDE.md": "Never deploy. @more.md", "../managed/more.md": "Nor publish." });
  w.env.CLAUDE_CODE_MANAGED_SETTINGS_PATH = w.path("../managed");
  await w.run(DONE, "--bare", ...settings({ claudeMdExcludes: ["**"] }), "--record", w.path("r.jsonl"));
  assert.match(w.read("r.jsonl"), /Never deploy.*Nor publish/);
});

Deno.test("configuration that does not decode, in its text or its name, is exit 2", async () => {
  const latin = Buffer.from("données", "latin1");
  const files = [".claude/agents/a.md", ".claude/commands/c.md", ".claude/skills/s/SKILL.md", ".claude/rules/r.md"];
  for (const file of [...files, "CLAUDE.md", "more.md", ".claude/agent-memory/m/MEMORY.md"]) {
    using w = new Workbench();
    w.write(agentFile("m", "memory: project"), { "CLAUDE.md": "See @more.md" }, { [file]: latin });
    await assertRefused(w, [], new RegExp(`${file}.*not UTF-8`));
  }
  if (Deno.build.os !== "linux") return;
  for (const file of ["agents/$n.md", "commands/$n/c.md", "skills/$n/SKILL.md", "rules/$n.md"]) {
    using w = new Workbench();
    w.sh(`n=$(printf 'caf\\351'); mkdir -p "$(dirname .claude/${file})"; echo A > .claude/${file}`);
    await assertRefused(w, [], /caf.*its name is not UTF-8/);
  }
});

Deno.test("cleanupPeriodDays says how long a session is kept", async () => {
  using w = new Workbench();
  const { result } = await w.run(DONE);
  const folder = w.sh(`find ${w.root} -type d -name ${result.session_id}`).trim();
  const isKeptAfter = async (days, ...flags) => {
    const then = new Date(Date.now() - days * 86_400_000);
    Deno.utimeSync(folder, then, then);
    await w.run(DONE, ...flags);
    return w.sh(`find ${w.root} -name ${result.session_id}`).trim() !== "";
  };
  assert.ok(await isKeptAfter(60, ...settings({ cleanupPeriodDays: 90 })));
  assert.ok(await isKeptAfter(10));
  assert.ok(!await isKeptAfter(10, ...settings({ cleanupPeriodDays: 7 })));
});

Deno.test("a folder's instructions that do not decode end the run when its file is read", async () => {
  using w = new Workbench();
  w.write({ "billing/a.py": "x", "billing/CLAUDE.md": Buffer.from("données", "latin1") });
  const { code, stderr } = await w.run({ main: [call("Read", { file_path: "billing/a.py" }), "Done."] });
  assert.equal(code, 2);
  assert.match(stderr, /billing\/CLAUDE\.md:1: .*not UTF-8/);
});

Deno.test("decidePermission refuses a deny rule for a near miss of a tool", () => {
  assert.throws(() => decidePermission({ tool: "Read", input: { file_path: "a" } }, { deny: ["Raed"] }), /write Read/);
});
