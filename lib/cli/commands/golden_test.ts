import assert from "node:assert/strict";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";

const SCRIPT = {
  main: [call("Agent", { description: "d", prompt: "Note it.", subagent_type: "scribe" }), "Done."],
  scribe: [call("Write", { file_path: "note", content: "x" }), "Noted."],
};

function project(...names) {
  const bench = new Workbench();
  bench.write(agentFile("scribe", "tools: Write"));
  for (const name of names) {
    bench.write({
      [`golden/${name}/case.yaml`]: "args: [-p, Go., --permission-mode, acceptEdits]\n",
      [`golden/${name}/script.yaml`]: SCRIPT,
    });
  }
  return bench;
}

Deno.test("a case survives a reworded prompt, and fails with a diff when a tool is taken away", async () => {
  using bench = project("one");
  const fresh = await bench.cli(["test"]);
  assert.deepEqual([fresh.code, /no expected\.txt/.test(fresh.stdout)], [1, true]);
  assert.equal((await bench.cli(["test", "--update"])).code, 0);
  assert.match(bench.read("golden/one/expected.txt"), /== 0\.1 scribe: completed[^]*== files\nadded note\n$/);
  assert.equal(bench.has("note"), false);

  bench.write(agentFile("scribe", "tools: Write", "Other words."));
  assert.deepEqual(await bench.cli(["test"]), { code: 0, stdout: "ok    one\n1 passed, 0 failed\n", stderr: "" });
  bench.write(agentFile("scribe", "tools: Read"));
  const { code, stdout } = await bench.cli(["test"]);
  assert.equal(code, 1);
  assert.match(stdout, /^FAIL {2}one\n[^]*-tools: {2}Write\n +\+tools: {2}Read\n[^]*0 passed, 1 failed\n$/);
  assert.match(
    (await bench.cli(["test", "--format", "junit"])).stdout,
    /tests="1" failures="1"[^]*name="one"><failure/,
  );
});

Deno.test("--filter and --shard choose cases, and choosing none is no pass", async () => {
  using bench = project("a", "b", "deep/c");
  const chosen = async (...flags) => (await bench.cli(["test", ...flags])).stdout.match(/(?<=^FAIL {2}).*/gm);
  assert.deepEqual(await chosen("--filter", "deep"), ["deep/c"]);
  assert.deepEqual(await chosen("--filter", "^[ab]$"), ["a", "b"]);
  assert.deepEqual([await chosen("--shard", "1/2"), await chosen("--shard", "2/2")], [["a", "deep/c"], ["b"]]);
  assert.deepEqual(await chosen("golden/b"), ["b"]);
  for (const flags of [["--filter", "("], ["nowhere"]]) assert.equal((await bench.cli(["test", ...flags])).code, 2);
});

Deno.test("a broken case is named, not passed over", async () => {
  using bench = project("one");
  for (
    const [plan, message] of [["args: [x]\narg: y\n", /case\.yaml:2: arg /], [
      "args: [x]\ninclude: [../x]\n",
      /:2: include/,
    ]]
  ) {
    bench.write({ "golden/one/case.yaml": plan });
    const { code, stderr } = await bench.cli(["test"]);
    assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
  }
  bench.sh("rm golden/one/case.yaml");
  assert.match((await bench.cli(["test"])).stderr, /golden\/one looks like a golden case, but has no case\.yaml/);
});

Deno.test("a case sees its own environment, and later commands see its session", async () => {
  using bench = project();
  bench.env.OUTER = "leaked";
  bench.write({
    "golden/one/case.yaml": {
      args: ["-p", "Go.", "--dangerously-skip-permissions"],
      env: { INNER: "given" },
      later: [{ args: ["-p", "More.", "-r", "$SESSION"], script: "later.yaml" }],
    },
    "golden/one/script.yaml": { main: [call("Bash", { command: 'echo "[$OUTER][$INNER]$PWD"' }), "Done."] },
    "golden/one/later.yaml": { main: ["Again."] },
  });
  await bench.cli(["test", "--update"]);
  assert.match(bench.read("golden/one/expected.txt"), /result: \[\]\[given\]\$ROOT\n[^]*exit 0\nsuccess: Again\./);
});

Deno.test("process: a recording becomes a case that notices an edit", async () => {
  using bench = project();
  await bench.run(SCRIPT, "--record", "../flow.jsonl");
  const test = (...flags) => bench.spawn(["test", ...flags]).done;
  assert.equal((await test("--from", "../flow.jsonl")).code, 0);
  assert.match((await test("--from", "../flow.jsonl")).stderr, /golden\/flow exists/);
  assert.equal((await test()).code, 0);
  bench.write(agentFile("scribe", "tools: Read"));
  const { code, stdout } = await test();
  assert.deepEqual([code, /FAIL {2}flow[^]*recording\.jsonl:\d+/.test(stdout)], [1, true], stdout);
});

Deno.test("--update rewrites format 1, and a later format or a stray file fails with the cause", async () => {
  using bench = project();
  const path = "golden/one/expected.txt";
  bench.write({ "golden/one/case.yaml": "args: [explain, scribe]\n" });
  for (
    const [saved, code, shown] of [
      ["$ deputy explain scribe\nexit 0\nWhat it printed then.\n", 0, /^ok/],
      ["deputy transcript 3\n", 1, /transcript format 3, and this deputy reads formats up to 2/],
      ["", 1, /expected\.txt is not a transcript/],
    ]
  ) {
    bench.write({ [path]: saved });
    const ran = await bench.cli(["test"]);
    assert.deepEqual([ran.code, shown.test(ran.stdout)], [code, true], ran.stdout);
  }
  await bench.cli(["test", "--update"]);
  assert.equal(bench.read(path), "deputy transcript 2\n\n$ deputy explain scribe\nexit 0\n");
  bench.sh("rm .claude/agents/scribe.md");
  assert.match((await bench.cli(["test"])).stdout, /\+exit 2\n +deputy: .*scribe/);
});

Deno.test("a file in place of the folder is called a file", async () => {
  using bench = project("one");
  const { code, stderr } = await bench.cli(["test", "golden/one/case.yaml"]);
  assert.equal(code, 2);
  assert.match(stderr, /case\.yaml is a file; give a folder/);
});
