import assert from "node:assert/strict";
import { exchange, jsonl, response, result, row, use } from "../testing/transcripts.ts";
import { agentFile, call, Workbench } from "../testing/workbench.ts";

async function audit(bench, permissions, ...given) {
  bench.write({ ".claude/settings.json": { permissions } });
  const { code, stdout, stderr } = await bench.cli(["rules", "audit", ...given, "--format", "json"]);
  assert.ok(stdout, stderr);
  const answer = JSON.parse(stdout);
  return {
    ...answer,
    code,
    lines: answer.rows.map((r) => [r.kind, r.chain, r.call, r.count].filter(Boolean).join("|")),
  };
}

Deno.test("a transcript's calls are decided with today's paths, and every rule that one needs counts", async () => {
  using bench = new Workbench();
  const edit = (content) => exchange("Write", { file_path: "/old/app/lib/a.js", content, novel: 1 });
  bench.write({
    "sub/key": "x",
    "old/notes.jsonl": "{}\n",
    "old/s.jsonl": jsonl(
      row("user", "Go."),
      ...exchange("Bash", { command: "make all && npm test > /old/app/out/log" }),
      ...edit("1"),
      ...edit("2"),
      ...exchange("Bash", { command: "cat key" }, { cwd: "/old/app/sub" }),
      ...exchange("Bash", { command: "curl x" }, { toolDenialKind: "permission-rule" }, true),
      ...exchange("TodoWrite", {}),
      ...exchange("mcp__gone__look", {}),
      ...exchange("mcp__db__query", {}),
    ),
  });
  const allow = ["Bash(make *)", "Bash(npm test)", "Edit(out/**)", "Bash(make all)", "mcp__db"];
  const found = await audit(bench, { allow, deny: ["Read(sub/key)"] }, "old", "old/s.jsonl");
  assert.deepEqual(found.lines, [
    "denied|main|Write(lib/a.js)|2",
    "denied|main|Bash(cat key)|1",
    "still denied|main|Bash(curl x)|1",
    "unused|Bash(make all)",
  ]);
  assert.deepEqual([found.code, found.rows[0].first], [1, "old/s.jsonl:4"]);
  assert.deepEqual(found.lacking_tools, { TodoWrite: 1, mcp__gone__look: 1 });
  assert.equal((await audit(bench, { allow: [...allow, "Edit(lib/**)"] }, "old")).code, 0);
});

Deno.test("an agent that is gone fails the call that started it, and its own calls still count", async () => {
  using bench = new Workbench();
  const spawn = response(use("a", "Agent", { prompt: "Build.", subagent_type: "builder" }));
  bench.write({
    "s.jsonl": jsonl(row("user", "Go."), spawn, result("a")),
    "s/subagents/agent-x.jsonl": jsonl(row("user", "Build."), ...exchange("Bash", { command: "make" })),
    "s/subagents/agent-x.meta.json": { agentType: "builder", toolUseId: "a" },
  });
  const rules = { allow: ["Bash(make)"] };
  assert.deepEqual((await audit(bench, rules, "s.jsonl")).lines, ["denied|main|Agent(builder)|1"]);
  bench.write(agentFile("builder", "tools: Read"));
  assert.deepEqual((await audit(bench, rules, ".")).lines, ["denied|main > builder|Bash(make)|1", "unused|Bash(make)"]);
  assert.equal((await audit(bench, rules, ".")).missing_agents, 0);
  bench.sh("rm -r s");
  const alone = await audit(bench, rules, ".");
  assert.deepEqual([alone.missing_agents, alone.lines, /calls of 1 agent are missing/.test(alone.summary)], [
    1,
    [],
    true,
  ]);
});

Deno.test("a journal's calls are decided in the shell's folder and out of their worktree", async () => {
  using bench = new Workbench();
  bench.write({ "sub/key": "x", "empty/a.txt": "" });
  bench.commit();
  const bash = (command) => call("Bash", { command });
  const script = {
    main: [call("Agent", { prompt: "Go.", isolation: "worktree" }), bash("cd sub"), bash("cat key"), bash("rm x"), "."],
    "0.1": [call("Read", { file_path: "sub/key" }), "Read."],
  };
  await bench.run(script, "--record", "r.jsonl");
  assert.deepEqual((await audit(bench, { deny: ["Read(sub/key)"] }, "r.jsonl")).lines, [
    "denied|main > general-purpose|Read(sub/key)|1",
    "denied|main|Bash(cat key)|1",
    "still denied|main|Bash(rm x)|1",
  ]);
  assert.equal((await audit(bench, {}, "r.jsonl")).code, 0);
  const { code, stderr } = await bench.cli(["rules", "audit", "r.jsonl", "empty"]);
  assert.deepEqual([code, /empty: this folder holds no journal/.test(stderr)], [2, true]);
});
