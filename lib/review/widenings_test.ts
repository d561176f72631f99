import assert from "node:assert/strict";
import { call, Workbench } from "../testing/workbench.ts";

const SETTINGS = ".claude/settings.json";
const policy = (permissions, more = {}) => ({ [SETTINGS]: { permissions, ...more } });
const GUARDED = { hooks: { PreToolUse: [{ hooks: [{ command: "sh ci/guard.sh" }] }] } };

function change(base, edit) {
  const w = new Workbench();
  w.write(base);
  w.commit();
  w.sh("git checkout -qb topic");
  w.write(edit);
  w.commit();
  return w;
}

async function review(w, flags: string[] = [], stdin = "") {
  const script = w.script({ "diff-reviewer": [call("StructuredOutput", { approve: true, findings: [] })] });
  const ran = await w.cli(["review", "--base", "main", "--format", "json", ...script, ...flags], { stdin });
  assert.notEqual(ran.code, 2, ran.stderr);
  return { ...ran, ...JSON.parse(ran.stdout).review };
}

const ALLOWED = [policy({ allow: ["Bash(git *)"] }), policy({ allow: ["Bash(git *)", "Bash(make *)"] })] as const;
const CHANGES: Record<string, [object, object, string, RegExp]> = {
  "a new allow rule": [...ALLOWED, `${SETTINGS}:5`, /main may now call Bash\(make/],
  "a lost deny rule": [
    policy({ deny: ["Bash(git gc *)", "Bash(git push *)", "Bash(git rm *)"], allow: ["Bash(git *)"] }),
    policy({ deny: ["Bash(git gc *)", "Bash(git rm *)"], allow: ["Bash(git *)"] }),
    `${SETTINGS}:5`,
    /git push/,
  ],
  "a guard's script": [
    { ...policy({}, GUARDED), "ci/guard.sh": "# Guard.\nexit 2\n" },
    { "ci/guard.sh": "# Guard.\nexit 0\n" },
    "ci/guard.sh:2",
    /its script changed/,
  ],
};
for (const [name, [base, edit, place, said]] of Object.entries(CHANGES)) {
  Deno.test(`${name} is a minor finding at its line, of a change and of its patch`, async () => {
    using w = change(base, edit);
    const { code, findings } = await review(w);
    const found = findings.map(({ file, line, severity, reviewers }) => [`${file}:${line}`, severity, reviewers]);
    assert.deepEqual([code, found], [0, [[place, "minor", ["deputy"]]]]);
    assert.match(findings[0].note, said);
    const patch = w.sh("git diff main; git checkout -q main");
    assert.deepEqual((await review(w, ["--diff", "-"], patch)).findings, findings);
  });
}

Deno.test("a wider default mode is found, though reviewers never have it", async () => {
  using w = change(policy({}), policy({ defaultMode: "acceptEdits" }));
  assert.equal((await review(w, ["--fail-on", "minor"])).code, 1);
});

Deno.test("what the base has tightened since is not the change's widening", async () => {
  using w = change(ALLOWED[1], policy({ allow: ["Bash(make *)", "Bash(git:*)"] }));
  w.sh("git checkout -q main");
  w.write(ALLOWED[0]);
  w.commit();
  w.sh("git checkout -q topic");
  assert.deepEqual((await review(w)).findings, []);
});

Deno.test("a widening is merged once, replays, stays waived as its line moves, and goes with its cause", async () => {
  using w = change(...ALLOWED);
  const { findings, stdout } = await review(w, ["--out", "json=../last.json", "--record", "../run.jsonl"]);
  assert.equal((await w.cli(["replay", "../run.jsonl"])).code, 0, stdout);
  for (const shard of [1, 2]) await review(w, ["--shard", `${shard}/2`, "--out", `json=../${shard}.json`]);
  const merged = await w.cli(["merge", "../1.json", "../2.json", "--format", "json"]);
  assert.deepEqual(JSON.parse(merged.stdout).review.findings, findings);
  assert.deepEqual((await review(w, ["--previous", "../last.json"])).findings, findings);
  w.write({
    [SETTINGS]: `\n\n${w.read(SETTINGS)}`,
    "../waivers.yaml": [{ id: findings[0].id, reason: "The build needs it.", by: "ann" }],
  });
  assert.equal((await review(w, ["--fail-on", "minor", "--waivers", "../waivers.yaml"])).code, 0);
  w.write(policy({ allow: ["Bash(git:*)"] }));
  w.commit();
  const undone = await review(w, ["--previous", "../last.json"]);
  assert.deepEqual([undone.findings, undone.set_aside.map(({ status }) => status)], [[], ["fixed"]]);
});
