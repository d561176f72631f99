import assert from "node:assert/strict";
import { parseYaml } from "../../core/documents/yaml.ts";
import { Workbench } from "../../testing/workbench.ts";

const yamlIn = (bench, name) => parseYaml(bench.read(name), name).value;

Deno.test("process: what init makes passes lint and test", async () => {
  using bench = new Workbench();
  for (const args of [["init"], ["lint", "--strict"], ["test"], ["init", "--tests"], ["test"]]) {
    if (args.includes("--tests")) assert(bench.has("golden/properties.yaml") && !bench.has("golden/code-reviewer"));
    const { code, stderr } = await bench.spawn(args).done;
    assert.deepEqual([code, stderr], [0, ""], args[0]);
  }
  assert.match(bench.read("golden/code-reviewer/expected.txt"), /^exit 1\nsuccess: \{"approve":false/m);
});

Deno.test("init adds its choices to the settings, and keeps those that are there", async () => {
  using bench = new Workbench();
  const name = ".claude/settings.json";
  const reviewers = ["diff-reviewer", "code-reviewer"];
  const deny = { permissions: { deny: ["Read(.env)"] } };
  const rows = [
    [" \n", "updated", { deputy: { review: { reviewers, skipGenerated: true } } }],
    [`\uFEFF${JSON.stringify(deny)}\r\n`, "updated", {
      ...deny,
      deputy: { review: { reviewers, skipGenerated: true } },
    }],
    [{ deputy: { review: { skipGenerated: false } } }, "updated", {
      deputy: { review: { skipGenerated: false, reviewers } },
    }],
    [{ deputy: { review: { reviewers, skipGenerated: false } } }, "kept", {
      deputy: { review: { reviewers, skipGenerated: false } },
    }],
  ];
  for (const [before, verb, after] of rows) {
    bench.write({ [name]: before });
    const { code, stdout, stderr } = await bench.cli(["init", "--ci", "gitlab"]);
    assert.deepEqual([code, stdout.split(" ")[0], stderr, JSON.parse(bench.read(name))], [0, verb, "", after]);
  }
  const { include, "deputy-review": job } = yamlIn(bench, ".gitlab-ci.yml");
  assert.deepEqual([include, job], [[{ local: ".gitlab/deputy.yml" }], { stage: "test" }]);
  bench.write({ [name]: { deputy: { review: { reviewers: ["my-code-reviewer"] } } } });
  assert.match((await bench.cli(["init"])).stderr, /code-reviewer will not run until/);
});

Deno.test("init leaves broken or linked settings as they are", async () => {
  using bench = new Workbench();
  for (const text of ['{\n"model": "opus",\n}', '{\n\n"deputy": []}']) {
    bench.write({ ".claude/settings.json": text });
    const { code, stderr } = await bench.cli(["init"]);
    assert.deepEqual([code, bench.read(".claude/settings.json"), bench.has(".github")], [2, text, false]);
    assert.match(stderr, /\.claude\/settings\.json:3: /);
  }
  bench.sh("echo {} > ../shared.json; ln -sf ../../shared.json .claude/settings.json");
  assert.match((await bench.cli(["init"])).stderr, /is a link, so set deputy\.review yourself/);
  assert.equal(bench.read("../shared.json"), "{}\n");
});

Deno.test("init overwrites nothing", async () => {
  using bench = new Workbench();
  const own = {
    ".claude/agents/code-reviewer.md": "mine",
    ".gitlab-ci.yml": "mine",
    "golden/properties.yaml": "mine",
    "golden/code-reviewer/expected.txt": "mine",
    ".claude/settings.json": '{"deputy": {"review": {"reviewers": ["mine"], "skipGenerated": false}}}',
  };
  bench.write(own);
  bench.sh("mkdir .gitlab; ln -s ../../target .gitlab/deputy.yml");
  const { code, stdout } = await bench.cli(["init", "--tests"]);
  assert.deepEqual([code, /created/.test(stdout), bench.has("../target")], [0, false, false]);
  assert.match(stdout, /Add \.gitlab\/deputy\.yml to the include list/);
  for (const [name, text] of Object.entries(own)) assert.equal(bench.read(name), text);
});
