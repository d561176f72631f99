import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { relativeToRoot } from "./findings/placing.ts";
import { mergeVerdicts, SEVERITIES } from "./verdict.ts";

const finding = (severity, note = "Wrong.") => ({ file: "a", line: 1, severity, note });

Deno.test("a finding blocks at or above the threshold, and so does a reviewer's no", () => {
  const passes = (severity, failOn) =>
    mergeVerdicts([{ approve: true, findings: [finding(severity)] }], failOn).approve;
  assert.deepEqual(SEVERITIES.map((failOn) => SEVERITIES.filter((severity) => !passes(severity, failOn))), [
    ["critical"],
    ["critical", "important"],
    ["critical", "important", "minor"],
  ]);
  assert.equal(mergeVerdicts([true, false].map((approve) => ({ approve, findings: [] })), "critical").approve, false);
});

Deno.test("the same finding counts once, at its worst; another on its line stays", () => {
  const findings = [finding("minor"), finding("critical", " wrong"), finding("minor", "Slow.")];
  assert.deepEqual(mergeVerdicts([{ approve: true, findings }], "important").findings, findings.slice(1));
});

Deno.test("merging ignores order and repetition", async () => {
  const one = fc.record({
    file: fc.constantFrom("a", "b"),
    line: fc.integer({ min: 1, max: 2 }),
    severity: fc.constantFrom(...SEVERITIES),
    note: fc.constantFrom("x", "X.", "y"),
  });
  const verdicts = fc.array(fc.record({ approve: fc.boolean(), findings: fc.array(one) }));
  await fc.assert(
    fc.property(verdicts, fc.constantFrom(...SEVERITIES), (all, failOn) => {
      const reversed = all.map(({ approve, findings }) => ({ approve, findings: findings.toReversed() })).reverse();
      assert.deepEqual(mergeVerdicts([...reversed, ...all], failOn), mergeVerdicts(all, failOn));
    }),
    { seed: 3 },
  );
});

Deno.test("a finding's file becomes a path from the root", () => {
  const files = ["./a", "/w/a", "b/../a", "/elsewhere/a"];
  assert.deepEqual(files.map((file) => relativeToRoot(file, "/w")), ["a", "a", "a", "/elsewhere/a"]);
});
