import assert from "node:assert/strict";
import { call, Workbench } from "../../testing/workbench.ts";
import { Git } from "./git.ts";
import { describeOldGit } from "./version.ts";

const TOO_OLD = /git version 2\.27\.0 is too old: deputy needs git 2\.30 or newer/;

/** A repository with a change, and variables that put a shell line in front of every git. */
function wrapGit(bench: Workbench, line: string) {
  bench.write({ "a.txt": "one\n" });
  bench.sh("git init -q && git add -A && git -c user.name=a -c user.email=a@b.c commit -qm base && echo two > a.txt");
  bench.sh(`mkdir "$HOME/bin"`);
  const wrapper = `#!/bin/sh\n${line}\nexec ${bench.sh("command -v git").trim()} "$@"\n`;
  Deno.writeTextFileSync(`${bench.env.HOME}/bin/git`, wrapper, { mode: 0o755 });
  const script = `${bench.env.HOME}/script.json`;
  const turns = { "diff-reviewer": [call("StructuredOutput", { approve: true, findings: [] })] };
  Deno.writeTextFileSync(script, JSON.stringify(turns));
  const env = { ...bench.env, PATH: `${bench.env.HOME}/bin:${bench.env.PATH}` };
  return {
    env,
    review: () => bench.spawn(["review", "--base", "HEAD", "--script", script], { env }).done,
    doctor: () => bench.spawn(["doctor"], { env }).done,
  };
}

Deno.test("versions are compared as numbers, and one that cannot be read passes", () => {
  const isOld = (version: string) => !!describeOldGit(`git version ${version}\n`);
  assert.deepEqual(["1.99.0", "2.9.5", "2.29.3 (Apple Git-1)"].map(isOld), [true, true, true]);
  assert.deepEqual(["2.30.0", "2.100.1.windows.1", "3.0.0", "unknown"].map(isOld), [false, false, false, false]);
});

for (const [option, refusal] of [["--end-of-options", "exit 1"], ["--no-relative", "echo usage >&2; exit 129"]]) {
  Deno.test(`a review with a git that lacks ${option} names the oldest that works`, async () => {
    using bench = new Workbench();
    const line = `case "$*" in --version) echo git version 2.27.0; exit;; *${option}*) ${refusal};; esac`;
    const { code, stderr } = await wrapGit(bench, line).review();
    assert.match(stderr, TOO_OLD);
    assert.equal(code, 2);
  });
}

Deno.test("doctor fails an old git", async () => {
  using bench = new Workbench();
  const { stdout } = await wrapGit(bench, `[ "$1" = --version ] && echo git version 2.27.0 && exit`).doctor();
  assert.match(stdout, TOO_OLD);
});

Deno.test("a review that works never asks for git's version", async () => {
  using bench = new Workbench();
  const { code, stderr } = await wrapGit(bench, `echo "$*" >> "$HOME/calls"`).review();
  assert.equal(code, 0, stderr);
  const calls = bench.sh(`cat "$HOME/calls"`);
  assert.match(calls, /rev-parse/);
  assert.doesNotMatch(calls, /--version/);
});

Deno.test("a git that cannot switch off a filter is not run with it on", async () => {
  using bench = new Workbench();
  const { env } = wrapGit(bench, `[ "$1" = --version ] && echo git version 2.30.2 && exit`);
  const showStatus = async () => (await new Git(bench.path("."), env).withoutFilters()).run(["status", "--short"]);
  assert.match(await showStatus(), /a\.txt/);
  bench.sh("git config filter.a=b.clean cat");
  await assert.rejects(showStatus, /needs git 2\.31 or newer/);
});
