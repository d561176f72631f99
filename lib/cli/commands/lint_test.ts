import assert from "node:assert/strict";
import { agentFile, Workbench } from "../../testing/workbench.ts";
import { FORMATS } from "../../review/formats/ci_report.ts";

Deno.test("errors fail, and warnings only with --strict", async () => {
  using bench = new Workbench();
  const codes = async () => [(await bench.cli(["lint"])).code, (await bench.cli(["lint", "--strict"])).code];
  bench.write(agentFile("a", "tools: Read"));
  assert.deepEqual(await codes(), [0, 0]);
  bench.write(agentFile("a", "tools: Read, Grpe"));
  assert.deepEqual(await codes(), [0, 1]);
  assert.match((await bench.cli(["lint"])).stdout, /^\.claude\/agents\/a\.md:4: warning: .*Grpe.*Grep/);
  bench.write(agentFile("a", "max_turns: 3"));
  assert.deepEqual(await codes(), [1, 1]);
});

Deno.test("every format has the place and the fix", async () => {
  using bench = new Workbench();
  bench.write(agentFile("a", "max_turns: 3"));
  const { stdout } = await bench.cli([
    "lint",
    "--format",
    "github",
    ...FORMATS.flatMap((format) => ["--out", `${format}=${format}`]),
  ]);
  assert.match(stdout, /^::error file=\.claude\/agents\/a\.md,line=4,/);
  for (const format of FORMATS) {
    for (const part of [".claude/agents/a.md", "maxTurns"]) assert.ok(bench.read(format).includes(part), format);
  }
});

Deno.test("a path is a file, a folder of agents, or a project or plugin that has one", async () => {
  using bench = new Workbench();
  const bad = "---\ndescription: d\nmaxTurns: soon\n---\nBody.";
  bench.write({ "kit/agents/bad.md": bad, "kit/notes.md": bad, "app/.claude/agents/bad.md": bad, "empty/x": "" });
  for (const path of ["kit/agents/bad.md", "kit/agents", "kit", "app"]) {
    const { code, stdout } = await bench.cli(["lint", path]);
    assert.deepEqual([code, /bad\.md:3: error[^]*: 1 error,/.test(stdout)], [1, true], path);
  }
  for (const path of ["nowhere", "empty"]) {
    const { code, stderr } = await bench.cli(["lint", path]);
    assert.deepEqual([code, stderr.includes(path)], [2, true]);
  }
});

Deno.test("a command, skill, rule or CLAUDE.md is checked as what it is", async () => {
  using bench = new Workbench();
  const command = "---\nallowed-tools: Read\ncontext: sideways\n---\nBody.";
  const files = {
    ".claude/commands/agents/go.md": command,
    ".claude/skills/style/SKILL.md": command,
    ".claude/rules/ts.md": "---\npaths: '*.ts'\n---\n@./gone.md",
    "CLAUDE.md": "@./gone.md",
    "sub/AGENTS.md": "@./gone.md",
    "kit/commands/go.md": command,
    "kit/skills/style/SKILL.md": command,
  };
  bench.write(files);
  const faulted = async (...paths) =>
    JSON.parse((await bench.cli(["lint", ...paths, "--format", "json"])).stdout).diagnostics.map(
      ({ path, message }) => {
        assert.match(message, /^context must be fork|names no file$/);
        return path;
      },
    );
  const names = Object.keys(files);
  for (const name of names) assert.deepEqual(await faulted(name), [name]);
  assert.deepEqual(await faulted(".claude/skills/style"), [names[1]]);
  assert.deepEqual(await faulted("kit"), names.slice(5));
  for (const paths of [[], ["."]]) assert.deepEqual(await faulted(...paths), names.slice(0, 5).sort());
});

Deno.test("a subfolder's instructions are checked, in the trusted ref if there is one", async () => {
  using bench = new Workbench();
  bench.write({ "a/b/CLAUDE.md": "@./gone.md", "a/.claude/rules/r.md": "---\nglobs: x\n---\nR." });
  bench.commit();
  bench.write({ "c/CLAUDE.md": Uint8Array.of(65, 0xe9) });
  const { code, stdout } = await bench.cli(["lint"]);
  assert.equal(code, 1);
  assert.match(stdout, /r\.md:2: warning[^]*b\/CLAUDE\.md:1: warning[^]*c\/CLAUDE\.md:1: error: not UTF-8/);
  assert.match((await bench.cli(["lint", "--config-ref", "HEAD"])).stdout, /0 errors, 2 warnings/);
});

Deno.test("a misspelt rule in the settings is an error in every format", async () => {
  using bench = new Workbench();
  bench.write({ ".claude/settings.json": { permissions: { deny: ["Raed(.env)"] } } });
  const { code, stdout } = await bench.cli(["lint", "--format", "json"]);
  const [{ path, line, message }] = JSON.parse(stdout).diagnostics;
  assert.deepEqual([code, path, line, /write Read/.test(message)], [1, ".claude/settings.json", 4, true]);
});
