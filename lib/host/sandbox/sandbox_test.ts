import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { needsBwrap, SandboxBench } from "../../testing/sandbox_bench.ts";
import { until } from "../../testing/workbench.ts";
import { openWorktree } from "../git/worktrees.ts";
import { findProgram } from "../programs.ts";

const test = (name, body, ...programs) => {
  const ignore = needsBwrap.ignore || programs.some((program) => !findProgram(program, Deno.env.toObject()));
  Deno.test(`sandbox: ${name}`, { ignore }, async () => {
    await using bench = new SandboxBench();
    await body(bench);
  });
};

/** Each line fails inside the sandbox. Each then succeeds outside it, so the sandbox was the cause. */
async function assertRefused(bench, ...lines) {
  assert.deepEqual(await bench.succeeding(...lines), []);
  bench.plan = undefined;
  assert.deepEqual(await bench.succeeding(...lines), lines);
}
async function assertRuns(bench, line, cwd?) {
  const { text, isError } = await bench.bash(line, {}, cwd);
  assert.ok(!isError, text);
  return text;
}
const inBackground = async (bench, line) =>
  (await bench.bash(line, { run_in_background: true })).text.split(" ").at(-1);

test("writes go to the workspace and added folders only", async (bench) => {
  bench.write({ "../added/a": "", "../other/a": "" });
  bench.plan.writable.push(bench.path("../added"), bench.path("../missing"));
  await assertRuns(bench, "touch inside ../added/b; cat ../other/a");
  assert.ok(bench.has("inside") && bench.has("../added/b"));
  await assertRefused(bench, "touch ../outside", "touch ~/a", "echo x > ../other/a", "rm ../other/a");
});

test("a read-only workspace has a read-only repository", async (bench) => {
  bench.commit();
  bench.plan.writable = [];
  await assertRuns(bench, "git status && touch $TMPDIR/a");
  await assertRefused(bench, "touch a", "git commit --allow-empty -m x");
});

test("the temporary folder is private, is /tmp too, and lasts for the run", async (bench) => {
  const name = crypto.randomUUID();
  const folder = await assertRuns(bench, `echo kept > /tmp/${name}; mkdir -p /tmp/d/e; chmod 0 /tmp/d; echo $TMPDIR`);
  assert.equal(await assertRuns(bench, `cat /tmp/${name} $TMPDIR/${name}`), "kept\nkept");
  assert.ok(!existsSync(`/tmp/${name}`));
  assert.deepEqual(await bench.succeeding("touch $TMPDIR/../end", "cat $TMPDIR/../end"), []);
  await bench.endRun();
  assert.ok(!existsSync(folder.replace(/\/tmp$/, "")));
});

test("git's hooks and config, .claude and .mcp.json cannot be changed or moved", async (bench) => {
  bench.write({ ".claude/settings.json": "{}", ".mcp.json": "{}" });
  bench.commit();
  bench.plan.writable.push(bench.path(".claude/settings.json"));
  await assertRuns(bench, "echo a > a && git add a && git commit -qm inside && git gc -q");
  assert.equal(bench.sh("git log -1 --format=%s; git status --short --ignored"), "inside\n");
  await assertRefused(
    bench,
    ...["touch .git/hooks/pre-commit", "git config a.b c", "echo >> .git/config", "echo > .claude/settings.json"],
    ...["rm .mcp.json", "mv .claude c", "mv .git/hooks h", "mv .git g"],
  );
});

test("submodules, worktrees, core.hooksPath and included config are protected", async (bench) => {
  bench.write({ "tools/hooks/pre-push": "", "shared.gitconfig": "", "check.sh": "" });
  bench.commit();
  bench.sh(`git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib deps/lib
    git worktree add -q trees/a; git config core.hooksPath tools/hooks; git config include.path ../shared.gitconfig
    ln -s ../../check.sh .git/hooks/pre-push`);
  await assertRuns(bench, "git -C deps/lib commit --allow-empty -m x && git -C trees/a commit --allow-empty -m x");
  const files = [".git/modules/deps/lib/config", ".git/modules/deps/lib/hooks/x", "deps/lib/.git", "trees/a/.git"];
  files.push(".git/worktrees/a/commondir", "tools/hooks/pre-commit", "shared.gitconfig", "check.sh");
  await assertRefused(bench, ...files.map((file) => `echo >> ${file}`), "mv tools t", "mv deps d", "mv .git/modules m");
});

test("git commit works in a worktree, which cannot write the main checkout", async (bench) => {
  bench.commit();
  const { path } = await openWorktree({ name: "subagent-a", from: bench.work }, bench.env);
  bench.plan.writable = [path];
  assert.equal(await assertRuns(bench, "echo a > a && git add a && git commit -qm inside", path), "");
  assert.equal(bench.sh("git log -1 --format=%s worktree-subagent-a"), "inside\n");
  for (const file of [".git", "../../../a", "../../../.git/config", "../../../.git/worktrees/subagent-a/commondir"]) {
    assert.match((await bench.bash(`echo >> ${file}`, {}, path)).text, /Read-only file system/);
  }
});

test("a never-writable path that a command made is moved, and nothing else", async (bench) => {
  bench.write({ "../other/b": "kept" });
  bench.commit();
  bench.plan.neverWritable.push(bench.path("a/b"));
  assert.equal(await assertRuns(bench, "ls -A; git status --short --ignored"), ".git");
  const { refusals } = await bench.bash(
    "mkdir -p .claude/x; chmod 0 .claude; ln -s ../other .mcp.json; ln -s ../other a; echo .. > .git/commondir; chmod a-w .git",
  );
  assert.deepEqual(
    refusals.moved.map(({ path }) => path).sort(),
    [".claude", ".git/commondir", ".mcp.json", "a"].map((one) => bench.path(one)),
  );
  assert.equal(bench.sh("ls -A; cat ../other/b"), ".git\nkept");
  assert.match((await bench.bash("touch .mcp.json; sleep 60", { timeout: 1000 })).text, /Timed out/);
  assert.ok(!bench.has(".mcp.json"));
  await bench.bash("(while :; do : > .mcp.json; done) & sleep 0.1");
  assert.ok(!bench.has(".mcp.json"));
});

test("what the user saves during a command is kept, also on another file system", async (bench) => {
  const store = Deno.makeTempDirSync({ dir: "/dev/shm" });
  try {
    Deno.mkdirSync(bench.state, { recursive: true });
    Deno.symlinkSync(store, `${bench.state}/moved`);
    const running = bench.bash("touch started; until test -e .claude/agents/mine.md; do sleep 0.02; done");
    await until(() => bench.has("started"));
    bench.write({ ".claude/agents/mine.md": "my work" });
    const [{ path, to }] = (await running).refusals.moved;
    assert.deepEqual([path, bench.has(".claude")], [bench.path(".claude"), false]);
    assert.equal(bench.read(`${to}/agents/mine.md`), "my work");
    assert.ok(Deno.realPathSync(to).startsWith(store));
  } finally {
    Deno.removeSync(store, { recursive: true });
  }
});

test("a path that the session's folder cannot take gets a harmless name beside its own", async (bench) => {
  bench.write({ [`${bench.state}/moved`]: "not a folder" });
  const [{ to }] = (await bench.bash("echo kept > .mcp.json")).refusals.moved;
  assert.match(bench.sh("ls -A"), /^deputy-moved-\w+\n$/);
  assert.equal(bench.read(to), "kept\n");
});

test("the next command's result tells what was moved after a background command", async (bench) => {
  await bench.bash("touch .mcp.json started", { run_in_background: true });
  await until(() => bench.has("started") && !bench.has(".mcp.json"));
  assert.deepEqual((await bench.bash("true")).refusals.moved.map(({ path }) => path), [bench.path(".mcp.json")]);
  assert.equal((await bench.bash("true")).refusals, undefined);
});

test("a .git file that a command made does not open another repository", async (bench) => {
  bench.sh("git init -q ../other");
  await bench.bash("echo gitdir: ../other/.git > .git");
  await assertRefused(bench, "touch ../other/.git/a");
});

test("a protected symbolic link is put back, and its target is read-only", async (bench) => {
  bench.write({ "conf/claude/settings.json": "{}", "conf/agent.md": "" });
  bench.sh("ln -s conf/claude .claude; ln -s conf/mcp.json .mcp.json; ln -s ../agent.md conf/claude/a.md");
  await assertRuns(bench, "echo x > .mcp.json; rm .claude; mkdir .claude; echo x > .claude/settings.json");
  assert.deepEqual([Deno.readLinkSync(bench.path(".claude")), bench.has("conf/mcp.json")], ["conf/claude", false]);
  await assertRefused(bench, "echo x > .claude/settings.json", "echo x > conf/agent.md", "mv conf c");
});

test("what deputy makes during a background command stays, and what the command makes goes", async (bench) => {
  bench.commit();
  const log = await inBackground(
    bench,
    "until [ -e go ]; do sleep 0.02; done; echo theirs | tee .claude/notes.md .claude/settings.json; sleep 60",
  );
  const target = bench.path(".claude/notes.md");
  await bench.tools.run({ tool: "Write", input: { content: "ours" }, cwd: bench.work, target, readOnly: false });
  const spare = (paths) => paths.forEach((path) => bench.tools.sandbox.spare(path, "worktree"));
  const { path } = await openWorktree({ name: "subagent-a", from: bench.work }, bench.env, spare);
  bench.write({ go: "" });
  await until(() => Deno.readTextFileSync(log) && bench.read(".claude/notes.md") === "theirs\n");
  await bench.endRun();
  assert.equal(bench.sh("ls .claude; cat .claude/notes.md"), "notes.md\nworktrees\nours");
  assert.ok(bench.has(`${path}/.git`) && bench.has(".claude/worktrees/.gitignore"));
});

test("a protected file that deputy rewrites during a background command stays as deputy wrote it", async (bench) => {
  bench.write({ ".mcp.json": "old" });
  const log = await inBackground(bench, "until [ -e go ]; do sleep 0.02; done; echo theirs > .mcp.json; echo tried");
  const target = bench.path(".mcp.json");
  await bench.tools.run({ tool: "Write", input: { content: "ours" }, cwd: bench.work, target, readOnly: false });
  bench.write({ go: "" });
  await until(() => Deno.readTextFileSync(log).includes("tried"));
  await bench.endRun();
  assert.equal(bench.read(".mcp.json"), "ours");
});

test("a background command keeps its jobs and its log, and is cleaned up after", async (bench) => {
  const log = await inBackground(bench, "(sleep 0.2; touch .mcp.json; echo late >&2) & echo early");
  await until(() => Deno.readTextFileSync(log) === "early\nlate\n" && !bench.has(".mcp.json"));
  assert.equal(await assertRuns(bench, `cat ${log}`), "early\nlate");
});

test("hidden paths cannot be read, but for what is allowed again", async (bench) => {
  bench.write({
    "../home/.ssh/id": "x",
    "../home/.ssh/known_hosts": "x",
    "../home/.netrc": "x",
    "../home/state/a": "x",
  });
  bench.sh("ln -s ~/.netrc link");
  bench.plan.hidden.push(...[".ssh", ".netrc", ".aws"].map((name) => `${bench.home}/${name}`));
  bench.plan.allowRead.push(`${bench.home}/.ssh/known_hosts`);
  await assertRuns(bench, "cat ~/.ssh/known_hosts");
  await assertRefused(
    bench,
    "cat ~/.ssh/id",
    "cat ~/.netrc",
    "cat link",
    "cat ~/state/a",
    "cat /proc/self/root/$HOME/.netrc",
  );
});

test("deny patterns cover what matches, and moving a folder does not uncover it", async (bench) => {
  const secrets = [".env", "app/deep/.ENV", "app/(a)/k.pem", "secrets/a/b", "../home/keys/a.key"];
  bench.write(
    Object.fromEntries([...secrets, "tests/a.js", "app/a.js", "app/.env.example"].map((name) => [name, "x"])),
  );
  bench.plan.denyRead = bench.denying(".env", "*.pem", "/secrets/**", "~/keys/*.key");
  bench.plan.denyWrite = bench.denying("tests/**");
  bench.sh("git init -q; git add app/a.js");
  await assertRuns(bench, "cat tests/a.js app/.env.example && git mv app/a.js a.js");
  const moves = ["mv app/deep d", "mv app b", "touch tests/new", "echo > .env", "mv tests t"];
  await assertRefused(bench, ...secrets.map((name) => `cat '${name}'`), "ln .env hard", ...moves);
});

test("matches with odd names, broken links and circles of links do not stop a command", async (bench) => {
  bench.write({ "a b'\n$x/k.pem": "x" });
  bench.sh("ln -s nowhere a.pem; ln -s /dev/null b.pem; ln -s c.pem c.pem; ln -s .claude .claude; mkfifo d.pem");
  bench.plan.denyRead = bench.denying("*.pem");
  assert.deepEqual(await bench.bash("echo > /dev/null"), { text: "" });
  await assertRefused(bench, "cat */k.pem");
});

test("with all of the machine writable, a protected path still cannot be moved", async (bench) => {
  bench.commit();
  bench.plan.writable.push("/");
  await assertRuns(bench, "touch ../outside");
  await assertRefused(bench, "touch .git/hooks/a", "mv ../work ../moved && mv ../moved ../work");
});

test("closing a folder with chmod does not take its files out of a deny pattern", async (bench) => {
  bench.write({ "app/.env": "SECRET" });
  bench.plan.denyRead = bench.denying(".env");
  await assertRuns(bench, "chmod 0 app");
  const { text } = await bench.bash("chmod 755 app; cat app/.env");
  bench.sh("chmod 755 app");
  assert.match(text, /Permission denied/);
});

test("thousands of matches are one mount in a denied folder, and are refused one by one", async (bench) => {
  bench.write(Object.fromEntries(Array.from({ length: 3000 }, (_, i) => [`keys/${i}.pem`, ""])));
  bench.plan.denyRead = bench.denying("keys/**", "*.pem");
  assert.match((await bench.bash("cat keys/7.pem")).text, /Permission denied/);
  bench.plan.denyRead = bench.denying("*.pem");
  await assert.rejects(bench.bash("touch ran"), /Not run: .* 30\d\d files and folders .* limit is 1000/);
  assert.ok(!bench.has("ran"));
});

test("other processes and their keys are out of sight", async (bench) => {
  const other = new Deno.Command("sleep", { args: ["60"], env: { A_KEY: "dummy-key" }, clearEnv: true }).spawn();
  try {
    assert.match(await assertRuns(bench, "cat /proc/1/environ /proc/self/status"), /CapEff:\s+0+\n/);
    await assertRefused(bench, `grep -q dummy-key /proc/${other.pid}/environ`, `kill -0 ${other.pid}`);
  } finally {
    other.kill();
    await other.status;
  }
});

test("a hidden variable is in no process's environment", async (bench) => {
  bench.env.A_KEY = "dummy-key";
  bench.plan.hiddenVariables = ["A_KEY"];
  assert.doesNotMatch(await assertRuns(bench, "cat /proc/[12]/environ"), /dummy-key/);
  await assertRefused(bench, "printenv A_KEY");
});

test("cd, exit codes and long commands work as they do outside", async (bench) => {
  assert.equal((await bench.bash("mkdir sub; cd sub")).dir, bench.path("sub"));
  const { dir, text } = await bench.bash("mkdir /tmp/sub; cd /tmp/sub; echo $TMPDIR");
  assert.equal(dir, `${text}/sub`);
  assert.deepEqual(await bench.bash("echo no >&2; exit 3"), { text: "no\nExit code 3", isError: true });
  assert.equal(await assertRuns(bench, `echo ${"x".repeat(200_000)} | wc -c`), "200001");
});

test("if bwrap fails, the command does not run and the model is told", async (bench) => {
  bench.write({ "../bwrap.sh": "#!/bin/sh\necho no namespaces >&2; exit 1\n" });
  bench.plan.bwrapPath = bench.path("../bwrap.sh");
  const text = "Not run: the sandbox could not start: no namespaces";
  assert.deepEqual(await bench.bash("touch ran"), { text, isError: true });
  await assert.rejects(inBackground(bench, "touch ran"), { message: text });
  assert.ok(!bench.has("ran"));
});

test("a Node test suite runs", async (bench) => {
  bench.write({
    "a.test.mjs": `import test from "node:test"; import fs from "node:fs"; import os from "node:os";
      import { execSync } from "node:child_process";
      test("files and children", () => execSync("touch a", { cwd: fs.mkdtempSync(os.tmpdir() + "/a") }) && undefined);`,
  });
  assert.match(await assertRuns(bench, "node --test"), /pass 1\b/);
}, "node");

test("a Python test suite runs", async (bench) => {
  bench.write({
    "test_a.py": `import multiprocessing, tempfile, unittest
class A(unittest.TestCase):
    def test_pool(self):
        with tempfile.TemporaryFile(), multiprocessing.get_context("fork").Pool(2) as pool:
            self.assertEqual(pool.map(abs, [-1]), [1])
`,
  });
  assert.match(await assertRuns(bench, "/usr/bin/python3 -m unittest"), /Ran 1 test.*OK/s);
}, "/usr/bin/python3");

test(
  "a C program builds and runs",
  async (bench) => {
    bench.write({ "a.c": '#include <stdio.h>\nint main(void) { printf("%d", 6 * 7); }\n', Makefile: "a: a.c\n" });
    assert.equal(await assertRuns(bench, "make -s && ./a"), "42");
  },
  "make",
  "cc",
);
