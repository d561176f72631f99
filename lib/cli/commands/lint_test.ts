import assert from "node:assert/strict";
import { agentFile, Workbench } from "../../testing/workbench.ts";
import { FORMATS } from "../formats/ci_report.ts";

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
