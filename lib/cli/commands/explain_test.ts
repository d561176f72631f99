import assert from "node:assert/strict";
import { agentFile, Workbench } from "../../testing/workbench.ts";

Deno.test("explain gives each decision with its place, and the system prompt", async () => {
  using bench = new Workbench();
  bench.write(agentFile("scout", "model: haiku\ntools: Read, Bash\nbackground: true"));
  const { code, stdout } = await bench.cli(["explain", "scout", "--disallowedTools", "Bash"]);
  assert.equal(code, 0);
  assert.match(stdout, /^model +claude-haiku\S+ +from \.claude\/agents\/scout\.md:4/m);
  assert.match(stdout, /^tools +Read +from \.claude\/agents\/scout\.md:5/m);
  assert.match(stdout, /System prompt:\n\nYou are scout\./);
  const { lane, system_prompt } = JSON.parse((await bench.cli(["explain", "scout", "--json"])).stdout);
  assert.deepEqual(lane, { value: "background", from: `${bench.path(".claude/agents/scout.md")}:6` });
  assert.ok(system_prompt.startsWith("You are scout."));
});

Deno.test("what could not be spawned is exit 2", async () => {
  using bench = new Workbench();
  const unknown = await bench.cli(["explain", "nobody"]);
  assert.deepEqual([unknown.code, /nobody.*explore/.test(unknown.stderr)], [2, true]);
  bench.write(agentFile("bad", "max_turns: 3"));
  const broken = await bench.cli(["explain", "explore"]);
  assert.deepEqual([broken.code, /bad\.md:4/.test(broken.stderr)], [2, true]);
});
