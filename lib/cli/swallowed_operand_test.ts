import assert from "node:assert/strict";
import { Workbench } from "../testing/workbench.ts";

Deno.test("a flag that took the prompt or another operand is named, whatever else went wrong", async () => {
  using bench = new Workbench();
  for (
    const line of [
      "-p|--allowedTools|Read|hi",
      "-p|--allowedTools|fix the bug",
      "-p|--model||--allowedTools|Read|hi",
      "-p|--settings|none.json|--add-dir|.|fix the bug",
      "-p|--disallowed-tools|Bash|Fix (it",
      "-p|--tools|Read|hi",
      "-p|--add-dir|.|hi",
      "-p|--mcp-config|{}|hi",
      "-p|--debug|fix it",
      "-p|-d|hi",
      "workflow|--allowedTools|Read|triage",
      "eval|--allowedTools|Read|suite.yaml",
      "explain|--tools|Read|Explore",
      "rules|check|--allowedTools|Read|Edit",
      "resume|--mcp-config|m.json|abc",
      "tasks|send|abc|0.1|--allowedTools|Read|Go",
    ]
  ) {
    const args = line.split("|");
    const flag = args.findLast((arg) => arg.startsWith("-"));
    const { code, stderr } = await bench.cli(args);
    assert.equal(code, 2, line);
    assert.ok(stderr.includes(`so it took "${args.at(-1)}"`) && stderr.includes(`write it before ${flag},`), stderr);
  }
});

Deno.test("a run does not go ahead on piped text when a list of rules took its prompt", async () => {
  using bench = new Workbench();
  const run = (...words) =>
    bench.cli(["-p", ...bench.script({ main: ["Done."] }), "--allowedTools", ...words], { stdin: "A diff." });
  assert.match((await run("Read", "Review this")).stderr, /it took "Review this". If that is the prompt/);
  for (const rest of [["--", "Review this"], ["Bash(git log) Grep"], ["Grep handoff_put mcp__a"]]) {
    assert.equal((await run("Read", ...rest)).stdout, "Done.\n");
  }
});

Deno.test("a list that took only its own values is not blamed", async () => {
  using bench = new Workbench();
  for (
    const line of [
      "-p|--allowedTools|Read",
      "-p|--allowedTools|Read Grep|Bash(git log)|--max-turns|0",
      "-p|hi|--tools|Read|Raed",
      "-p|--debug=api",
      "-p|--tools",
    ]
  ) {
    const { code, stderr } = await bench.cli(line.split("|"));
    assert.deepEqual([code, stderr.includes("so it took")], [2, false], stderr);
  }
});
