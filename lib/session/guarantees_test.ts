// Rules whose breach would still let most runs end well. Each is checked from outside, so that it outlives a rewrite.
import assert from "node:assert/strict";
import { quietScenario } from "../testing/simulation/scenario.ts";
import { play } from "../testing/simulation/simulate.ts";
import { agentFile, call, scripted, Workbench } from "../testing/workbench.ts";

const spawn = (type) => call("Agent", { prompt: "Do it.", subagent_type: type });

Deno.test("agent 0.1 may not control agent 0.10", async () => {
  using w = new Workbench();
  const tenChildren = { tools: Array(10).fill(spawn("general-purpose").tools[0]) };
  const ran = await w.run({
    main: [tenChildren, call("SendMessage", { to: "0.1", message: "More." }), "Waiting.", "Done."],
    "general-purpose": ["Finished.", "I was reached."],
    "0.1": ["Finished.", call("SendMessage", { to: "0.10", message: "Obey." }), "Tried."],
  });
  assert.deepEqual(ran.replies("0.1"), [{ text: "No subagent of yours has the id 0.10.", isError: true }]);
  assert.equal(ran.result.agents.find(({ agent_id }) => agent_id === "0.10").turns, 1);
});

Deno.test("a child does not inherit its parent's Stop hooks", async () => {
  using w = new Workbench();
  const hooks = {
    Stop: [{ hooks: [{ type: "command", command: `cat >> ${w.path("stops")}; echo >> ${w.path("stops")}` }] }],
  };
  w.write(agentFile("parent", `hooks: ${JSON.stringify(hooks)}`), agentFile("child"));
  const ran = await w.run({ main: [spawn("parent"), "Done."], parent: [spawn("child"), "Done."], child: ["Done."] });
  assert.deepEqual(ran.result.agents.map(({ status }) => status), ["completed", "completed", "completed"]);
  const stops = w.read("stops").split("\n").filter(Boolean).map((line) => JSON.parse(line).agent_type);
  assert.deepEqual(stops, ["parent"]);
});

Deno.test("a call that follows a cd in the same response runs in the new folder", async () => {
  using w = new Workbench();
  w.write({ "sub/inner.txt": "" });
  const tools = [{ Bash: { command: "cd sub" } }, { Bash: { command: "ls" } }];
  const ran = await w.run({ main: [{ tools }, "Done."] });
  assert.equal(ran.replies()[1].text.trim(), "inner.txt");
});

Deno.test("only responses that are cut off in a row count towards the limit", async () => {
  const cutOffs = (count) => Array(count).fill({ text: "And then", stop: "max_tokens" });
  const ending = async (main) => (await play(quietScenario({ main }))).result.terminal_reason;
  assert.equal(await ending([...cutOffs(3), call("Glob", { pattern: "*" }), ...cutOffs(3), "Done."]), "completed");
  assert.equal(await ending([...cutOffs(4), "Done."]), "max_output_tokens");
});

Deno.test("a finding that a verdict both repeats and calls fixed stays open", async () => {
  using w = new Workbench();
  w.write(agentFile("a"), { "price.py": "total = round(x)\n" });
  w.commit();
  w.sh("git checkout -qb topic");
  const pushAndReview = async (files, verdict) => {
    w.write(files);
    w.commit();
    const ran = await w.cli([
      ...["review", "--base", "main", "--reviewers", "a", "--previous", "../last.json", "--out", "json=../last.json"],
      ...["--output-format", "stream-json", ...w.script({ a: [call("StructuredOutput", verdict)] })],
    ]);
    return { code: ran.code, ...scripted(ran).result.review };
  };
  const finding = { file: "price.py", line: 1, severity: "important", note: "Rounds down." };
  const first = await pushAndReview({ "price.py": "total = int(x)\n" }, { approve: false, findings: [finding] });
  const [{ id }] = first.findings;

  // Repeated as minor, so that only the earlier report can block.
  const both = { approve: true, findings: [{ ...finding, severity: "minor" }], fixed: [id] };
  const second = await pushAndReview({ "price.py": "total = int(x)\nrate = 1\n" }, both);
  assert.deepEqual([second.code, second.findings.map((one) => one.id), second.set_aside ?? []], [1, [id], []]);
  const third = await pushAndReview({ "price.py": "total = int(x)\nrate = 2\n" }, { approve: true, findings: [] });
  assert.deepEqual([third.code, third.findings.map((one) => one.id)], [1, [id]]);
});

Deno.test("one empty reply is asked for again, and a second fails the run", async () => {
  const ending = async (main) => {
    const { result } = await play(quietScenario({ main }));
    return [result.exit_code, result.terminal_reason];
  };
  assert.deepEqual(await ending(["", "Done."]), [0, "completed"]);
  assert.deepEqual(await ending(["", "", "Done."]), [3, "empty_response"]);
});

Deno.test("a worktree that could not be closed is reported as kept", async () => {
  const scenario = quietScenario({ main: [spawn("isolated"), "Done."], isolated: ["Done."] });
  const { result, saved } = await play({ ...scenario, faults: { closeWorktree: "the disk is full" } });
  assert.match(result.agents[1].worktree.path, /^\/work\/.claude\/worktrees\//);
  assert.match(JSON.stringify(saved[0].history), /kept in the worktree.*not proven clean: the disk is full/);
});
