import assert from "node:assert/strict";
import { EXIT } from "../core/runs/events.ts";
import { call, Workbench } from "../testing/workbench.ts";
import { declareCommands } from "./command_line.ts";
import { HELP_TOPICS } from "./help_topics.ts";

const declare = (perform = () => Promise.resolve()) => declareCommands({ out() {}, err() {} }, false, perform);
const listPaths = (
  command,
) => [[], ...command.commands.flatMap((one) => listPaths(one).map((rest) => [one.name(), ...rest]))];
const PATHS = listPaths(declare());

/** The words of each command in `script`, as a shell reads them. */
function splitCommands(bench, script) {
  const printed = bench.sh(`deputy() { printf '%s|' "$@"; echo; }\n${script}`);
  return printed.trimEnd().split("\n").map((line) => line.split("|").slice(0, -1));
}

Deno.test("each command's help fits the width, and has its exit codes and examples that can be pasted", async () => {
  using bench = new Workbench();
  assert.deepEqual(Object.keys(HELP_TOPICS).sort(), PATHS.map((path) => path.join(" ")).sort());
  for (const path of PATHS) {
    const examples = splitCommands(bench, HELP_TOPICS[path.join(" ")].examples.join("\n"));
    for (const columns of ["", "wide", "12", "30", "60", "200"]) {
      bench.env.COLUMNS = columns;
      const { code, stdout, stderr } = await bench.cli([...path, "--help"]);
      assert.deepEqual([code, stderr], [0, ""]);
      assert.deepEqual(stdout.split("\n").filter((line) => line.length > (Number(columns) || 80)), []);
      const [, shown, codes] = stdout.split(/^Examples?:$|^Exit codes:$/m);
      assert.deepEqual(splitCommands(bench, shown), examples);
      assert.match(codes, /^ {2}0\s+The\s+work[^]*^ {2}2\s+A\s+flag/m);
    }
  }
});

Deno.test("wrapping loses no text, and the help command prints the same", async () => {
  using bench = new Workbench();
  const read = async (columns, ...args) => {
    bench.env.COLUMNS = columns;
    return (await bench.cli(args)).stdout.replace(/[\s\\]/g, "");
  };
  assert.equal(await read("12", "help", "run"), await read("500", "-p", "-h"));
});

Deno.test("each example runs", async () => {
  using bench = new Workbench();
  const script = bench.script({
    main: [call("Agent", { description: "Look", prompt: "Look." }), "Done."],
    "general-purpose": ["Seen.", "Checked."],
  });
  bench.write({
    "README.md": "A project.\n",
    ".claude/workflows/triage.js": 'export const meta = { name: "triage", description: "Sorts." };\nreturn args;',
  });
  await bench.cli(["init", "--tests"]);
  bench.commit();
  bench.write({ "README.md": "A changed project.\n" });
  await bench.cli(["-p", "Go.", "--record", "run.jsonl", ...script]);
  // These need a model's findings, a pull request or a live run, so they are only parsed.
  const parsedOnly = /^deputy (doctor|eval|merge|post|resume|review(?!.*dry-run)|tasks (attach|stop))/;
  for (const example of Object.values(HELP_TOPICS).flatMap(({ examples }) => examples)) {
    const [words] = splitCommands(bench, example);
    if (parsedOnly.test(example)) {
      let performed = 0;
      await declare(() => Promise.resolve(void performed++)).parseAsync(words, { from: "user" });
      assert.equal(performed, 1, example);
      continue;
    }
    const { code, stderr } = await bench.cli([...words, .../-p |triage|send/.test(example) ? script : []]);
    assert.equal(code, example.includes("git push") ? EXIT.blocked : EXIT.success, `${example}\n${stderr}`);
  }
});
