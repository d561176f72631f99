import assert from "node:assert/strict";
import { Workbench } from "../testing/workbench.ts";
import { checkRange } from "./range.ts";

/** `topic` is checked out. `main` has moved on since `old`, and `trial` merges the two. */
function repository() {
  const w = new Workbench();
  w.commit();
  w.sh(`git branch old; git checkout -qb topic; echo 1 > a; git add a; git commit -qm a
    git checkout -q main; echo 2 > b; git add b; git commit -qm b
    git checkout -qb trial; git merge -q --no-edit topic; git checkout -q topic`);
  const [old, main, topic, trial] = w.sh("git rev-parse old main topic trial").split("\n");
  const check = async (request = {}, env = {}, cwd = ".") =>
    (await checkRange({ sources: { cwd: w.path(cwd) }, ...request }, { ...w.env, ...env }))?.ref;
  return Object.assign(w, { old, main, topic, trial, check });
}

const refuses = (promise, message) => assert.rejects(promise, { name: "BadInput", message });

Deno.test("HEAD must be the job's head, or the forge's if the job names none", async () => {
  using w = repository();
  const { old, topic, check } = w;
  assert.equal(await check({ range: { jobHead: topic, forgeHead: old, baseCommit: old } }), old);
  assert.equal(await check({ base: "main", range: { forgeHead: topic } }), "main");
  await refuses(check({ base: "main", range: { jobHead: old, forgeHead: topic } }), /not the pull request's head/);
  await refuses(check({ base: "main", range: {} }), /cannot be checked/);
  await refuses(check({ range: { jobHead: topic, baseRef: "next" } }), /git fetch origin next:/);
});

Deno.test("the base of a trial merge is its first parent, and that of a queue's commit the queue's", async () => {
  using w = repository();
  const { old, main, topic, trial, check } = w;
  w.sh("git checkout -q trial; git clone -q --depth 2 file://$PWD ../two; git clone -q --depth 1 file://$PWD ../one");
  const range = { jobHead: topic, trialMerge: trial, baseCommit: old };
  assert.equal(await check({ base: "old", range }), main);
  assert.equal(await check({ base: "origin/main", range }, {}, "../two"), main);
  await refuses(check({ range }, {}, "../one"), /first parent.*fetch/);
  assert.equal(await check({ base: "main", range: { forgeHead: topic } }), main);
  // Its first parent is on no base, so anyone could have made it.
  await refuses(check({ base: "old", range: { forgeHead: topic } }), /not the pull request's head/);
  assert.equal(await check({ base: "main", range: { queueCommit: trial, baseCommit: old } }), old);
  assert.equal(await check({ range: { jobHead: trial, baseCommit: old } }), old);
  const job = { CI_MERGE_REQUEST_DIFF_BASE_SHA: old, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: topic, CI_COMMIT_SHA: trial };
  assert.equal(await check({}, job), main);
});

Deno.test("the default base is the job's, origin/HEAD, main, then master, and a patch has none of the last three", async () => {
  using w = repository();
  const { old, check } = w;
  const patch = { name: "p", text: "" };
  w.sh(
    "git update-ref refs/remotes/origin/next old; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/next",
  );
  assert.equal(await check({}, { CI_MERGE_REQUEST_DIFF_BASE_SHA: old }), old);
  assert.equal(await check(), "origin/next");
  assert.equal(await check({ patch }), undefined);
  assert.equal(await check({ patch, range: { baseRef: "next" } }), "refs/remotes/origin/next");
  w.sh("git branch origin/next");
  await refuses(check(), /origin\/next is ambiguous/);
  w.sh("git symbolic-ref -d refs/remotes/origin/HEAD; git branch master");
  assert.equal(await check(), "main");
  w.sh("git branch -D main");
  assert.equal(await check(), "master");
  w.sh("git branch -D master; git tag main");
  await refuses(check(), /needs --base/);
});

Deno.test("a ref that could mean two things is exit 2", async () => {
  using w = repository();
  const short = w.main.slice(0, 10);
  w.sh(`git remote add origin .; git update-ref refs/remotes/origin/main main; git branch origin/main
    git branch origin/unfetched; git tag old; git branch ${short}; git branch ${w.old}; git tag main main`);
  const plan = (...flags) => w.cli(["review", "--dry-run", ...flags]);
  for (const ref of ["origin/main", "origin/main~0", "origin/unfetched", "old", short, w.old]) {
    for (const flags of [["--base", ref], ["--base", "main", "--config-ref", ref]]) {
      const { code, stderr } = await plan(...flags);
      assert.deepEqual([code, /is ambiguous/.test(stderr)], [2, true], `${flags}: ${stderr}`);
    }
  }
  for (const ref of ["main", "refs/remotes/origin/main"]) assert.equal((await plan("--base", ref)).code, 0);
});

Deno.test("an empty change or patch is exit 2, unless it is expected", async () => {
  using w = repository();
  for (const flags of [["--base", "topic"], ["--diff", "-"]]) {
    const review = (...more) => w.cli(["review", ...flags, ...w.script({}), ...more], { stdin: " \n" });
    const { code, stderr } = await review();
    assert.deepEqual([code, /nothing to review/.test(stderr)], [2, true]);
    assert.equal((await review("--no-expect-changes")).code, 0);
  }
});
