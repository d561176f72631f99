import assert from "node:assert/strict";
import { BYPASS, runProcess } from "../../testing/host_probes.ts";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";
import { closeWorktree, openWorktree } from "./worktrees.ts";

const ISOLATE = { Agent: { prompt: "Go.", subagent_type: "worker" } };

function repository(files = {}) {
  const bench = new Workbench();
  bench.write({ "a.txt": "one\n", ".gitignore": "*.log\n" }, agentFile("worker", "isolation: worktree"), files);
  bench.commit();
  return bench;
}
const open = (bench, from = ".", base?) => openWorktree({ name: "w", from: bench.path(from), base }, bench.env);
const close = (bench, worktree) => closeWorktree(worktree, bench.path("../patches"), bench.env);
const traces = (bench) =>
  bench.sh("git worktree list | tail -n +2; git branch --list 'worktree-*'; git status -s --ignored");

Deno.test("a worktree is locked while open, and a clean one leaves no trace", async () => {
  using bench = repository();
  const worktree = await open(bench);
  assert.deepEqual([worktree.path, worktree.branch], [bench.path(".claude/worktrees/w"), "worktree-w"]);
  assert.match(bench.sh("git worktree list --porcelain"), /^locked/m);
  assert.equal(bench.sh("git status -s"), "");
  assert.deepEqual(await open(bench), worktree);
  assert.deepEqual(await close(bench, worktree), { kept: false });
  assert.equal(traces(bench), "");
  assert.ok(!bench.has(".claude/worktrees"));
});

for (
  const [what, change] of Object.entries({
    "an edit": "echo two >> a.txt",
    "an ignored file": "echo x > build.log",
    "a commit": "git commit -qm work --allow-empty",
    "a commit on a detached head that it left":
      "git checkout -q --detach; git commit -qm work --allow-empty; git checkout -q -",
    "an edit that git is told to overlook": "git update-index --assume-unchanged a.txt; echo two >> a.txt",
    "an untracked file that status is told to hide": "git config status.showUntrackedFiles no; touch new",
    "a broken link to its repository": "rm .git",
  })
) {
  Deno.test(`a worktree with ${what} stays, unlocked`, async () => {
    using bench = repository();
    const worktree = await open(bench);
    bench.sh(`cd ${worktree.path}; ${change}`);
    assert.equal((await close(bench, worktree)).kept, true);
    assert.ok(bench.has(`${worktree.path}/a.txt`));
    assert.doesNotMatch(bench.sh("git worktree list --porcelain"), /^locked/m);
  });
}

Deno.test("the patch holds commits, edits, new and binary files, and applies to the base", async () => {
  using bench = repository({ "old.txt": "old\n" });
  bench.sh("git config diff.noprefix true; git config color.ui always");
  const worktree = await open(bench);
  bench.sh(
    `cd ${worktree.path}; git rm -q old.txt; git commit -qm work; echo two >> a.txt; printf 'a\\0b' > "ż b.bin"`,
  );
  const { patch } = await close(bench, worktree);
  bench.sh(`git apply ${patch}; diff -r -x .git -x .claude . ${worktree.path}`);
  assert.deepEqual([bench.read("a.txt"), bench.has("old.txt")], ["one\ntwo\n", false]);
  assert.equal(bench.sh(`git -C ${worktree.path} diff --cached`), "");
});

Deno.test("the repository's hooks, monitor and filters never run", async () => {
  using bench = repository({ ".gitattributes": "a.txt filter=plain\nb.txt filter=a=b\n", "b.txt": "b\n" });
  const tell = `#!/bin/sh\necho $0 >> ${bench.root}/ran\nexit 1\n`;
  bench.write({ "../tell.sh": tell });
  const program = bench.path("../tell.sh");
  for (const hook of ["post-checkout", "reference-transaction", "post-index-change"]) {
    bench.sh(`mkdir -p .git/hooks; cp ${program} .git/hooks/${hook}`);
  }
  for (const key of ["core.fsmonitor", "filter.plain.smudge", "filter.plain.clean", "filter.a=b.process"]) {
    bench.sh(`git config ${key} ${program}`);
  }
  bench.sh("git config filter.plain.required true");
  const worktree = await open(bench);
  assert.equal(bench.read(`${worktree.path}/a.txt`), "one\n");
  bench.write({ [`${worktree.path}/a.txt`]: "two\n" });
  assert.ok((await close(bench, worktree)).patch);
  assert.ok(!bench.has("../ran"));
});

Deno.test("a shallow, detached checkout without reflogs will do", async () => {
  using bench = repository();
  bench.commit();
  bench.sh(
    `git clone -q -c core.logAllRefUpdates=false --depth 1 file://${bench.work} ../ci; git -C ../ci checkout -q --detach`,
  );
  const worktree = await open(bench, "../ci");
  assert.equal(worktree.base, bench.sh("git rev-parse HEAD").trim());
  assert.deepEqual(await close(bench, worktree), { kept: false });
});

Deno.test("from a linked worktree, the root is the main one and the base is the linked one's head", async () => {
  using bench = repository();
  bench.sh("git worktree add -q ../linked; cd ../linked; mkdir sub; git commit -qm further --allow-empty");
  const { path, base } = await open(bench, "../linked/sub");
  assert.deepEqual([path, base], [bench.path(".claude/worktrees/w"), bench.sh("git rev-parse linked").trim()]);
});

Deno.test("a tree that is gone comes back from its recorded base, or from its branch if that has commits", async () => {
  using bench = repository();
  const first = await open(bench);
  await close(bench, first);
  bench.sh("echo later > a.txt; git commit -qam later");
  await open(bench, ".", first.base);
  assert.equal(bench.read(`${first.path}/a.txt`), "one\n");

  bench.sh(`cd ${first.path}; echo work > a.txt; git commit -qam work; cd ..; rm -r w`);
  await open(bench, ".", first.base);
  assert.equal(bench.read(`${first.path}/a.txt`), "work\n");
});

Deno.test("a worktree that cannot be filled leaves nothing behind", async () => {
  using bench = repository();
  bench.sh("rm -f .git/objects/$(git rev-parse HEAD:a.txt | sed 's#..#&/#')");
  await assert.rejects(open(bench), /git reset failed/);
  assert.equal(traces(bench), "");
});

Deno.test("with no repository, no commit or a linked .claude, the dispatch is refused", async () => {
  using bench = new Workbench();
  const steps = [
    "true",
    "git init -q",
    "git commit -qm one --allow-empty; mkdir ../elsewhere; ln -s ../elsewhere .claude",
  ];
  for (const step of steps) {
    bench.sh(step);
    const ran = await bench.run({
      main: [call("Agent", { prompt: "Go.", isolation: "worktree" }), "Done."],
      "0.1": [call("Write", { file_path: "out.txt", content: "x" }), "Written."],
    }, BYPASS);
    assert.match(ran.replies()[0].text, /not a git repository|no commit yet|symbolic link/);
    assert.ok(!bench.has("out.txt"));
  }
});

Deno.test("process: every tool works inside the worktree, and none writes to the parent's tree", async () => {
  using bench = repository({ ".gitignore": ".claude/worktrees\n" });
  const ran = await runProcess(
    bench,
    {
      main: [{ tools: [ISOLATE] }, call("Grep", { pattern: "^one" }), "Done."],
      worker: [
        call("Write", { file_path: "b.txt", content: "one more\n" }),
        call("Grep", { pattern: "^one" }),
        call("Bash", { command: "pwd" }),
        call("Write", { file_path: bench.path("b.txt"), content: "x" }),
        "Written.",
      ],
    },
    "--permission-mode",
    "acceptEdits",
  );
  const [, found, where, refused] = ran.replies("0.1");
  assert.deepEqual([found.text, refused.isError, bench.has("b.txt")], ["a.txt\nb.txt", true, false]);
  assert.equal(where.text, bench.path(`.claude/worktrees/subagent-${ran.result.session_id}-0.1`));
  const [report, own] = ran.replies();
  assert.ok(report.text.includes(where.text) && report.text.includes(".patch"));
  assert.equal(own.text, "a.txt");
});

Deno.test("process: ten children at once, in each of two runs, get a tree each", async () => {
  using bench = repository();
  const script = {
    main: [{ tools: Array(10).fill(ISOLATE) }, "Done."],
    worker: [call("Bash", { command: "cat a.txt" }), "Read."],
  };
  for (const ran of await Promise.all([runProcess(bench, script), runProcess(bench, script)])) {
    assert.deepEqual(ran.result.agents.map(({ status }) => status), Array(11).fill("completed"), ran.stdout);
    assert.equal(ran.replies("0.10")[0].text, "one");
  }
  assert.equal(traces(bench), "");
});

Deno.test("a continued child finds its tree again", async () => {
  using bench = repository();
  const ran = await bench.run({
    main: [{ tools: [ISOLATE] }, call("SendMessage", { to: "0.1", message: "Again." }), "Waiting.", "Done."],
    worker: ["Nothing to do.", call("Read", { file_path: "a.txt" }), "Read."],
  });
  assert.deepEqual([ran.code, ran.replies("0.1")[0].text, traces(bench)], [0, "1\tone", ""]);
});

const OWN = ".git/worktrees/w";
const TREE = ".claude/worktrees/w";
for (
  const [what, damage] of Object.entries({
    "locks": `touch ${OWN}/index.lock ${OWN}/HEAD.lock .git/refs/heads/worktree-w.lock`,
    "half a checkout": `mv ${OWN}/index ${OWN}/index.lock; rm ${TREE}/a.txt`,
    "a worktree with no HEAD": `rm -r ${OWN}/index ${OWN}/HEAD ${TREE}/a.txt ${TREE}/.gitignore ${TREE}/.claude`,
    "a worktree that was barely begun": `rm -r ${OWN}/* ${TREE}; mkdir ${TREE}; touch ${OWN}/locked`,
    "half a removal": `mv ${TREE} ${TREE}.removed`,
  })
) {
  Deno.test(`a worktree opens and closes after a kill left ${what}`, async () => {
    using bench = repository();
    const worktree = await open(bench);
    bench.sh(`${damage}; touch .git/index.lock`);
    assert.deepEqual(await open(bench, ".", worktree.base), worktree);
    assert.equal(bench.read(`${TREE}/a.txt`), "one\n");
    bench.sh("touch .git/refs/heads/worktree-w.lock");
    assert.deepEqual(await close(bench, worktree), { kept: false });
    assert.deepEqual([traces(bench), bench.has(OWN), bench.has(".git/index.lock")], ["", false, true]);
  });
}

Deno.test("a removed worktree is restored at its base, and a stale lock does not stop its patch", async () => {
  using bench = repository();
  const worktree = await open(bench);
  await close(bench, worktree);
  bench.sh("echo two > a.txt; git commit -qam later");
  assert.deepEqual(await open(bench, ".", worktree.base), worktree);
  assert.equal(bench.read(`${TREE}/a.txt`), "one\n");
  bench.write({ [`${TREE}/new`]: "x\n", "../patches/w.patch.index.lock": "" });
  assert.deepEqual(await close(bench, worktree), { kept: true, patch: bench.path("../patches/w.patch") });
});

Deno.test("a lock stays while a git works in the worktree", { ignore: Deno.build.os !== "linux" }, async () => {
  using bench = repository();
  const { path } = await open(bench);
  const git = new Deno.Command("git", { args: ["cat-file", "--batch"], cwd: path, stdin: "piped" }).spawn();
  bench.sh(`touch ${OWN}/index.lock`);
  await open(bench);
  assert.ok(bench.has(`${OWN}/index.lock`));
  await git.stdin.close();
  await git.status;
});
