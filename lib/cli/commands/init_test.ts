import assert from "node:assert/strict";
import { parseYaml } from "../../core/documents/yaml.ts";
import { Workbench } from "../../testing/workbench.ts";

const yamlIn = (bench, name) => parseYaml(bench.read(name), name).value;

Deno.test("process: what init makes passes lint and test", async () => {
  using bench = new Workbench();
  for (const args of [["init"], ["lint", "--strict"], ["test"]]) {
    const { code, stderr } = await bench.spawn(args).done;
    assert.deepEqual([code, stderr], [0, ""], args[0]);
  }
  assert.match(bench.read("golden/code-reviewer/expected.txt"), /^exit 1\nsuccess: \{"approve":false/m);
});

Deno.test("the command line of each job runs", async () => {
  using bench = new Workbench();
  for (const ci of ["github", "gitlab"]) await bench.cli(["init", "--ci", ci]);
  bench.commit();
  bench.sh("git update-ref refs/remotes/origin/main HEAD");
  assert.deepEqual(yamlIn(bench, ".gitlab-ci.yml"), { include: [{ local: ".gitlab/deputy.yml" }] });
  const lines = [
    yamlIn(bench, ".github/workflows/deputy.yml").jobs.review.steps.find(({ name }) => name === "Review").run,
    yamlIn(bench, ".gitlab/deputy.yml")["deputy-review"].script.at(-1),
  ];
  for (const line of lines) {
    const variables = "RUNNER_TEMP=.. GITHUB_BASE_REF=main CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main";
    const { code, stdout } = await bench.cli(bench.sh(`${variables}; echo ${line}`).trim().split(" ").slice(1));
    assert.deepEqual([code, stdout], [0, "Review passed: nothing to review.\n"]);
  }
});

Deno.test("init overwrites nothing", async () => {
  using bench = new Workbench();
  const own = {
    ".claude/agents/code-reviewer.md": "mine",
    ".gitlab-ci.yml": "mine",
    "golden/code-reviewer/expected.txt": "mine",
  };
  bench.write(own);
  bench.sh("mkdir .gitlab; ln -s ../../target .gitlab/deputy.yml");
  const { code, stdout } = await bench.cli(["init"]);
  assert.deepEqual([code, /created/.test(stdout), bench.has("../target")], [0, false, false]);
  assert.match(stdout, /Add \.gitlab\/deputy\.yml to the include list/);
  for (const name of Object.keys(own)) assert.equal(bench.read(name), "mine");
});
