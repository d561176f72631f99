import assert from "node:assert/strict";
import { agentFile, Workbench } from "../testing/workbench.ts";

function project() {
  const bench = new Workbench();
  const allow = ["Bash(git *)", "Edit(src/**)", "WebFetch(domain:docs.example)", "Workflow(audit)", "mcp__kit__list"];
  const permissions = { allow, ask: ["Bash(git tag *)"], deny: ["Bash(git push *)", "Read(.env)", "Agent(explore)"] };
  bench.write({ ".claude/settings.json": { permissions }, ".mcp.json": { mcpServers: { kit: { command: "false" } } } });
  bench.write(agentFile("reviewer", "tools: Read, Agent"), agentFile("fixer", "tools: Edit"));
  return bench;
}

Deno.test("a call is decided for its chain, as it is written", async () => {
  using bench = project();
  const codes = {
    "Bash(git fetch)": 0,
    "Bash(git fetch && git -C . push)": 1,
    "Bash(git push:*)": 1,
    "Bash(git tag v1)": 1,
    "bash(cat .e*)": 0,
    "Bash(cat .env)": 1,
    "Edit(src/[id].js)": 0,
    "Edit(/src/a.js)": 0,
    "Write(src/../a.js)": 1,
    "Read(/etc/hostname)": 1,
    "Read(//etc/hostname)": 1,
    "Read(~/.ssh/config)": 1,
    [`Read(${bench.path(".env")})`]: 1,
    "WebFetch(https://docs.example/a)": 0,
    "WebFetch(domain:other.example)": 1,
    "Workflow(audit)": 0,
    "Workflow(other)": 1,
    "mcp__kit__list": 0,
    "mcp__kit__drop": 1,
    "Agent(fixer)": 0,
    "Agent(explore)": 1,
    "Edit(src/a.js) --as reviewer": 1,
    "Edit(src/a.js) --as reviewer,fixer": 0,
    "Edit(src/a.js) --as main>fixer": 0,
    "Read(a.js) --as fixer,reviewer": 1,
    "Edit(a.js) --permission-mode acceptEdits": 0,
    "Edit(src/a.js) --agent reviewer": 1,
    "Bassh(ls)": 2,
    "git push": 2,
    "Agent(nobody)": 2,
    "Read(a.js) --as fixr": 2,
  };
  for (const [line, code] of Object.entries(codes)) {
    const [call, ...flags] = line.split(/ (?=--)/);
    const ran = await bench.cli(["rules", "check", call, ...flags.flatMap((flag) => flag.split(" "))]);
    assert.equal(ran.code, code, `${line}: ${ran.stdout}${ran.stderr}`);
  }
});

Deno.test("each format names the rule's line, and keeps the call as text", async () => {
  using bench = project();
  const call = "Bash(git push '\x1b[2J`@all`'\n::error::x)";
  const shown = async (format) => (await bench.cli(["rules", "check", call, "--format", format])).stdout;
  const { ok, rows: [{ behavior, rule, place }] } = JSON.parse(await shown("json"));
  assert.deepEqual([ok, behavior, rule, place.path], [false, "deny", "Bash(git push *)", ".claude/settings.json"]);
  assert.match(bench.read(place.path).split("\n")[place.line - 1], /git push/);
  assert.match(await shown("github"), new RegExp(`^::error file=\\.claude/settings\\.json,line=${place.line},`));
  assert.match(await shown("markdown"), /\*\*denied\*\* main: ``Bash\(.*x\)``/);
  for (const format of ["text", "github", "markdown"]) {
    const text = await shown(format);
    assert.ok(!text.includes("\x1b") && !text.includes("\n::") && !text.includes(bench.work), text);
  }
});

Deno.test("a command that passes by a rule for its file names that rule", async () => {
  using bench = project();
  const check = async (call) => (await bench.cli(["rules", "check", call, "--allowedTools", "Read(//opt/**)"])).stdout;
  assert.match(await check("Bash(ls > src/o)"), /by the rule Edit\(src\/\*\*\) \(.claude\/settings.json:\d/);
  assert.match(await check("Bash(cat /opt/x)"), /by the rule Read\(/);
  assert.match(await check("Bash(git fetch > src/o)"), /by the rule Bash\(git \*\)/);
  assert.match(await check("Bash(ls src)"), /in default mode/);
});
