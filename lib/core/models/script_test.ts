import assert from "node:assert/strict";
import { call, Workbench } from "../../testing/workbench.ts";

Deno.test("a script that runs out names the misspelled key, or the call that failed", async () => {
  using bench = new Workbench();
  bench.write({ "a.js": "1\n" });
  bench.commit();
  bench.write({ "a.js": "2\n" });
  const review = async (script) => (await bench.cli(["review", "--base", "main", ...bench.script(script)])).stdout;
  const findings = [{ file: "a.js", line: 1, severity: "high", note: "Wrong." }];
  const turns = [call("StructuredOutput", { approve: false, findings })];
  assert.match(await review({ diff_reviewer: turns }), /no turn 1 for diff-reviewer .*its keys are: diff_reviewer/);
  assert.match(await review({ "diff-reviewer": turns }), /no turn 2 .*after a call failed: .*severity/);
});
