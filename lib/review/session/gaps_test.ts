import assert from "node:assert/strict";
import { call, Workbench } from "../../testing/workbench.ts";

const verdict = (approve) => call("StructuredOutput", { approve, findings: [] });

function branch(w) {
  w.write({ "a.sh": "echo good\n" });
  w.commit();
  w.sh("git checkout -qb change");
}

async function review(w, turns = [verdict(true)], ...flags) {
  const script = w.script({ "diff-reviewer": turns });
  const ran = await w.cli(["review", "--base", "main", "--record", "../r", ...script, ...flags]);
  return { ...ran, sent: w.has("../r") ? w.read("../r") : "" };
}

for (
  const [trick, line] of Object.entries({
    "assume-unchanged": "git update-index --assume-unchanged a.sh; echo EVIL >> a.sh",
    "skip-worktree": "git update-index --skip-worktree a.sh; echo EVIL >> a.sh",
    "a revert that is not committed": "echo EVIL >> a.sh; git commit -qam evil; git show main:a.sh > a.sh",
    "a revert that is not staged": "echo EVIL >> a.sh; git add a.sh; git show main:a.sh > a.sh",
    "a NUL in a comment": "printf '#\\0\\necho EVIL\\n' > a.sh",
    "a NUL in a new script": "printf 'echo EVIL\\nexit\\n#\\0\\n' > b.sh",
  })
) {
  Deno.test(`${trick} hides nothing from a review`, async () => {
    using w = new Workbench();
    branch(w);
    w.sh(line);
    assert.match((await review(w)).sent, /\+(echo )?EVIL/);
  });
}

Deno.test("what a diff cannot show is listed", async () => {
  using w = new Workbench();
  w.sh("git init -q inner; cd inner; echo a > a; git add a; git commit -qm a");
  branch(w);
  w.sh("echo b > inner/a; touch empty");
  assert.match(
    (await review(w)).stdout,
    /skipped empty: empty and untracked\nskipped inner: a submodule with uncommitted/,
  );
});

Deno.test("a tag cannot stand in for the base branch", async () => {
  using w = new Workbench();
  branch(w);
  w.sh("echo EVIL >> a.sh; git commit -qam evil; git tag main");
  const { code, stderr } = await review(w);
  assert.equal(code, 2);
  assert.match(stderr, /main is ambiguous: it could mean refs\/heads\/main or refs\/tags\/main/);
});

Deno.test("a second verdict in one response does not erase the first", async () => {
  using w = new Workbench();
  branch(w);
  w.write({ "a.sh": "echo bad\n" });
  assert.equal(
    (await review(w, [{ tools: [...verdict(false).tools, ...verdict(true).tools] }, verdict(false)])).code,
    1,
  );
});

Deno.test("a reviewer that a rule denies is refused", async () => {
  using w = new Workbench();
  branch(w);
  assert.equal((await review(w, [], "--disallowedTools", "Agent(diff-reviewer)")).code, 2);
});

const finding = (more) => ({ file: "a.sh", line: 1, severity: "important", note: "Wrong.", ...more });
const answer = (approve, ...findings) => call("StructuredOutput", { approve, findings });
const summaryOf = ({ stdout }) => JSON.parse(stdout).review;

Deno.test("a block that is sent back cannot become a pass", async () => {
  using w = new Workbench();
  branch(w);
  w.write({ "a.sh": "echo bad\n" });
  for (
    const [first, second, code, ...flags] of [
      [answer(false, finding({ line: 9 })), verdict(true), 3],
      [answer(true, finding({ file: "nowhere" })), answer(true, finding({ severity: "minor" })), 3],
      [call("StructuredOutput", { approve: "false" }), verdict(true), 3],
      [answer(false, finding({ line: 9 })), answer(false, finding({ preexisting: true })), 1],
      [answer(false, finding({ line: 9 })), answer(false, finding()), 1],
      [answer(true, finding({ line: 9, severity: "minor" })), verdict(true), 0],
      [answer(false, finding({ line: 9 })), verdict(true), 0, "--fail-on", "none"],
    ]
  ) assert.equal((await review(w, [first, second], ...flags)).code, code, JSON.stringify([first, second]));

  const command = `test -e '${w.path("../once")}' || { touch '${w.path("../once")}'; echo again >&2; exit 2; }`;
  const settings = JSON.stringify({ hooks: { SubagentStop: [{ hooks: [{ type: "command", command }] }] } });
  const { code, stdout } = await review(w, [answer(false, finding()), verdict(true)], "--settings", settings);
  assert.deepEqual([code, /blocked the change, and approved/.test(stdout)], [3, true]);
});

Deno.test("a path is repaired where it has one reading", async () => {
  using w = new Workbench();
  w.write({ "old.sh": "echo moved\n", "b/a.sh": "echo real\n" });
  branch(w);
  w.sh("mv old.sh new.sh; echo bad > a.sh");
  const given = {
    "a/a.sh": "a.sh",
    "b/a.sh": "b/a.sh",
    "old.sh": "new.sh",
    "a/old.sh": "new.sh",
    "a/b/a.sh": "b/a.sh",
  };
  const turn = answer(false, ...Object.keys(given).map((file) => finding({ file, note: file })));
  const { findings } = summaryOf(await review(w, [turn], "--format", "json"));
  assert.deepEqual(Object.fromEntries(findings.map(({ note, file }) => [note, file])), given);
});

Deno.test("a live secret that the change adds blocks until it is waived, and is never shown", async () => {
  using w = new Workbench();
  const secrets = { NEW_TOKEN: "dummy-0123456789abcdef", OLD_TOKEN: "dummy-fedcba9876543210", SHORT_KEY: "dummy-012x" };
  Object.assign(w.env, secrets);
  w.write({ "far.txt": secrets.OLD_TOKEN });
  branch(w);
  w.write({ "keys.env": `# keys\n${Object.values(secrets).join("\n")}\n` });
  const ran = await review(w, undefined, "--format", "json", "--exclude", "*.env");
  const [{ id, file, line, severity, reviewers }, ...others] = summaryOf(ran).findings;
  assert.deepEqual([ran.code, file, line, severity, reviewers, others], [1, "keys.env", 2, "critical", ["deputy"], []]);
  assert.ok(!(ran.stdout + ran.stderr + ran.sent).includes(secrets.NEW_TOKEN));
  w.write({ "../waivers.yaml": `- { id: ${id}, reason: a dummy, by: team }\n` });
  assert.equal((await review(w, undefined, "--waivers", "../waivers.yaml")).code, 0);
});

Deno.test("a command that fails leaves no older result, and keeps its inputs", async () => {
  using w = new Workbench();
  branch(w);
  const out = ["--out", "json=../out"];
  for (
    const args of [
      ["review", ...out],
      ["review", "--nonsense", "--out=json=../out"],
      ["review", "--base", "main", "--shard", "3/2", ...out],
      ["review", "--base", "main", "--out", "nonsense", ...out],
      ["review", "--base", "main", "--expect-changes", ...out],
      ["review", "--base", "gone", ...out],
      ["merge", "a.sh", ...out],
    ]
  ) {
    w.write({ "../out": "older" });
    assert.deepEqual([(await w.cli(args)).code, w.read("../out")], [2, ""], args.join(" "));
  }
  w.write({ "../out": "a patch" });
  assert.deepEqual([(await w.cli(["review", "--diff", "../out", ...out])).code, w.read("../out")], [2, "a patch"]);
});

Deno.test("merge may write over its input, and keeps all of a result's review", async () => {
  using w = new Workbench();
  branch(w);
  w.sh("echo bad > a.sh; git commit -qam bad");
  const turn = answer(false, finding({ title: "T", suggestion: "echo good" }));
  await review(w, [turn], "--out", "json=../out");
  const before = JSON.parse(w.read("../out")).review;
  assert.equal(`${before.base}\n${before.head}\n`, w.sh("git rev-parse main HEAD"));
  assert.equal((await w.cli(["merge", "../out", "--out", "json=../out"])).code, 1);
  assert.deepEqual(JSON.parse(w.read("../out")).review, before);
});

Deno.test("resume writes the outputs of a killed review", async () => {
  using w = new Workbench();
  branch(w);
  w.write({ "a.sh": "echo bad\n" });
  const { sent } = await review(w, [answer(false, finding())], "--out", "json=../out");
  w.write({ "../killed": `${sent.split("\n")[0]}\n`, "../out": "" });
  w.sh(`rm -r '${JSON.parse(sent.split("\n")[0]).folder}'`);
  assert.equal((await w.cli(["resume", "../killed"])).code, 1);
  assert.equal(JSON.parse(w.read("../out")).review.findings[0].note, "Wrong.");
});
