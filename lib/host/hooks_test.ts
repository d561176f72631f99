import assert from "node:assert/strict";
import { BYPASS, hooks, isAlive, runProcess } from "../testing/host_probes.ts";
import { call, until, Workbench } from "../testing/workbench.ts";

const WRITE = { main: [call("Write", { file_path: "out.txt", content: "x".repeat(100_000) }), "Done."] };
const DENY = `echo '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"not today"}}'`;

for (
  const [what, command, reason] of [
    ["exits 2", "echo not today >&2; exit 2", /not today/],
    ["prints a denial", DENY, /not today/],
    ["denies through a helper that outlives it", `(sleep 0.15; ${DENY}) &`, /not today/],
    ["crashes", "kill -9 $$", /PreToolUse/],
    ["is missing", "./no-such-hook.sh", /no-such-hook/],
    ["prints broken JSON", "echo '{\"decision\":'", /JSON/],
  ]
) {
  Deno.test(`a guard that ${what} denies`, async () => {
    using bench = new Workbench();
    bench.write({ ".claude/settings.json": hooks({ PreToolUse: command }) });
    const { result } = await bench.run(WRITE, BYPASS);
    assert.match(result.permission_denials[0].reason, reason);
    assert.ok(!bench.has("out.txt"));
  });
}

Deno.test("process: a guard that times out denies, and its children die with it", async () => {
  using bench = new Workbench();
  bench.write({ ".claude/settings.json": hooks({ PreToolUse: "sleep 300 & echo $! > pid; wait" }, 1) });
  const { result } = await runProcess(bench, WRITE, BYPASS);
  assert.deepEqual([result.permission_denials.length, bench.has("out.txt")], [1, false]);
  await until(() => !isAlive(bench.read("pid")));
});

Deno.test("process: a hook may read all of a large input, or none of it", async () => {
  using bench = new Workbench();
  bench.write({
    ".claude/settings.json": hooks({ PreToolUse: "true", PostToolUse: 'cat > "$CLAUDE_PROJECT_DIR/input"' }),
  });
  const { code, stderr } = await runProcess(bench, WRITE, BYPASS);
  assert.equal(code, 0, stderr);
  const { tool_input, cwd } = JSON.parse(bench.read("input"));
  assert.deepEqual([tool_input.content, cwd], [bench.read("out.txt"), bench.work]);
});

Deno.test("a child's transcript is whole and owner-only by its SubagentStop", async () => {
  using bench = new Workbench();
  const copy = `cp -p "$(sed 's/.*"agent_transcript_path":"\\([^"]*\\)".*/\\1/')" copy.jsonl`;
  bench.write({ ".claude/settings.json": hooks({ PreToolUse: "true", SubagentStop: copy }) });
  await bench.run({
    main: [call("Agent", { prompt: "Go." }), "Done."],
    "0.1": [call("Glob", { pattern: "*" }), "Found."],
  });
  const lines = bench.read("copy.jsonl").trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(lines.map(({ type }) => type), ["user", "assistant", "user", "assistant"]);
  assert.equal(Deno.statSync(bench.path("copy.jsonl")).mode & 0o777, 0o600);
});
