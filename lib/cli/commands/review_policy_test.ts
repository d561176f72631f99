import assert from "node:assert/strict";
import { agentFile, call, scripted, Workbench } from "../../testing/workbench.ts";

const BLOCKER = { file: "price.py", line: 1, severity: "critical", note: "Wrong." };
const PASS = [call("StructuredOutput", { approve: true, findings: [] })];
const BLOCK = [call("StructuredOutput", { approve: false, findings: [BLOCKER] })];
const PRICE = { "price.py": "x = 1\n" };

const policy = (review) => ({ ".claude/settings.json": { deputy: { review } } });
const filler = (bytes) => `${"x".repeat(79)}\n`.repeat(bytes / 80);
const names = (rows) => rows.map(({ file }) => file).sort();

/** A work tree with `files` written over a base that has the reviewers a and b. */
function change(base, files = PRICE) {
  const bench = new Workbench();
  bench.write(agentFile("a"), agentFile("b"), ...base);
  bench.commit();
  bench.write(files);
  return bench;
}

async function review(bench, script, ...flags) {
  const args = ["review", "--base", "main", "--output-format", "stream-json", ...bench.script(script), ...flags];
  return scripted(await bench.cli(args));
}

const dryRun = (bench, ...flags) => bench.cli(["review", "--base", "main", "--dry-run", ...flags]);
const planOf = async (bench, ...flags) => JSON.parse((await dryRun(bench, "--format", "json", ...flags)).stdout).review;

Deno.test("the base's settings are the policy; flags win, and exclusions add up", async () => {
  using bench = change([policy({ reviewers: ["A", "a"], exclude: ["*.md"], failOn: "minor" })], {
    ...PRICE,
    ...policy({ reviewers: ["b"], exclude: ["*.py"], failOn: "none" }),
    "notes.md": "n\n",
  });
  const set = await planOf(bench);
  assert.deepEqual([set.reviewers, set.fail_on, names(set.skipped)], [["a"], "minor", ["notes.md"]]);
  const given = await planOf(bench, "--reviewers", "b", "--fail-on", "critical", "--exclude", "*.json");
  assert.deepEqual([given.reviewers, given.fail_on, names(given.files)], [["b"], "critical", ["price.py"]]);
});

Deno.test("a mistake under deputy.review is an error with its place", async () => {
  using bench = change([]);
  for (
    const [settings, message] of [
      [{ deputy: { review: { failon: "minor" } } }, /s\.json:4: deputy\.review\.failon is not a known key/],
      [{ deputy: { review: { failOn: "major" } } }, /s\.json:4: deputy\.review\.failOn must be/],
      [{ deputy: { review: { reviewers: [] } } }, /s\.json:4: deputy\.review\.reviewers names nobody/],
      [{ deputy: { review: { reviewers: ["nobody"] } } }, /s\.json:4: deputy\.review\.reviewers: there is no agent/],
      [{ deputy: { review: { exclude: ["a", "/"] } } }, /s\.json:6: deputy\.review\.exclude: "\/" names no files/],
      [{ "deputy.review": { verify: "yes" } }, /s\.json:3: deputy\.review\.verify must be boolean/],
      [
        { model: "haiku", "deputy.review.skipGenerated": 1 },
        /s\.json:3: deputy\.review\.skipGenerated must be boolean/,
      ],
    ]
  ) {
    bench.write({ "../s.json": settings });
    const { code, stderr } = await dryRun(bench, "--settings", "../s.json");
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});

Deno.test("a reviewer gets its paths under either name, and diff-reviewer gets the rest", async () => {
  using bench = change([
    agentFile("a", "paths:\n  - db/**\n  - !*.md"),
    agentFile("b", "paths: *.go, *.{c,h}"),
    { "db/old.sql": filler(800) },
  ], { ...PRICE, "db/notes.md": "n\n" });
  bench.sh("git mv db/old.sql moved.sql");
  const { code, result } = await review(bench, { a: PASS, "diff-reviewer": PASS }, "--reviewers", "a,b");
  assert.deepEqual([code, result.agents.length, result.review.not_needed], [0, 3, ["b"]]);
  assert.deepEqual(result.review.skipped, []);
  assert.deepEqual((await planOf(bench, "--reviewers", "a,b")).shares, [
    { part: 1, reviewers: ["a"], files: ["moved.sql"] },
    { part: 1, reviewers: ["diff-reviewer"], files: ["db/notes.md", "price.py"] },
  ]);
  const idle = await review(bench, { "diff-reviewer": PASS }, "--reviewers", "b");
  assert.deepEqual([idle.code, idle.result.review.parts], [0, [1]]);
});

Deno.test("paths that are no globs stop only a review by that agent", async () => {
  for (const paths of ["\n  input: src", '["db/**"', "5", "."]) {
    using bench = change([agentFile("b", `paths: ${paths}`)]);
    assert.equal((await dryRun(bench, "--reviewers", "a")).code, 0);
    const { code, stderr } = await dryRun(bench, "--reviewers", "b");
    assert.equal(code, 2);
    assert.match(stderr, /^deputy: \S*b\.md:4: a reviewer's paths must be a list of globs/m);
  }
});

Deno.test("only the base can mark a file as generated, and a move does not hide one", async () => {
  const marks = "gen/** linguist-generated\n*.pb.go linguist-generated=true\ngen/own.ts -linguist-generated\n";
  const added = ["gen/a.ts", "gen/own.ts", "x y.pb.go", "web/yarn.lock", "mutex.lock", "price.py"];
  using bench = change([policy({ skipGenerated: true }), { ".gitattributes": marks, "auth.ts": filler(800) }], {
    ...Object.fromEntries(added.map((name) => [name, `${name}\n`])),
    ".gitattributes": "* linguist-generated\n",
  });
  bench.sh("git mv auth.ts gen/auth.ts; git add -A");
  assert.deepEqual(names((await planOf(bench)).skipped), ["gen/a.ts", "web/yarn.lock", "x y.pb.go"]);
  assert.deepEqual((await planOf(bench, "--settings", '{"deputy.review.skipGenerated": false}')).skipped, []);
});

Deno.test("with none, nothing blocks but an unfinished review", async () => {
  using bench = change([policy({ reviewers: ["a"], failOn: "none" })]);
  const { code, result } = await review(bench, { a: BLOCK });
  assert.deepEqual([code, result.structured_output], [0, { approve: true, findings: [BLOCKER] }]);
  assert.equal((await review(bench, { a: [{ error: 400 }] })).code, 5);
});

Deno.test("a dry run needs no key, and writes nothing", async () => {
  using bench = change([{ "CLAUDE.md": "Be exact.\n" }], { ...PRICE, "last.json": "kept" });
  const { code, stdout, stderr } = await dryRun(bench, "--out", "json=last.json");
  assert.deepEqual([code, bench.read("last.json"), [...Deno.readDirSync(bench.home)]], [0, "kept", []]);
  assert.match(stdout, /diff-reviewer .* 1 part[^]*Part 1 of 1, for diff-reviewer:\n {2}price\.py\n\n/);
  assert.match(stdout, /Guidelines:\n {2}CLAUDE\.md\n\nLeast cost: \$0\.00\d\d\n$/);
  assert.match(stderr, /writes no file/);
  assert.equal((await dryRun(bench, "--format", "sarif")).code, 2);
});

Deno.test("a dry run honours --previous", async () => {
  using bench = change([policy({ reviewers: ["a"] })]);
  await review(bench, { a: PASS }, "--out", "json=../last.json");
  // A scripted result counts only for a scripted review.
  const again = ["--previous", "../last.json", ...bench.script({ a: PASS })];
  const same = await planOf(bench, ...again);
  assert.deepEqual([same.least_cost_usd, same.files, same.parts], [0, [], [1]]);
  bench.write({ "new.py": "y = 2\n" });
  assert.deepEqual(names((await planOf(bench, ...again)).files), ["new.py"]);
});

Deno.test("the least cost is four bytes a token, at the cache's price for a second reviewer of one model", async () => {
  const prices = { m: { input: 10, output: 99, cacheRead: 1 }, n: { input: 10, output: 99 } };
  const team = [agentFile("a", "model: m"), agentFile("b", "model: m"), agentFile("c", "model: n")];
  using bench = change([...team, { ".claude/settings.json": { deputy: { prices } } }], { big: filler(100_000) });
  const cost = async (list) => (await planOf(bench, "--reviewers", list)).least_cost_usd;
  const one = await cost("a");
  assert.ok(one > 0.25 && one < 0.29, `${one}`);
  assert.deepEqual([await cost("a,b"), await cost("a,c")].map((two) => (two / one).toFixed(1)), ["1.1", "2.0"]);
});

const THREE_PARTS = { a1: filler(150_000), b2: filler(160_000), c3: filler(140_000) };

Deno.test("a least cost above the cap is exit 4 before any request, with a result", async () => {
  using bench = change([], THREE_PARTS);
  const flags = ["--reviewers", "a", "--max-budget-usd", "0.2"];
  const { code, result } = await review(bench, { a: PASS }, ...flags, "--out", "json=../out.json");
  assert.deepEqual([code, result.agents.length, result.total_cost_usd], [4, 1, 0]);
  assert.match(result.errors[0], /at least \$0\.2\d+.* b2 \(16\d KB\), a1 .*, c3/);
  const { unreviewed, retryable } = JSON.parse(bench.read("../out.json")).review;
  assert.deepEqual([unreviewed, retryable], [["a1", "b2", "c3"], false]);
  assert.equal((await dryRun(bench, ...flags)).code, 4);
});

Deno.test("under a cap, a part is finished before the next is begun", async () => {
  using bench = change([], THREE_PARTS);
  const turns = [call("Glob", { pattern: "*" }), { ...PASS[0], outputTokens: 30_000 }];
  const { code, result } = await review(bench, { a: turns }, "--reviewers", "a", "--max-budget-usd", "0.75");
  assert.deepEqual([code, result.review.unreviewed, result.review.parts], [4, ["b2", "c3"], [1, 2, 3]]);
  assert.deepEqual(result.agents.slice(1).map(({ status }) => status), ["completed", "stopped"]);
});

Deno.test("a review is retryable when only passing causes left it unfinished, and nothing blocked", async () => {
  using bench = change([policy({ reviewers: ["a", "b"] })]);
  bench.env.CLAUDE_CODE_MAX_RETRIES = "0";
  const [overloaded, refused] = [529, 400].map((status) => [{ error: status }]);
  for (const [a, code, retryable] of [[PASS, 3, true], [overloaded, 6, true], [BLOCK, 3, false], [refused, 5, false]]) {
    const { code: got, result: { review: summary } } = await review(bench, { a, b: overloaded });
    assert.deepEqual([got, summary.retryable, summary.unreviewed], [code, retryable, ["price.py"]]);
  }
});
