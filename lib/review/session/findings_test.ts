import assert from "node:assert/strict";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";

const WAIVERS = ".claude/review-waivers.yaml";
const finding = (more) => ({ file: "price.py", line: 2, severity: "important", note: "Rounds down.", ...more });
const rejects = (...findings) => ({ "diff-reviewer": [call("StructuredOutput", { approve: false, findings })] });
const BLOCKS = rejects(finding());
const ruling = (upheld) => call("StructuredOutput", { upheld, reason: "x is whole." });
/** The id of `finding()`. */
const ID = "f0692fe19df33192";
const waiver = (more = "") => `- id: ${ID}\n  reason: Amounts are whole.\n  by: billing\n${more}`;

function change(...files) {
  const bench = new Workbench();
  bench.write({ "price.py": "def total(x):\n  return round(x)\n" }, ...files);
  bench.commit();
  bench.sh("git checkout -qb topic");
  bench.write({ "price.py": "def total(x):\n  return int(x)\n" });
  return bench;
}

async function review(bench, script, ...flags) {
  const source = flags.includes("--diff") ? [] : ["--base", "main"];
  const ran = await bench.cli(["review", ...source, ...bench.script(script), "--format", "json", ...flags]);
  const result = JSON.parse(ran.stdout || "{}");
  return { ...ran, ...result.review, result };
}

Deno.test("the new fields are in review.findings, and not in structured_output", async () => {
  using bench = change();
  const more = { title: "Truncation", end_line: 2, suggestion: "  return round(x)" };
  const { code, findings, result } = await review(bench, rejects(finding({ ...more, preexisting: true })));
  assert.deepEqual([code, result.structured_output], [1, { approve: false, findings: [finding()] }]);
  assert.deepEqual(findings, [
    finding({ ...more, id: ID, code: "return int(x)", reviewers: ["diff-reviewer"], in_diff: true }),
  ]);
  const [backwards] = (await review(bench, rejects(finding({ ...more, end_line: 1 })))).findings;
  assert.deepEqual([backwards.end_line, backwards.suggestion], [undefined, undefined]);
  const older = await review(bench, rejects(finding({ line: 1, preexisting: true })));
  assert.deepEqual([older.code, older.set_aside[0].status], [0, "preexisting"]);
});

Deno.test("a finding on an added line cannot be taken back, though it was called preexisting", async () => {
  using bench = change();
  const [sentBack] = rejects(finding({ preexisting: true, unknown: 1 }))["diff-reviewer"];
  const script = { "diff-reviewer": [sentBack, call("StructuredOutput", { approve: true, findings: [] })] };
  assert.equal((await review(bench, script)).code, 3);
});

Deno.test("an id comes from the reviewed line, wherever that is to be had", async () => {
  using bench = change();
  const idOf = async (...flags) => (await review(bench, BLOCKS, ...flags)).findings[0].id;
  bench.sh("git diff > ../p.diff; git commit -qam edit; git show main:price.py > price.py");
  assert.deepEqual([await idOf(), await idOf("--diff", "../p.diff")], [ID, ID]);
  bench.sh("git checkout -q .; git branch -f main; git rm -q price.py");
  assert.deepEqual([await idOf(), await idOf("--diff", "../p.diff")], [ID, ID]);
});

Deno.test("the text of an anchored line is not stored", async () => {
  using bench = change({ "far.py": "key = 'NOT-IN-THE-DIFF'\n" });
  const { findings } = await review(bench, rejects(finding({ file: "far.py", line: 1 })), "--record", "../r.jsonl");
  assert.equal(findings[0].in_diff, false);
  assert.doesNotMatch(bench.read("../r.jsonl"), /NOT-IN-THE-DIFF/);
});

Deno.test("the base's waiver counts until it expires, even if the change removes it", async () => {
  using bench = change({ [WAIVERS]: waiver("  expires: 2999-01-01\n") });
  bench.sh(`rm ${WAIVERS}`);
  const { code, set_aside: [{ status, by, reason }] } = await review(bench, BLOCKS);
  assert.deepEqual([code, status, by, reason], [0, "waived", "billing", "Amounts are whole."]);

  using late = change({ [WAIVERS]: waiver("  expires: 2020-01-01\n") });
  const ran = await review(late, BLOCKS);
  assert.equal(ran.code, 1);
  assert.match(ran.stderr, /by billing expired on 2020-01-01/);
});

Deno.test("a mistyped id waives nothing and is named, and another change's id passes in silence", async () => {
  for (const [id, isNamed] of [[ID.slice(0, 8), true], [ID.replace("92", "29"), true], ["f123456789abcdef", false]]) {
    using bench = change({ [WAIVERS]: waiver().replace(ID, id) });
    const { code, stderr } = await review(bench, BLOCKS);
    assert.deepEqual([code, stderr.includes(`matches no finding; did you mean ${ID}?`)], [1, isNamed], id);
  }
});

Deno.test("nothing in the change can waive", async () => {
  using bench = change({ "ci/old.yaml": "[]" });
  bench.write({ [WAIVERS]: waiver(), "ci/new.yaml": waiver(), "ci/old.yaml": waiver() });
  bench.sh("ln -s ci linked; ln -s work/ci/new.yaml ../link.yaml");
  bench.commit();
  bench.sh("git diff main > ../p.diff");
  for (const source of [[], ["--diff", "../p.diff"]]) {
    assert.equal((await review(bench, BLOCKS, ...source)).code, 1);
    for (const file of [WAIVERS, "ci/new.yaml", "ci/old.yaml", "linked/new.yaml", "../link.yaml"]) {
      const { code, stderr } = await review(bench, BLOCKS, ...source, "--waivers", file);
      assert.deepEqual([code, /cannot waive itself/.test(stderr)], [1, true], file);
    }
  }
  bench.write({ "fetched.yaml": waiver() });
  assert.equal((await review(bench, BLOCKS, "--waivers", "fetched.yaml")).code, 0);
});

Deno.test("a faulty waiver file stops a review, and lint names its line", async () => {
  using bench = change({ [WAIVERS]: waiver("  expires: 2020-01-01\n- id: f2\n") });
  const { code, stderr } = await review(bench, BLOCKS);
  assert.equal(code, 2);
  assert.match(stderr, /main:\.claude\/review-waivers\.yaml:5: waiver 2: reason is missing/);
  for (const paths of [[], ["."], [".claude"], [WAIVERS]]) {
    const linted = await bench.cli(["lint", ...paths]);
    assert.equal(linted.code, 1);
    assert.match(linted.stdout, /waivers\.yaml:1: warning: .*expired[^]*waivers\.yaml:5: error: /);
  }
});

Deno.test("each blocking finding gets a read-only verifier, whose failure refutes nothing", async () => {
  using bench = change();
  const findings = ["A", "B", "C"].map((note) => finding({ note }));
  const script = {
    ...rejects(...findings, finding({ severity: "minor" })),
    "0.2": [call("Write", { file_path: "made", content: "" }), ruling(false)],
    "0.3": [ruling(true)],
    "0.4": [{ error: 400 }],
  };
  const ran = await review(bench, script, "--verify");
  assert.deepEqual([ran.code, ran.findings.map(({ note }) => note)], [1, ["B", "C", "Rounds down."]]);
  assert.deepEqual(ran.set_aside.map(({ note, status, reason }) => [note, status, reason]), [[
    "A",
    "refuted",
    "x is whole.",
  ]]);
  assert.deepEqual([bench.has("made"), ran.stderr.match(/agent \S+ did not complete/g)], [false, [
    "agent 0.4) did not complete",
  ]]);
});

Deno.test("the rules and model lists bind the verifier, which a project may replace", async () => {
  using bench = change(agentFile("finding-verifier", "model: haiku"));
  const script = { ...BLOCKS, "finding-verifier": [ruling(false)] };
  assert.equal((await review(bench, script, "--verify")).code, 0);
  const denied = await review(bench, script, "--verify", "--disallowedTools", "Agent(finding-verifier)");
  assert.deepEqual([denied.code, /denies finding-verifier/.test(denied.stderr)], [2, true]);
  const list = ["--model", "sonnet", "--settings", JSON.stringify({ availableModels: ["sonnet"] })];
  assert.deepEqual([
    (await review(bench, script, ...list)).code,
    (await review(bench, script, ...list, "--verify")).code,
  ], [1, 2]);
});

Deno.test("a review that is killed while it verifies resumes, and replays", async () => {
  using bench = change();
  const script = { ...BLOCKS, "finding-verifier": [call("Read", { file_path: "price.py" }), ruling(false)] };
  await review(bench, script, "--verify", "--record", "../r.jsonl");
  assert.equal((await bench.cli(["replay", "../r.jsonl"])).code, 0);
  const lines = bench.read("../r.jsonl").split("\n");
  const cut = lines.findIndex((line, i) => i > 0 && line.includes("x is whole."));
  bench.write({ "../cut.jsonl": `${lines.slice(0, cut).join("\n")}\n` });
  bench.sh("rm -r $HOME; mkdir $HOME");
  const resumed = await bench.cli(["resume", "../cut.jsonl"]);
  assert.equal(resumed.code, 0, resumed.stderr);
  assert.equal(JSON.parse(resumed.stdout).review.set_aside[0].status, "refuted");
});

Deno.test("a verifier that upheld a finding cannot refute it after a correction request", async () => {
  using bench = change();
  const afterCorrection = (upheld) =>
    review(bench, { ...BLOCKS, "finding-verifier": [call("StructuredOutput", { upheld }), ruling(false)] }, "--verify");
  const ran = await afterCorrection(true);
  assert.deepEqual([ran.code, ran.set_aside, /took back its ruling/.test(ran.stderr)], [1, [], true]);
  assert.equal((await afterCorrection(false)).code, 0);
});
