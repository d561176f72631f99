/** The jobs that `init` writes. `scripts/check_workflow.ts` runs GitHub's under a runner. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { parseYaml } from "../../core/documents/yaml.ts";
import { ScriptedForge } from "../../testing/forge_handlers.ts";
import { call, Workbench } from "../../testing/workbench.ts";

const read = (path) => Deno.readTextFileSync(join(import.meta.dirname, "../../..", path));
const yaml = (path) => parseYaml(read(path), path).value;

Deno.test("github: init writes the workflow that the manual links to", async () => {
  using bench = new Workbench();
  await bench.cli(["init"]);
  assert.equal(bench.read(".github/workflows/deputy.yml"), read("lib/cli/scaffold/github.yml"));
});

Deno.test("github: the manual's short job checks the binary's hash, then reviews and comments", async () => {
  using bench = new Workbench();
  const [, shown] = /^```yaml\n([^]*?)^```$/m.exec(read("docs/ci.md"));
  const step = parseYaml(shown, "docs/ci.md").value.jobs.review.steps.at(-1);
  assert.deepEqual(Object.keys(step.env), ["URL", "SHA256", "ANTHROPIC_API_KEY", "GITHUB_TOKEN"]);
  bench.write({ "../download": '#!/bin/sh\necho "$*"\n', "../job.sh": step.run });
  const runStep = (hash) =>
    bench.sh(`URL=file://${bench.root}/download SHA256=${hash} RUNNER_TEMP=.. bash -e ../job.sh || echo exit $?`);
  assert.match(runStep("0".repeat(64)), /FAILED\nexit 1\n$/);
  const args = runStep("$(sha256sum ../download | cut -c-64)").trim().split("\n").at(-1).split(" ");

  bench.commit();
  bench.sh("git update-ref refs/remotes/origin/main main");
  bench.write({ "price.js": "price + count;\n" });
  bench.commit();
  const sha = bench.sh("git rev-parse HEAD").trim();
  const forge = new ScriptedForge("GitHub", sha, { "price.js": "@@ -0,0 +1 @@\n+price + count;" });
  bench.forgeFetch = forge.fetch;
  bench.write({ "../event.json": { pull_request: { number: 7, head: { sha }, base: { ref: "main" } } } });
  Object.assign(bench.env, forge.env, {
    GITHUB_EVENT_NAME: "pull_request",
    GITHUB_EVENT_PATH: bench.path("../event.json"),
    GITHUB_BASE_REF: "main",
  });
  const findings = [{ file: "price.js", line: 1, severity: "important", note: "The count is added." }];
  const script = bench.script({ "diff-reviewer": [call("StructuredOutput", { approve: false, findings })] });
  const { code, stderr } = await bench.cli([...args, ...script]);
  assert.deepEqual([code, forge.summaries.length, forge.threads.length], [1, 1, 1], stderr);
});

Deno.test("github: the job has the required check's name only when it runs", () => {
  const job = yaml("lib/cli/scaffold/github.yml").jobs.review;
  assert.equal(job.name, `\${{ (${job.if}) && 'review' || 'no review' }}`);
});

Deno.test("github: no expression is put into the Action's scripts, where it could inject commands", () => {
  assert.deepEqual(yaml("action.yml").runs.steps.filter(({ run }) => run?.includes("${{")), []);
});

Deno.test("gitlab: the jobs start no pipeline, and take nothing from other jobs", () => {
  for (const { stage, needs, cache, before_script, inherit } of Object.values(yaml("lib/cli/scaffold/gitlab.yml"))) {
    assert.deepEqual([stage, needs, cache, before_script, inherit], [".post", [], [], [], { default: ["tags"] }]);
  }
});

/** Runs the GitLab job's script, with a binary that prints its commit and its arguments. */
function runGitLabScript(bench, variables) {
  bench.write({
    "../deputy.sh": '#!/bin/sh\necho "$(git rev-parse HEAD) $*"\n',
    "../job.sh": yaml("lib/cli/scaffold/gitlab.yml")["deputy-review"].script.join("\n"),
  });
  const download = `DEPUTY_URL=file://${bench.root}/deputy.sh DEPUTY_SHA256=$(sha256sum ../deputy.sh | cut -c-64)`;
  const job = `TMPDIR=${bench.root} CI_COMMIT_SHA=main CI_DEFAULT_BRANCH=main`;
  return bench.sh(`git config remote.origin.url .; ${download} ${job} ${variables} bash -e ../job.sh || echo exit $?`);
}

Deno.test("gitlab: the job finds its merge request in either kind of pipeline", () => {
  using bench = new Workbench();
  bench.commit();
  const source = bench.sh("git rev-parse HEAD").trim();
  bench.commit();
  const merged = `CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=${source}`;
  assert.match(runGitLabScript(bench, merged), new RegExp(`${source} review --pr --out`));
  assert.match(runGitLabScript(bench, "CI_OPEN_MERGE_REQUESTS='a/b!7,a/b!9'"), /review --pr --number 7 --out/);
  assert.match(runGitLabScript(bench, ""), /review --base refs\/remotes\/origin\/main --out/);
  assert.match(runGitLabScript(bench, `DEPUTY_SHA256=${"0".repeat(64)}`), /FAILED\nexit 1\n$/);
});

Deno.test("gitlab: a change cannot bring files for the review's own folder", () => {
  using bench = new Workbench();
  bench.write({ ".deputy-ci/code-quality.json": "[]" });
  bench.commit();
  assert.match(runGitLabScript(bench, ""), /Nothing may be committed in \.deputy-ci.*\nexit 2\n$/);
});
