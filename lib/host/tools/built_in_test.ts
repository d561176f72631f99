import assert from "node:assert/strict";
import { BYPASS, isAlive, runProcess } from "../../testing/host_probes.ts";
import { call, Workbench } from "../../testing/workbench.ts";

/** Makes the calls one after another, and gives each result's text, marked if it is an error. */
async function use(bench, calls, flags = [BYPASS], run = (...args) => bench.run(...args)) {
  const ran = await run({ main: [...calls, "Done."] }, ...flags);
  assert.equal(ran.code, 0, ran.stderr);
  return ran.replies().map(({ text, isError }) => isError ? `ERROR ${text}` : text);
}
const useAsProcess = (bench, calls) => use(bench, calls, [BYPASS], (...args) => runProcess(bench, ...args));
const read = (file_path, rest = {}) => call("Read", { file_path, ...rest });
const write = (file_path, content) => call("Write", { file_path, content });
const edit = (file_path, old_string, new_string, rest = {}) =>
  call("Edit", { file_path, old_string, new_string, ...rest });
const bash = (command, rest = {}) => call("Bash", { command, ...rest });
const grep = (pattern, rest = {}) => call("Grep", { pattern, ...rest });
const glob = (pattern, rest = {}) => call("Glob", { pattern, ...rest });

Deno.test("Read numbers lines, and takes a window of them", async () => {
  using bench = new Workbench();
  bench.write({ "a.txt": "\ufeffone\r\n\r\nthree", "empty.txt": "" });
  assert.deepEqual(
    await use(bench, [
      read("a.txt"),
      read("a.txt", { offset: 2, limit: 1 }),
      read("a.txt", { offset: 9 }),
      read("empty.txt"),
    ]),
    [
      "1\tone\n2\t\n3\tthree",
      "2\t",
      "The file has only 3 lines.",
      "The file is empty.",
    ],
  );
});

Deno.test("process: Read caps lines and their length, and splits no secret", async () => {
  using bench = new Workbench();
  bench.env.A_TOKEN = "QWERTYUIOP-ASDFGHJKL";
  bench.write({
    "full.txt": "x\n".repeat(2000),
    "long.txt": `${"€".repeat(40)}\n`.repeat(2001),
    "wide.txt": Array.from({ length: 60 }, (_, i) => "x".repeat(1970 + i) + bench.env.A_TOKEN.repeat(3)).join("\n"),
  });
  const [full, long, wide] = await useAsProcess(bench, [read("full.txt"), read("long.txt"), read("wide.txt")]);
  assert.match(full, /\n2000\tx$/);
  assert.match(long, /^(\d+\t€{40}\n){2000}\[truncated.* offset 2001\]$/);
  assert.match(wide, /\n60\tx+ \[line truncated\]\n\[deputy: secrets .*\]$/);
  assert.doesNotMatch(wide.replace(/\n.*$/, ""), /[A-Z]/);
});

Deno.test("file tools refuse what is not a text file, and never block on a pipe", async () => {
  using bench = new Workbench();
  bench.write({ "a.bin": Uint8Array.of(1, 0, 2), "latin.txt": Uint8Array.of(97, 0xe9) });
  bench.sh("mkfifo pipe; ln -s loop loop");
  const calls = [read("a.bin"), read("."), read("gone"), read("pipe"), write("pipe", "x"), grep("x", { path: "pipe" })];
  const results = await use(bench, [...calls, edit("latin.txt", "a", "b"), read("loop")]);
  const causes = [/binary/, /folder/, /not exist/, /regular/, /regular/, /not a file/, /not UTF-8/, /symbolic links/];
  causes.forEach((cause, i) => assert.match(results[i], new RegExp(`^ERROR .*${cause.source}`)));
});

Deno.test("process: Write makes folders, obeys the umask, and keeps a file's mode, owner and links to it", async () => {
  using bench = new Workbench();
  bench.write({ "run.sh": "old", "real.txt": "old" });
  bench.sh(`ln -s real.txt link.txt; touch usual.txt; ${Deno.uid() === 0 ? "chown 1234:1234 run.sh" : ""}`);
  const stat = (name) => Deno.statSync(bench.path(name));
  const { uid } = stat("run.sh");
  await useAsProcess(bench, [write("a/b/new.txt", "new"), write("run.sh", "new"), write("link.txt", "new")]);
  assert.deepEqual(["a/b/new.txt", "run.sh", "real.txt"].map((name) => bench.read(name)), ["new", "new", "new"]);
  assert.equal(stat("a/b/new.txt").mode, stat("usual.txt").mode);
  assert.deepEqual([stat("run.sh").mode & 0o777, stat("run.sh").uid], [0o755, uid]);
  assert.equal(bench.sh("ls -A"), "a\nlink.txt\nreal.txt\nrun.sh\nusual.txt\n");
});

Deno.test("Edit replaces exact text, and changes no other byte", async () => {
  using bench = new Workbench();
  bench.write({ "a.txt": "x y x", "crlf.txt": "\ufeffone\r\ntwo\r\n" });
  const results = await use(bench, [
    edit("a.txt", "x", "z"),
    edit("a.txt", "q", "z"),
    edit("a.txt", "", "z"),
    edit("a.txt", "x", "$&$1", { replace_all: true }),
    edit("crlf.txt", "one\ntwo", "1\n2"),
    edit("new.txt", "", "made"),
  ]);
  assert.deepEqual(results.map((text) => text.startsWith("ERROR")), [true, true, true, false, false, false]);
  assert.equal(bench.sh("cat a.txt crlf.txt new.txt"), "$&$1 y $&$1\ufeff1\r\n2\r\nmade");
});

Deno.test("a link does not lead out of the workspace", async () => {
  using bench = new Workbench();
  bench.write({ "../outside/deep/a.txt": "private", "../outside/b.txt": "private" });
  bench.sh("ln -s ../outside/deep out; ln -s ../outside/new.txt dangling; ln -s ../outside/b.txt 🐢.md");
  const refused = [
    read("out/a.txt"),
    read("out/../b.txt"),
    write("dangling", "x"),
    bash("cat o*/a.txt"),
    bash("cat ?.md"),
  ];
  const results = await use(bench, [...refused, grep("private")], ["--permission-mode", "acceptEdits"]);
  assert.deepEqual(results.map((text) => text.slice(0, 5)), [...refused.map(() => "ERROR"), "No ma"]);
  assert.ok(!bench.has("../outside/new.txt"));
});

for (const isRepository of [true, false]) {
  Deno.test(`process: searches are sorted and obey .gitignore ${isRepository ? "in" : "outside"} a repository`, async () => {
    using bench = new Workbench();
    const names = ["z.ts", "src/b.ts", "src/a.ts", ".hidden/c.ts", "src/d.js", "dist/e.ts", "src/f.gen.ts"];
    bench.write({ ".gitignore": "dist\n*.gen.ts\n" }, ...names.map((name) => ({ [name]: "ref\n" })));
    if (isRepository) bench.commit();
    const all = ".hidden/c.ts\nsrc/a.ts\nsrc/b.ts\nz.ts";
    assert.deepEqual(
      await useAsProcess(bench, [
        glob("**/*.ts"),
        grep("ref", { glob: "*.ts" }),
        glob("*.{js,md}", { path: "src" }),
        grep("ref", { glob: "*.js, *.md" }),
        glob("*.rs"),
      ]),
      [all, all, "src/d.js", "src/d.js", "No files found."],
    );
  });
}

Deno.test("Grep has content, context, counts and paging", async () => {
  using bench = new Workbench();
  bench.write({
    "a.txt": "before\n2024-01 Hit\nafter\n\n\n--hit\n",
    "b.py": "hit\n",
    "c.bin": Uint8Array.of(104, 105, 116, 0),
  });
  const content = (pattern, rest = {}) => grep(pattern, { output_mode: "content", ...rest });
  const cases = [
    [content("Hit", { "-C": 1 }), "a.txt-1-before\na.txt:2:2024-01 Hit\na.txt-3-after"],
    [content("Hit", { "-n": false, "-A": 1 }), "a.txt:2024-01 Hit\na.txt-after"],
    [content("hit", { path: "c.bin", "-o": true }), "c.bin:1:hit"],
    [content("--hit"), "a.txt:6:--hit"],
    [content("hit", { "-i": true, "-o": true, "-A": 0, offset: 1 }), "a.txt:6:hit\nb.py:1:hit"],
    [content("Hit.after", { multiline: true }), "a.txt:2:2024-01 Hit\na.txt:3:after"],
    [grep("(?i)hit", { output_mode: "count" }), "a.txt:2\nb.py:1"],
    [grep("hit", { type: "py" }), "b.py"],
    [grep("hit", { head_limit: 1 }), "a.txt\n[truncated after 1 results; narrow the search]"],
  ];
  const results = await use(bench, [...cases.map(([turn]) => turn), grep("(")]);
  assert.match(results.pop(), /^ERROR .*regex parse error/);
  assert.deepEqual(results, cases.map(([, expected]) => expected));
});

Deno.test("searches find files with odd names", async () => {
  using bench = new Workbench();
  const names = ["-rf.md", "a b:1:c.md", "app/(auth)/[id].md", "line\nbreak.md", "x,y.md", "żółw.md"];
  bench.write(...names.map((name) => ({ [name]: "hit\n" })));
  assert.deepEqual(
    await use(bench, [
      glob("**/*.md"),
      grep("hit", { output_mode: "content" }),
      glob("app/(auth)/*"),
      glob("**/[id].md"),
      glob("x,y.md"),
      glob("a b*"),
    ]),
    [names.join("\n"), names.map((name) => `${name}:1:hit`).join("\n"), names[2], names[2], names[4], names[1]],
  );
});

Deno.test("a Read deny filters searches, also through a link", async () => {
  using bench = new Workbench();
  bench.write({ "a.txt": "hit", "sub/.env": "hit", "secrets/b.txt": "hit" });
  bench.sh("ln -s secrets alias");
  const calls = [
    glob("**"),
    grep("hit", { output_mode: "content", "-C": 2 }),
    grep("hit", { path: "alias" }),
    read("alias/b.txt"),
  ];
  const [listed, found, ...linked] = await use(bench, calls, ["--disallowedTools", "Read(.env),Read(secrets/**)"]);
  assert.deepEqual([listed, found], ["a.txt", "a.txt:1:hit"]);
  for (const text of linked) assert.match(text, /^(ERROR|No matches)/);
});

Deno.test("a search that finds too much is cut and marked", async () => {
  using bench = new Workbench();
  bench.write({ "many.txt": `hit ${"x".repeat(500)}\n`.repeat(2000) });
  const [text] = await use(bench, [grep("hit", { output_mode: "content", head_limit: 0 })]);
  assert.ok(text.length < 30_100);
  assert.match(text, /\[truncated after \d+ results/);
});

for (const shell of ["bash", "sh"]) {
  Deno.test(`process: Bash joins the streams, reports failure and keeps its directory, with ${shell}`, async () => {
    using bench = new Workbench();
    bench.sh("mkdir -p ../bin sub/deep; ln -s /bin/sh ../bin/sh");
    if (shell === "sh") bench.env.PATH = bench.path("../bin");
    // bash warns of this as it starts.
    bench.env.LC_ALL = "xx_XX.UTF-8";
    const results = await useAsProcess(bench, [
      bash("echo 1; echo 2 >&2; echo 3 $#; exit 7"),
      bash("cd sub; X=set; read line; false"),
      bash('echo "$PWD $X"; trap "echo bye" EXIT; exec 9>lock; cd deep # comment'),
      bash("pwd; cd /"),
      bash("pwd"),
      bash("if then"),
    ]);
    assert.match(results.pop(), /^ERROR .*syntax error/is);
    assert.deepEqual(results, [
      "ERROR 1\n2\n3 0\nExit code 7",
      "ERROR Exit code 1",
      `${bench.path("sub")} \nbye`,
      bench.path("sub/deep"),
      bench.work,
    ]);
    assert.equal(bench.read("sub/lock"), "");
  });
}

Deno.test("process: Bash caps its output, times out, and does not wait for a background job", async () => {
  using bench = new Workbench();
  const [capped, timedOut, job] = await useAsProcess(bench, [
    bash("seq 500000"),
    bash("echo so far; sleep 300", { timeout: 1000 }),
    bash("sleep 300 & echo $!"),
  ]);
  assert.ok(capped.length <= 30_000);
  assert.match(capped, /^1\n2\n.*\[output truncated.*\n500000$/s);
  assert.match(timedOut, /^ERROR so far\nTimed out after 1000 ms/);
  assert.ok(!isAlive(job));
});

Deno.test("Bash takes a command longer than one argument may be", async () => {
  using bench = new Workbench();
  const text = "🐢 $x".repeat(30_000);
  await use(bench, [bash(`cat > long.txt <<'END'\n${text}\nEND`)]);
  assert.equal(bench.read("long.txt"), `${text}\n`);
});

Deno.test("Bash does not run a command whose directory has gone", async () => {
  using bench = new Workbench();
  const [, , refused, after] = await use(bench, [
    bash("mkdir sub; cd sub"),
    bash("rmdir ../sub"),
    bash("touch x"),
    bash("pwd"),
  ]);
  assert.match(refused, /^ERROR Not run/);
  assert.deepEqual([after, bench.has("x")], [bench.work, false]);
});

Deno.test("process: searches obey the global ignore file in HOME", async () => {
  using bench = new Workbench();
  bench.write({ "a.ts": "ref\n", "b.ts": "ref\n", "../home/.config/git/ignore": "b.ts\n" });
  assert.deepEqual(await useAsProcess(bench, [glob("*.ts"), grep("ref")]), ["a.ts", "a.ts"]);
});
