import assert from "node:assert/strict";
import { parseYaml } from "../../core/documents/yaml.ts";
import { listDefectPlaces } from "../../eval/core/suite.ts";
import { call, Workbench } from "../../testing/workbench.ts";

const filler = (name, count = 20) => Array.from({ length: count }, (_, i) => `${name}${i} = ${i}\n`).join("");
const source = (middle, top = "") => `${top}${filler("a")}${middle}${filler("b")}`;

function commit(bench, files, message = "Change") {
  bench.write(files, { "../message": message });
  return bench.sh("git init -q -b main; git add -A; git commit -q --allow-empty -F ../message; git rev-parse HEAD")
    .trim();
}

async function mined(bench, flags = [], cwd = ".") {
  const ran = await bench.cli(["eval", "--mine", ...flags], { cwd });
  const cases = ran.stdout ? parseYaml(ran.stdout, "suite").value.cases : [];
  const places = cases.flatMap(({ expect = [] }) =>
    expect.flatMap(listDefectPlaces).map(({ file, lines }) => `${file}:${lines.join("-")}`)
  );
  return { ...ran, cases, places };
}

Deno.test("a fix is traced through a rename and later edits, and a clean case of like size is added", async () => {
  using bench = new Workbench();
  const base = commit(bench, { "src/a b.py": source("x = round(y)\n"), "tax.py": "rate = 1\n" });
  const bug = commit(bench, { "src/a b.py": source("x = int(y)\n"), "NOTES.md": "Cuts.\n" });
  const clean = commit(bench, { "tax.py": "rate = 2\n" });
  bench.sh("git mv 'src/a b.py' src/new.py");
  commit(bench, { "src/new.py": source("x = int(z)\n", filler("top", 7)), "big.py": filler("c", 200) });
  const fixed = { "src/new.py": source("x = round(z)\n", filler("up", 7)), "NOTES.md": "Rounds.\n" };
  commit(bench, fixed, `Round again\n\nFixes: ${bug.slice(0, 8)}`);
  const first = await mined(bench);
  assert.deepEqual(first.cases.map(({ name: _, ...rest }) => rest), [
    { base, head: bug, expect: [{ file: "src/a b.py", lines: [21, 21], note: "Round again" }] },
    { base: bug, head: clean },
  ]);
  assert.match(first.stdout, /labels are inferred/);
  bench.sh("git config diff.relative true; git config diff.noprefix true; git config diff.renames false");
  assert.equal((await mined(bench, ["--cwd", "work/src"], "..")).stdout, first.stdout);
  assert.deepEqual((await mined(bench, ["--limit", "1"])).cases, first.cases.slice(0, 1));
});

Deno.test("a fix that only adds lines, one that restores lines, and one in moved code", async () => {
  using bench = new Workbench();
  commit(bench, { "add.py": source(""), "cut.py": source("check()\n"), "from.py": source(""), "to.py": "pass\n" });
  const added = commit(bench, { "add.py": source("f = open(p)\n") });
  const cut = commit(bench, { "cut.py": source("") });
  const moved = commit(bench, { "from.py": source("total = price * count - 1\n") });
  commit(bench, { "from.py": source(""), "to.py": "pass\ntotal = price * count - 1\n" });
  commit(bench, { "to.py": "pass\ntotal = price * count\n" }, `Bug introduced in ${moved}`);
  bench.sh(`git revert --no-edit ${cut}`);
  commit(bench, { "add.py": source("f = open(p)\nf.close()\n") }, `Regression from ${added}`);
  assert.deepEqual((await mined(bench)).places, ["add.py:21-21", "cut.py:20-21", "from.py:21-21"]);
});

Deno.test("a blamed merge is compared with its first parent, and what it brought in is not clean", async () => {
  using bench = new Workbench();
  const base = commit(bench, { "a.py": source("x = 1\n") });
  bench.sh("git checkout -qb topic");
  commit(bench, { "a.py": source("x = 2\n") });
  const merge = bench.sh("git checkout -q main; git merge -q --no-ff -m Merge topic; git rev-parse HEAD").trim();
  bench.sh("git revert --no-edit -m 1 HEAD");
  const { cases, places } = await mined(bench);
  assert.deepEqual([cases.map((each) => [each.base, each.head]), places], [[[base, merge]], ["a.py:21-21"]]);
});

Deno.test("a subject and a path stay text", async () => {
  using bench = new Workbench();
  const file = 'a: "b" #\n\x1b.py';
  const subject = '\x1b[2J"}] # \u202e\x9b: &a \\n';
  commit(bench, { [file]: "1\n" });
  const bug = commit(bench, { [file]: "x = 2\n" });
  commit(bench, { [file]: "x = 3\n" }, `${subject}\n\nFixes: ${bug}`);
  const { cases, stdout } = await mined(bench);
  assert.deepEqual(cases[0].expect, [{ file, lines: [1, 1], note: subject }]);
  assert.match(stdout, /^[\n -~]+$/);
});

Deno.test("a history that gives no case says why, and prints no suite", async () => {
  using bench = new Workbench();
  const refuses = async (pattern, cwd = ".") => {
    const { code, stdout, stderr } = await mined(bench, [], cwd);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, pattern);
  };
  await refuses(/not a git repository/);
  bench.sh("git init -q -b main");
  await refuses(/no commits yet/);
  const root = commit(bench, { "a.py": source("x = 1\n") });
  await refuses(/none blames another/);
  const unseen = commit(bench, { "a.py": source("x = 2\n") }, `Fixes: ${root}\nFixes: abcdef12`);
  await refuses(/abcdef12\): unknown[^]*a root commit/);
  commit(bench, { "a.py": source("x = 2\n", "far = 1\n") }, `Fixes: ${unseen}`);
  await refuses(/touches no line that its diff shows/);
  bench.sh('git clone -q --depth 2 "file://$PWD" ../shallow');
  await refuses(/git fetch --unshallow[^]*edge of this shallow clone/, "../shallow");
});

Deno.test("what mining would ignore is refused", async () => {
  using bench = new Workbench();
  for (
    const [args, error] of [
      ["--mine suite.yaml", /--mine does not take a suite file/],
      ["--mine --format json", /--mine does not take --format/],
      ["suite.yaml --limit 3", /--limit needs --mine/],
      ["--mine --limit 0", /--limit/],
    ]
  ) {
    const { code, stderr } = await bench.cli(["eval", ...args.split(" ")]);
    assert.equal(code, 2);
    assert.match(stderr, error);
  }
});

Deno.test("a fix that touches two files is one defect, with two places", async () => {
  using bench = new Workbench();
  commit(bench, { "a.py": "x = 1\n", "b.py": "y = 1\n" });
  const bug = commit(bench, { "a.py": "x = 2\n", "b.py": "y = 2\n" });
  commit(bench, { "a.py": "x = 3\n", "b.py": "y = 3\n" }, `Use three\n\nFixes: ${bug}`);
  assert.deepEqual((await mined(bench)).cases[0].expect, [
    { file: "a.py", lines: [1, 1], note: "Use three", also: [{ file: "b.py", lines: [1, 1] }] },
  ]);
});

Deno.test("eval takes the suite of reverts of a submodule's bump, an odd name, a binary and an empty commit", async () => {
  using bench = new Workbench();
  commit(bench, { "end ": "1\n", picture: new Uint8Array([0, 1]) });
  const pin = (digit) => `git update-index --add --cacheinfo 160000,${digit.repeat(40)},sub; mkdir -p sub`;
  bench.sh(`${pin("1")}; git commit -qm Add`);
  for (const edit of [pin("2"), "echo 2 > 'end '", "printf '\\0\\2' > picture", "true"]) {
    bench.sh(`${edit}; git commit -qam Edit --allow-empty; git revert -n HEAD`);
    bench.sh('git commit -q --allow-empty -m "Revert" -m "This reverts commit $(git rev-parse HEAD)."');
  }
  const { stdout, places } = await mined(bench);
  assert.deepEqual(places.toSorted(), ["end :1-1", "sub:1-1"]);
  bench.write({ "../suite.yaml": stdout });
  const script = bench.script({ "diff-reviewer": [call("StructuredOutput", { approve: true, findings: [] })] });
  const ran = await bench.cli(["eval", "../suite.yaml", ...script]);
  assert.equal(ran.code, 0, ran.stderr);
});
