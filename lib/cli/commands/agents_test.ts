import assert from "node:assert/strict";
import { agentFile, Workbench } from "../../testing/workbench.ts";

Deno.test("agents lists what loaded and what did not, and exits 0", async () => {
  using bench = new Workbench();
  bench.write(
    agentFile("all"),
    agentFile("few", "tools: Read, Bash(git diff *)\nmodel: haiku"),
    agentFile("bad", "maxTurns: -1"),
  );
  const { code, stdout } = await bench.cli(["agents", "--json"]);
  const { agents, diagnostics } = JSON.parse(stdout);
  const project = agents.filter(({ source }) => source === "project");
  assert.deepEqual(project.map(({ name, tools, model }) => [name, tools, model]), [
    ["all", null, null],
    ["few", ["Read", "Bash(git diff *)"], "haiku"],
  ]);
  assert.deepEqual(diagnostics.map(({ path, line, severity }) => [path, line, severity]), [
    [bench.path(".claude/agents/bad.md"), 4, "error"],
  ]);
  const table = await bench.cli(["agents"]);
  assert.deepEqual([code, table.code], [0, 0]);
  assert.match(table.stdout, /^few +project +haiku +Read, Bash\(git diff \*\) +The few\.$/m);
  assert.match(table.stderr, /^\.claude\/agents\/bad\.md:4: error: .*maxTurns/);
});

Deno.test("a description cannot break the table or reach the terminal", async () => {
  using bench = new Workbench();
  const given = JSON.stringify({ odd: { description: `\x1b[2J\n::error::${"x".repeat(200)}`, prompt: "p" } });
  const { stdout } = await bench.cli(["agents", "--agents", given]);
  assert.match(stdout, /^odd .* \\u001b\[2J ::error::x+…$/m);
});
