import assert from "node:assert/strict";
import { BYPASS, hooks, runProcess } from "../../testing/host_probes.ts";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";

/** Every kind of configuration, each saying `word`. */
const configuration = (word) => ({
  ...agentFile("judge", "skills: rules\nmemory: project\noutputSchema: schemas/verdict.json", `persona-${word}`),
  ".claude/skills/rules/SKILL.md": `skill-${word}`,
  ".claude/agent-memory/judge/MEMORY.md": `memory-${word}`,
  ".claude/settings.json": {
    permissions: { deny: [`Read(rule-${word})`] },
    ...hooks({ PreToolUse: "tools/guard.sh" }),
  },
  ".mcp.json": { mcpServers: { [`server-${word}`]: { command: "./tools/server.sh" } } },
  "CLAUDE.md": `instructions-${word}`,
  "schemas/verdict.json": { type: "object", title: `schema-${word}` },
  "tools/guard.sh":
    `#!/bin/sh\ncat > "$HOME/input"; echo $CLAUDE_PROJECT_DIR > "$HOME/dir"; echo hook-${word} >&2; exit 2\n`,
  "tools/server.sh": `#!/bin/sh\necho script-${word} >&2\n`,
});

Deno.test("process: --config-ref takes everything from the ref, and leaves the checkout as it was", async () => {
  using bench = new Workbench();
  bench.write(configuration("trusted"), { ".gitattributes": "* export-ignore\n" });
  bench.commit();
  bench.write(configuration("edited"), agentFile("added-edited"), {
    ".claude/settings.local.json": { permissions: { allow: ["Read(local-edited)"] } },
    ".gitattributes": "* text eol=crlf\n",
  });
  bench.sh("git add CLAUDE.md");
  const state = () => bench.sh("find . -type f -exec cksum {} + | sort");
  const before = state();
  const flags = [BYPASS, "--config-ref", "main", "--record", "../run.jsonl"];
  const ran = await runProcess(bench, { main: [call("Bash", { command: "true" }), "Done."] }, ...flags);
  assert.equal(ran.code, 0, ran.stderr);
  const journal = bench.read("../run.jsonl");
  for (const kind of ["persona", "skill", "memory", "rule", "server", "instructions", "schema", "hook", "script"]) {
    assert.ok(journal.includes(`${kind}-trusted`), kind);
  }
  assert.doesNotMatch(journal, /-edited/);
  assert.equal(JSON.parse(bench.read("../home/input")).cwd, bench.work);
  assert.ok(!bench.has(bench.read("../home/dir").trim()), "the export is removed");
  assert.equal(state(), before);
});

async function described(bench, cwd = ".") {
  const { stdout, stderr } = await bench.cli(["explain", "judge", "--config-ref", "main"], { cwd });
  return stdout + stderr;
}

Deno.test("links in the ref lead to the ref's files, and links in the checkout are not followed", async () => {
  using bench = new Workbench();
  bench.write({ "shared/judge.md": "persona-trusted", "docs/rules.md": "instructions-trusted" });
  bench.sh("mkdir .claude; ln -s ../shared .claude/agents; ln -s docs/rules.md CLAUDE.md");
  bench.commit();
  bench.write({ "shared/judge.md": "edited", "docs/rules.md": "edited", "other/agents/judge.md": "edited" });
  bench.sh("rm -r .claude; ln -s other .claude");
  assert.match(await described(bench), /persona-trusted.*instructions-trusted/s);
});

Deno.test("from a subfolder, each level comes from the ref, even if the ref lacks the folder", async () => {
  using bench = new Workbench();
  bench.write(agentFile("judge", "", "persona-root"), { "app/.claude/agents/judge.md": "persona-app" });
  bench.commit();
  bench.write({ "app/.claude/agents/judge.md": "edited", "new/.claude/agents/judge.md": "edited" });
  assert.match(await described(bench, "app"), /persona-app/);
  assert.match(await described(bench, "new"), /persona-root/);
});

Deno.test("a ref that cannot give the configuration is exit 2", async () => {
  using bench = new Workbench();
  const refusal = async (ref) => {
    const { code, stderr } = await bench.run({ main: ["Done."] }, `--config-ref=${ref}`);
    assert.equal(code, 2);
    return stderr;
  };
  assert.match(await refusal("main"), /not in a git repository/);
  bench.commit();
  assert.match(await refusal("origin/main"), /git fetch origin main/);
  assert.match(await refusal("--all"), /has no --all/);
  bench.sh("git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),.claude; git commit -qm submodule");
  assert.match(await refusal("main"), /submodule/);
});

for (const flags of [["--base", "main"], ["--base", "main", "--config-ref", "main"]]) {
  Deno.test(`process: review ${flags.join(" ")} names TMPDIR when it is no folder`, async () => {
    using bench = new Workbench();
    bench.commit();
    bench.write({ "a.txt": "changed\n" });
    const env = { ...bench.env, TMPDIR: "/dev/null/tmp" };
    const { code, stderr } = await bench.spawn(["review", ...flags], { env }).done;
    assert.equal(code, 2, stderr);
    assert.match(stderr, /set TMPDIR to a folder that can be written/);
  });
}
