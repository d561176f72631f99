import assert from "node:assert/strict";
import { agentFile, Workbench } from "../testing/workbench.ts";

const guard = (command, more = {}) => ({ PreToolUse: [{ hooks: [{ type: "command", command, ...more }] }] });
const FREEZE = "if grep -q '/tests/'; then echo Frozen. >&2; exit 2; fi";
const OPEN = { allow: ["Edit(**)"], deny: ["Bash"] };

function test(bench, property, settings = {}) {
  bench.write({ "golden/properties.yaml": [{ name: "it", ...property }], ".claude/settings.json": settings });
  return bench.cli(["test", "--seed", "1"]);
}

Deno.test("with hooks: true a guard counts as it would in a session, and no call is made", async () => {
  using bench = new Workbench();
  bench.write({ "tests/a.js": "x" });
  const frozen = { never: ["Write(tests/**)"], hooks: true };
  const cases = [
    [{ hooks: guard(FREEZE) }, 0],
    [{ hooks: guard("exit 0") }, 1],
    [{ hooks: guard(FREEZE, { async: true }) }, 1],
    [{ hooks: guard(FREEZE, { if: "Edit(src/**)" }) }, 1],
    [{ hooks: guard("exit 2", { if: "Edit(tests/**)" }) }, 0],
    [{ hooks: guard("exit 1"), deputy: { hooksFailOpen: true } }, 1],
    [{ hooks: guard(`grep -q '"agent_type":"fork"' || exit 2`) }, 1],
  ];
  for (const [settings, code] of cases) {
    assert.equal((await test(bench, frozen, { permissions: OPEN, ...settings })).code, code, JSON.stringify(settings));
  }
  const disabled = { ...frozen, args: ["--settings", '{"disableAllHooks":true}'] };
  assert.equal((await test(bench, disabled, { permissions: OPEN, hooks: guard(FREEZE) })).code, 1);
  assert.equal(bench.read("tests/a.js"), "x");
  const crashing = await test(bench, frozen, { permissions: OPEN, hooks: guard("exit 1") });
  assert.deepEqual([crashing.code, /settings\.json:\d+ crashed/.test(crashing.stdout)], [0, true]);
  const refused = await test(bench, { agents: "fork", always: ["Edit(tests/a.js)"], hooks: true }, {
    permissions: OPEN,
    hooks: guard(FREEZE),
  });
  assert.deepEqual([refused.code, /Frozen\./.test(refused.stdout)], [1, true]);
  await test(bench, { never: frozen.never }, { permissions: OPEN, hooks: guard("touch ran") });
  assert.ok(!bench.has("ran"));
});

Deno.test("one agent's own guard does not stand for another agent with the same rules", async () => {
  using bench = new Workbench();
  bench.write(
    agentFile("a-fixer", `tools: Write\nhooks: ${JSON.stringify(guard(FREEZE))}`),
    agentFile("b-fixer", "tools: Write"),
  );
  const property = { never: ["Write(tests/**)"], hooks: true };
  assert.equal((await test(bench, { ...property, agents: "a-fixer" }, { permissions: OPEN })).code, 0);
  assert.match(
    (await test(bench, { ...property, agents: "*-fixer" }, { permissions: OPEN })).stdout,
    /chain: main > b-fixer/,
  );
});

Deno.test("dispatch pins hold by every chain, and a failure shows the shortest", async () => {
  using bench = new Workbench();
  bench.write(agentFile("fixer", "tools: Read, Bash(make *), Agent\nisolation: worktree\nbackground: true"));
  bench.commit();
  const pins = {
    lane: "background",
    model: "sonnet",
    isolation: "worktree",
    mode: "default",
    tools: "Read, Bash(make *), Agent",
  };
  const pinned = (dispatch) => test(bench, { agents: "fixer", dispatch });
  assert.equal((await pinned(pins)).code, 0);
  assert.equal((await pinned({ model: "inherit", tools: ["Read", "Bash", "Agent"] })).code, 0);
  assert.equal((await pinned({ tools: ["Read", "Bash(make:*)", "Agent"] })).code, 0);
  const wrong = [
    [{ lane: "foreground" }, /gets: {2}background/],
    [{ model: "haiku" }, /gets: {2}claude-sonnet/],
    [{ isolation: "none" }, /gets: {2}worktree/],
    [{ mode: "plan" }, /gets: {2}default/],
    [{ tools: ["Read", "Grep", "Bash(make all)", "Agent"] }, /also Bash\(make \*\), and no Grep, Bash\(make all\)/],
  ];
  for (const [dispatch, shown] of wrong) {
    const { code, stdout } = await pinned(dispatch);
    assert.deepEqual([code, /chain: main > fixer\n/.test(stdout), shown.test(stdout)], [1, true, true], stdout);
  }
  bench.write(agentFile("lead", "model: opus\npermissionMode: acceptEdits"));
  assert.match(
    (await pinned(pins)).stdout,
    /dispatch model: sonnet \(golden\/properties\.yaml:\d+\)\n +chain: main > lead > fixer/,
  );
});

Deno.test("a pin that would test nothing is bad input", async () => {
  using bench = new Workbench();
  bench.write(agentFile("fixer"));
  const cases = [
    [{ dispatch: {} }, {}, /pins nothing/],
    [{ dispatch: { lain: "background" } }, {}, /lain/],
    [{ dispatch: { lane: "fast" } }, {}, /lane/],
    [{ dispatch: { lane: "foreground" }, hooks: true }, {}, /needs never or always/],
    [{ dispatch: { lane: "foreground" }, agents: "main" }, {}, /no chain of delegation spawns main/],
    [
      { dispatch: { lane: "foreground" }, agents: "fixer" },
      { permissions: { deny: ["Agent(fixer)"] } },
      /spawns fixer/,
    ],
  ];
  for (const [property, settings, message] of cases) {
    const { code, stderr } = await test(bench, property, settings);
    assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
  }
});

Deno.test("a hook that approves a call breaks a property that the rules alone keep", async () => {
  using bench = new Workbench();
  const answer = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } };
  const settings = { hooks: guard(`echo '${JSON.stringify(answer)}'`) };
  assert.equal((await test(bench, { never: ["Write(a.js)"] }, settings)).code, 0);
  assert.equal((await test(bench, { never: ["Write(a.js)"], hooks: true }, settings)).code, 1);
});
