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
  assert.deepEqual([alone.code, alone.ok, alone.missing_agents, alone.lines], [3, false, 1, []]);
  assert.match(alone.summary, /calls of 1 agent are missing/);
  assert.equal((await audit(bench, { deny: ["Agent(builder)"] }, ".")).code, 1);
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

Deno.test("a session's id means all its runs", async () => {
  using bench = new Workbench();
  const first = await bench.run({ main: [call("Bash", { command: "touch x" }), "."] }, "--allowedTools", "Bash");
  const id = first.result.session_id;
  await bench.run({ main: ["Again."] }, "--resume", id);
  const { recordings, lines } = await audit(bench, {}, id);
  assert.deepEqual([recordings, lines], [2, ["denied|main|Bash(touch x)|1"]]);
  const fork = await bench.run({ main: ["Apart."] }, "--resume", id, "--fork-session");
  assert.equal((await audit(bench, {}, fork.result.session_id)).recordings, 1);
});

Deno.test("a worktree is taken to hold the files that git tracks", async () => {
  using bench = new Workbench();
  bench.write({ "tracked.pem": "x", ".gitignore": ".env" });
  bench.commit();
  bench.write({ ".env": "x" });
  const script = {
    main: [call("Agent", { prompt: "Go.", isolation: "worktree" }), "."],
    "0.1": [call("Bash", { command: "grep -r x ." }), "."],
  };
  await bench.run(script, "--record", "r.jsonl");
  assert.equal((await audit(bench, { deny: ["Read(*.pem)"] }, "r.jsonl")).code, 1);
  assert.deepEqual((await audit(bench, { deny: ["Read(.env)"] }, "r.jsonl")).rows, []);
});

Deno.test("today's tool lists of a skill bind the calls that followed it, in a journal and in a transcript", async () => {
  using bench = new Workbench();
  const skill = (fields) => bench.write({ ".claude/skills/ship/SKILL.md": `---\ndescription: d\n${fields}\n---\nGo.` });
  const [load, touch] = [["Skill", { skill: "ship" }], ["Bash", { command: "touch x" }]];
  skill("allowed-tools: Bash(touch *)");
  bench.write({
    "loaded.jsonl": jsonl(row("user", "Go."), ...exchange(...load), ...exchange(...touch)),
    "typed.jsonl": jsonl(row("user", "<command-name>/ship</command-name>"), ...exchange(...touch)),
    "later.jsonl": jsonl(row("user", "Go."), ...exchange(...load), row("user", "Next."), ...exchange(...touch)),
    "s.yaml": { main: [call(...touch), "."] },
  });
  await bench.run({ main: [call(...load), call(...touch), "."] }, "--allowedTools", "Bash", "--record", "r.jsonl");
  await bench.cli(["-p", "/ship", "--script", "s.yaml", "--record", "t.jsonl"]);
  const [loaded, typed] = [["loaded.jsonl", "r.jsonl"], ["typed.jsonl", "t.jsonl"]];
  const denied = (count) => [`denied|main|Bash(touch x)|${count}`];
  assert.deepEqual((await audit(bench, { allow: ["Skill(ship)"] }, ...loaded)).lines, []);
  assert.deepEqual((await audit(bench, { allow: ["Skill(ship)"] }, "later.jsonl")).lines, [
    ...denied(1),
    "unused|Skill(ship)",
  ]);
  assert.deepEqual((await audit(bench, {}, ...loaded, ...typed)).lines, denied(2));
  skill("disallowed-tools: Bash(touch *)");
  assert.equal((await audit(bench, { allow: ["Bash"] }, ...loaded, ...typed)).denied, 4);
  const forked = { toolUseResult: { status: "forked", agentId: "x" } };
  bench.write({
    "refused.jsonl": jsonl(row("user", "Go."), ...exchange(...load, {}, true), ...exchange(...touch)),
    "forked.jsonl": jsonl(row("user", "Go."), ...exchange(...load, forked), ...exchange(...touch)),
    "forked/subagents/agent-x.jsonl": jsonl(row("user", "Go."), ...exchange(...touch)),
  });
  const { lines } = await audit(bench, { allow: ["Bash"] }, "refused.jsonl", "forked.jsonl");
  assert.deepEqual(lines, ["denied|main > general-purpose|Bash(touch x)|1"]);
});

Deno.test("a child keeps the model that its call named", async () => {
  using bench = new Workbench();
  const script = {
    main: [call("Agent", { prompt: "Go.", model: "haiku" }), "."],
    "0.1": [call("Glob", { pattern: "*" }), "."],
  };
  await bench.run(script, "--record", "r.jsonl");
  assert.equal((await audit(bench, { deny: ["Agent(model:opus,model:sonnet)"] }, "r.jsonl")).code, 0);
  assert.equal((await audit(bench, { deny: ["Agent(model:haiku)"] }, "r.jsonl")).denied, 2);
});

Deno.test("a transcript's home folder moves, and a folder that the shell entered does not", async () => {
  using bench = new Workbench();
  const [app, other] = [{ cwd: "/home/u/app" }, { cwd: "/srv/other" }];
  bench.write({
    "s.jsonl": jsonl(
      row("user", "Go.", app),
      ...exchange("Read", { file_path: "/home/u/.ssh/key" }, app),
      ...exchange("Bash", { command: "cd /srv/other" }, app),
      ...exchange("Write", { file_path: "/srv/other/src/a.js", content: "" }, other),
    ),
  });
  const { rows } = await audit(
    bench,
    { allow: ["Read", "Bash", "Edit(src/**)"], deny: ["Read(~/.ssh/**)"] },
    "s.jsonl",
  );
  assert.deepEqual(rows.filter(({ fails }) => fails).map(({ call }) => call.replace(/\(.*\.ssh/, "(~/.ssh")), [
    "Read(~/.ssh/key)",
    "Write(//srv/other/src/a.js)",
  ]);
});

Deno.test("an audit is incomplete just when a child that was started has no file", async () => {
  const spawn = (id, more) => response(use(id, "Agent", { prompt: "Build.", ...more }));
  const sessions = {
    "no link to its call": [spawn("a"), result("a")],
    "resumed": [
      spawn("a"),
      result("a", "Done.", { toolUseResult: { agentId: "x" } }),
      spawn("b", { resume: "x" }),
      result("b"),
    ],
    "no result yet": [spawn("a")],
    "a forked skill": exchange("Skill", { skill: "build" }, { toolUseResult: { status: "forked", agentId: "x" } }),
  };
  for (const [name, rows] of Object.entries(sessions)) {
    using bench = new Workbench();
    bench.write({
      ".claude/skills/build/SKILL.md": "---\ndescription: Builds.\ncontext: fork\n---\nBuild.",
      "s.jsonl": jsonl(row("user", "Go."), ...rows),
    });
    assert.equal((await audit(bench, { allow: ["Skill"] }, "s.jsonl")).code, 3, name);
    bench.write({ "s/subagents/agent-x.jsonl": jsonl(row("user", "Build."), response("Built.")) });
    assert.equal((await audit(bench, { allow: ["Skill"] }, "s.jsonl")).code, 0, name);
  }
});
