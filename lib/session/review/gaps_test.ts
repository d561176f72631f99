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
  assert.match(stderr, /both a tag and a branch; write refs\/heads\/main/);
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
