import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { printLine } from "../core/diff/hunk.ts";
import { changeSince } from "./change.ts";

const LONG = Array.from({ length: 20 }, (_, i) => `line ${i}\n`).join("");
const BINARY = new Uint8Array([137, 0, 1, 2]);

function repository(files) {
  const bench = new Workbench();
  bench.write(files);
  bench.commit();
  bench.sh("git checkout -qb topic");
  return bench;
}

const changeIn = (bench, ref = "main", outputs = []) =>
  changeSince(ref, bench.work, bench.env, (path) => outputs.includes(path));
const textOf = ({ header, hunks }) => [...header, ...hunks.flatMap(({ lines }) => lines.map(printLine))].join("\n");
const byPath = ({ files }) => Object.fromEntries(files.map((file) => [file.path, textOf(file)]));

Deno.test("committed, staged, unstaged and untracked work is seen, and the repository is left as it was", async () => {
  using bench = repository({ unstaged: "1\n", ".gitignore": "ignored\n" });
  bench.sh("git checkout -q main; echo 1 > later; git add later; git commit -qm later; git checkout -q topic");
  bench.sh("echo 2 > committed; git add committed; git commit -qm c; echo 3 > staged; git add staged");
  bench.write({ unstaged: "4\n", "new/untracked": "5\n", ignored: "6\n", "out.json": "7\n", empty: "" });
  const state = () => bench.sh("find .git -type f | sort | xargs cksum");
  const before = state();
  const change = await changeIn(bench, "main", [bench.path("out.json")]);
  assert.deepEqual(Object.keys(byPath(change)), ["committed", "new/untracked", "staged", "unstaged"]);
  assert.equal(change.base, bench.sh("git rev-parse main~").trim());
  assert.equal(state(), before);
});

Deno.test("renames, deletions, modes, links, line ends and binaries", async () => {
  using bench = repository({ old: LONG, gone: "bye\n", tool: "run\n", crlf: "a\r\nb\r\n", bare: "a", retyped: "t\n" });
  bench.sh("mv old new; rm gone retyped; chmod +x tool; ln -s tool retyped; ln -s /dev/null link");
  bench.write({ crlf: "a\r\nc\r\n", bare: "b", picture: BINARY });
  const change = await changeIn(bench);
  const seen = byPath(change);
  assert.match(seen.new, /rename from old\nrename to new$/);
  assert.match(seen.gone, /deleted file[^]*\n-bye$/);
  assert.match(seen.tool, /new mode 100755$/);
  assert.match(seen.link, /120000[^]*\+\/dev\/null\n/);
  assert.match(seen.crlf, /\n-b\r\n\+c\r$/);
  assert.match(seen.bare, /-a\n\\ No newline.*\n\+b\n\\ No newline.*$/);
  assert.equal(change.files.filter(({ path }) => path === "retyped").length, 2);
  assert.deepEqual(change.files.filter(({ binary }) => binary).map(({ path }) => path), ["picture"]);
});

Deno.test("odd paths come back exactly, when added, hidden by an attribute, or renamed", async () => {
  const names = ["a b.txt", 'q"uo\\te', "café 日本", "tab\tnew\nline", "-dash", ":(glob)*", "a/x b/y", "end "];
  using bench = repository({});
  bench.write(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
  for (const attributes of ["", "* -diff\n"]) {
    bench.write({ ".git/info/attributes": attributes });
    const { files } = await changeIn(bench);
    assert.deepEqual(files.map(({ path, hunks }) => [path, hunks.length]), names.toSorted().map((name) => [name, 1]));
  }
  bench.commit();
  for (const name of names) Deno.renameSync(bench.path(name), bench.path(`${name}2`));
  const { files } = await changeIn(bench, "HEAD");
  assert.deepEqual(
    files.map(({ oldPath, path }) => [oldPath, path]),
    names.toSorted().map((name) => [name, `${name}2`]),
  );
});

Deno.test("a user's settings do not alter the diff", async () => {
  using bench = repository({ "a/x": `${LONG}\nend\n`, moved: LONG.toUpperCase(), ".gitattributes": "* diff=odd\n" });
  bench.write({ "a/x": `${LONG}\nEND\n`, é: "new\n" });
  bench.sh("mv moved there");
  const plain = await changeIn(bench);
  bench.write({
    "../home/.gitconfig": "[diff]\nnoprefix\nmnemonicPrefix\nexternal = false\ncontext = 0\nrenames = false\n" +
      'suppressBlankEmpty\norderFile = missing\n[diff "odd"]\ntextconv = true\ncommand = false\n' +
      "[color]\nui = always\n[core]\nabbrev = 20\nsplitIndex\n",
  });
  bench.env.GIT_EXTERNAL_DIFF = "false";
  assert.equal(plain.files.length, 3);
  assert.deepEqual(await changeIn(bench), plain);
});

Deno.test("attributes cannot hide text from review", async () => {
  using bench = repository({ "edited.py": "1\n", "gone.py": "2\n", "folder.py": "3\n", "real.py": BINARY });
  bench.sh("rm gone.py folder.py real.py");
  bench.write({ ".gitattributes": "*.py binary\n", "edited.py": "hidden\n", "folder.py/inner": "4\n" });
  const { files } = await changeIn(bench);
  assert.deepEqual(
    files.slice(1).map(({ path, binary, hunks }) => [path, binary || printLine(hunks[0].lines.at(-1))]),
    [
      ["edited.py", "+hidden"],
      ["folder.py", "-3"],
      ["folder.py/inner", "+4"],
      ["gone.py", "-2"],
      ["real.py", true],
    ],
  );
});

Deno.test("a submodule's move is seen though it is set to be ignored, and a nested repository is listed", async () => {
  using bench = new Workbench();
  const commitIn = (dir) => bench.sh(`git init -q ${dir}; git -C ${dir} commit -qm c --allow-empty`);
  commitIn("sub");
  bench.write({ ".gitmodules": '[submodule "sub"]\npath = sub\nurl = ./sub\nignore = all\n' });
  bench.commit();
  bench.sh("git config diff.submodule log");
  commitIn("sub");
  commitIn("nested");
  const change = await changeIn(bench);
  assert.match(byPath(change).sub, new RegExp(`\\+Subproject commit ${bench.sh("git -C sub rev-parse HEAD").trim()}`));
  assert.deepEqual(change.undiffed, [{ file: "nested/", reason: "a nested repository", kind: "no-text" }]);
});

Deno.test("a linked worktree has its own change", async () => {
  using bench = repository({ a: "1\n" });
  bench.sh("git worktree add -q ../linked; echo 2 > ../linked/b; echo 3 > c");
  assert.deepEqual(Object.keys(byPath(await changeSince("main", bench.path("../linked"), bench.env, () => false))), [
    "b",
  ]);
});

Deno.test("without a merge base, the message says what to fetch", async () => {
  using bench = repository({ a: "1\n" });
  bench.sh("echo 2 > a; git commit -qam topic");
  const refuses = (dir, ref, message) =>
    assert.rejects(changeSince(ref, bench.path(dir), bench.env, () => false), { name: "BadInput", message });
  bench.sh('git clone -q --depth 1 "file://$PWD" ../shallow');
  await refuses("../shallow", "origin/main", /check the name.*git fetch origin main:refs\/remotes\/origin\/main/);
  bench.sh("git -C ../shallow fetch -q --depth 1 origin main:refs/remotes/origin/main");
  await refuses("../shallow", "origin/main", /shallow.*git fetch --unshallow/);
  await refuses(".", "--output=x", /has no --output=x/);
  bench.sh("git checkout -q --orphan alone; git commit -qm alone");
  await refuses(".", "main", /unrelated/);
});
