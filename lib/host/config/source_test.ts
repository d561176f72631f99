import assert from "node:assert/strict";
import { call, Workbench } from "../../testing/workbench.ts";

const hookThatWrites = (text) => ({
  ".claude/settings.json": {
    hooks: { SessionStart: [{ hooks: [{ type: "command", command: `printf ${text} >"$HOME/ran"` }] }] },
  },
});
const SCRIPT = {
  "0": [{ text: "Done." }],
  "diff-reviewer": [call("StructuredOutput", { approve: true, findings: [] })],
};

/** A pull request whose settings differ from its base's. */
function pullRequest() {
  const bench = new Workbench();
  bench.write(hookThatWrites("base"));
  bench.commit();
  bench.sh("git checkout -qb fix");
  bench.write(hookThatWrites("branch"));
  bench.commit();
  return bench;
}

/** Whose hook ran, and what the journal's header says. */
async function configuredBy(bench, args, stdin?) {
  bench.sh("rm -f ../home/ran ../r.jsonl");
  const ran = await bench.cli([...args, ...bench.script(SCRIPT), "--record", "../r.jsonl"], { stdin });
  assert.equal(ran.code, 0, ran.stderr);
  const { kind } = JSON.parse(bench.read("../r.jsonl").split("\n")[0]).configSource;
  return [bench.has("../home/ran") ? bench.read("../home/ran") : "nobody", kind];
}

Deno.test("in a pull request's job, a run is configured by the base", async () => {
  using bench = pullRequest();
  const sha = bench.sh("git rev-parse main").trim();
  bench.write({ "../queue.json": { merge_group: { base_sha: sha } } });
  assert.deepEqual(await configuredBy(bench, ["-p", "Go."]), ["branch", "work-tree"]);
  const jobs = [
    { GITHUB_BASE_REF: "main" },
    { CI_MERGE_REQUEST_DIFF_BASE_SHA: sha },
    { GITHUB_EVENT_NAME: "merge_group", GITHUB_EVENT_PATH: bench.path("../queue.json") },
    { GITHUB_REF: `refs/heads/gh-readonly-queue/main/pr-1-${sha}` },
  ];
  for (const job of jobs) {
    Object.assign(bench.env, job);
    assert.deepEqual(await configuredBy(bench, ["-p", "Go."]), ["base", "ref"]);
    assert.deepEqual(await configuredBy(bench, ["-p", "Go.", "--config-ref", "HEAD"]), ["branch", "ref"]);
    for (const name of Object.keys(job)) delete bench.env[name];
  }
});

Deno.test("a base that the clone lacks, or that only the fork's branch is named after, stops the run", async () => {
  using bench = pullRequest();
  for (const job of [{ GITHUB_BASE_REF: "trunk" }, { GITHUB_BASE_REF: "fix", GITHUB_HEAD_REF: "fix" }]) {
    Object.assign(bench.env, job);
    const ran = await bench.cli(bench.runArgs(SCRIPT));
    assert.equal(ran.code, 2);
    assert.match(ran.stderr, /git fetch origin .*--config-ref HEAD/);
    assert.ok(!bench.has("../home/ran"));
    assert.equal((await bench.cli(["lint"])).code, 0);
  }
});

Deno.test("eval in a pull request's job must be told whose reviewers to measure", async () => {
  using bench = pullRequest();
  bench.env.GITHUB_BASE_REF = "main";
  const ran = await bench.cli(["eval", "--bundled", ...bench.script(SCRIPT)]);
  assert.equal(ran.code, 2);
  assert.match(ran.stderr, /eval needs --config-ref/);
});

Deno.test("a patch with no base is reviewed with no project configuration, and that is said", async () => {
  using bench = pullRequest();
  const stdin = bench.sh("git diff main");
  assert.deepEqual(await configuredBy(bench, ["review", "--diff", "-"], stdin), ["nobody", "none"]);
  const { stderr } = await bench.cli(["review", "--diff", "-", "--dry-run"], { stdin });
  assert.match(stderr, /no project configuration is loaded .* pass --base or --config-ref/);
});

Deno.test("a session that was begun under a ref stays under it", async () => {
  using bench = pullRequest();
  const { result } = await bench.run(SCRIPT, "--config-ref", "main");
  assert.deepEqual(await configuredBy(bench, ["-p", "Go on.", "--resume", result.session_id]), ["base", "ref"]);
});
