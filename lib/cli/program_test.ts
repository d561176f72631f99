import assert from "node:assert/strict";
import { VERSION } from "../core/version.ts";
import { Workbench } from "../testing/workbench.ts";

Deno.test("help and the version go to stdout; no command is bad usage", async () => {
  using bench = new Workbench();
  assert.deepEqual(await bench.cli(["--version"]), { code: 0, stdout: `${VERSION}\n`, stderr: "" });
  const help = await bench.cli(["review", "--help"]);
  assert.deepEqual([help.code, help.stdout.includes("--fail-on")], [0, true]);
  const bare = await bench.cli([]);
  assert.deepEqual([bare.code, bare.stdout, bare.stderr.startsWith("Usage:")], [2, "", true]);
});

Deno.test("-p stands for run wherever it is", async () => {
  using bench = new Workbench();
  const script = bench.script({ main: ["Hello."] });
  for (
    const args of [["-p", "hi"], ["hi", "--print"], ["--model", "haiku", "-p", "hi"], ["run", "-p", "hi"], [
      "-p",
      "test",
    ]]
  ) {
    assert.equal((await bench.cli([...args, ...script])).stdout, "Hello.\n", args.join(" "));
  }
});

Deno.test("a flag that cannot be honoured is refused by name", async () => {
  using bench = new Workbench();
  for (
    const [line, message] of [
      ["revew", /Did you mean review\?\)\n$/],
      ["review main", /A branch goes after --base/],
      ["-p", /there is no prompt/],
      ["-p a b", /too many arguments/],
      ["-p hi --continu", /unknown option '--continu'/],
      ["-p hi --output-format xml", /--output-format/],
      ["-p hi --effort huge", /--effort/],
      ["-p hi --max-turns 0", /--max-turns/],
      ["-p hi --max-turns 1.5", /--max-turns/],
      ["-p hi --max-budget-usd -1", /--max-budget-usd/],
      ["-p hi --timeout 1.2.3", /--timeout/],
      ["-p hi --permission-mode yolo", /--permission-mode/],
      ["-p hi --permission-mode plan --dangerously-skip-permissions", /contradicts/],
      ["-p hi --setting-sources user,team", /--setting-sources/],
      ["-p hi --tools Raed", /--tools.*Raed/],
      ["-p hi --agent nobody", /--agent.*nobody/],
      ["-p hi --require-agent nobody", /--require-agent.*nobody/],
      ["-p hi --session-id 7", /--session-id must be a UUID/],
      ["-p hi --resume abcd --session-id 7", /cannot be used with/],
      ["-p hi --resume abcd", /abcd: there is no such/],
      ["-p hi --cwd nowhere", /--cwd: .*nowhere is not a folder/],
      ["-p hi --settings {", /--settings:1: not valid JSON/],
      ['-p hi --json-schema {"type":"thing"}', /--json-schema:1: /],
      ["-p hi --script none.yaml", /none.yaml: cannot be read/],
      ["replay x --cwd .", /--cwd goes with/],
      ["tasks --json show a 0", /--json is for lists/],
      ["test --from x --filter y", /cannot be used with/],
    ]
  ) {
    const { code, stdout, stderr } = await bench.cli(line.split(" "));
    assert.deepEqual([code, stdout], [2, ""], line);
    assert.match(stderr, message);
  }
});

Deno.test("an empty value, as from an unset variable, is refused", async () => {
  using bench = new Workbench();
  const flags = {
    run: [
      "--model",
      "--agent",
      "--require-agent",
      "--settings",
      "--plugin-dir",
      "--config-ref",
      "--json-schema",
      "--record",
    ],
    review: ["--base", "--diff", "--reviewers", "--exclude", "--out"],
    test: ["--from"],
    init: ["--cwd"],
  };
  for (const [command, names] of Object.entries(flags)) {
    for (const flag of names) {
      const { code, stderr } = await bench.cli([command, flag, ""]);
      assert.deepEqual([code, stderr.includes(flag) && stderr.includes("given a value")], [2, true], stderr);
    }
  }
});

Deno.test("a prompt without -p is told where it goes", async () => {
  using bench = new Workbench();
  const { code, stderr } = await bench.cli(["Summarize the last commit."]);
  assert.deepEqual([code, stderr.includes("A prompt goes after -p")], [2, true]);
});
