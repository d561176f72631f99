import assert from "node:assert/strict";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";
import { shapeForSdk } from "./sdk_events.ts";

const FLAGS = ["--output-format", "stream-json", "--input-format=stream-json", "--verbose"];
const delegate = (rest = {}) =>
  call("Agent", { subagent_type: "helper", description: "Help", prompt: "TASK", ...rest });
const prompt = (rest = {}) => JSON.stringify({ type: "user", message: { role: "user", content: "Go." }, ...rest });
const parseLines = (text) => text.trim().split("\n").map((line) => JSON.parse(line));
const listData = (events) => events.filter((one) => "tool_use_result" in one).map((one) => one.tool_use_result);
const hookAfterCalls = (
  command,
) => ["--settings", JSON.stringify({ hooks: { PostToolUse: [{ hooks: [{ command }] }] } })];

async function drive(bench, script, flags = [], stdin = prompt()) {
  const ran = await bench.cli([...FLAGS, ...bench.script(script), ...flags], { stdin });
  return { ...ran, events: parseLines(ran.stdout) };
}

Deno.test("each tool result is an event with the data that PostToolUse gets", async () => {
  using bench = new Workbench();
  bench.write(agentFile("helper"), { "a.txt": "one\n" });
  const both = {
    tools: [...call("Bash", { command: "echo hello" }).tools, ...call("Read", { file_path: "no" }).tools],
  };
  const script = {
    main: [both, delegate(), delegate({ run_in_background: true }), "Done.", "Done."],
    helper: ["HELPED"],
  };
  const { events } = await bench.run(script, ...hookAfterCalls("{ cat; echo; } | grep . >> ../seen"));
  const [shell, missing, child, launched] = listData(events);
  assert.equal(shell.stdout.trim(), "hello");
  assert.match(missing, /^Error: /);
  assert.deepEqual([child.status, child.agentId, child.prompt], ["completed", "0.1", "TASK"]);
  assert.deepEqual(child.content, [{ type: "text", text: "HELPED" }]);
  assert.deepEqual([launched.status, launched.agentId], ["async_launched", "0.2"]);
  assert.deepEqual(parseLines(bench.read("../seen")).map((one) => one.tool_response), [shell, child, launched]);
});

Deno.test("an output that a hook replaced is not in the event's data", async () => {
  using bench = new Workbench();
  bench.write(agentFile("helper"), { "a.txt": "PRIVATE\n" });
  const hide = `echo '{"hookSpecificOutput":{"updatedToolOutput":"Hidden."}}'`;
  const script = { main: [call("Read", { file_path: "a.txt" }), delegate(), "Done."], helper: ["PRIVATE"] };
  const data = listData((await bench.run(script, ...hookAfterCalls(hide))).events);
  assert.deepEqual(data.map(({ content }) => content), ["Hidden.", [{ type: "text", text: "Hidden." }]]);
  assert.doesNotMatch(JSON.stringify(data), /PRIVATE/);
});

Deno.test("a program gets a child's text only when it asks, and a replay shows the same", async () => {
  using bench = new Workbench();
  bench.write(agentFile("helper"));
  const script = {
    main: [delegate(), "Done."],
    helper: [{ text: "Looking.", ...call("Glob", { pattern: "*" }) }, "Hi."],
  };
  const listKinds = ({ events }) =>
    events.filter((one) => one.agent_id === "0.1").map((one) => one.message?.content[0].type ?? one.type);
  const quiet = await drive(bench, script, ["--record", "../run.jsonl"]);
  assert.deepEqual(listKinds(quiet), ["tool_use", "tool_result"]);
  assert.equal((await bench.cli(["replay", "../run.jsonl"])).stdout, quiet.stdout);
  assert.deepEqual(listKinds(await drive(bench, script, ["--include-partial-messages"])), listKinds(quiet));

  const request = { subtype: "initialize", forwardSubagentText: true };
  const initialize = JSON.stringify({ type: "control_request", request_id: "1", request });
  const asked = [
    await drive(bench, script, [], `${initialize}\n${prompt()}`),
    await drive(bench, script, ["--forward-subagent-text"]),
    await bench.run(script),
  ];
  bench.env.CLAUDE_CODE_FORWARD_SUBAGENT_TEXT = "1";
  asked.push(await drive(bench, script));
  for (const ran of asked) assert.deepEqual(listKinds(ran), ["text", "text", "tool_use", "tool_result", "text"]);
});

Deno.test("a task's status is the SDK's for a program, and deputy's own elsewhere", async () => {
  using bench = new Workbench();
  bench.write(agentFile("helper", "maxTurns: 1"));
  const script = { main: [delegate(), "Done."], helper: [call("Glob", { pattern: "*" })] };
  const listStatuses = ({ events }) => [
    events.find(({ subtype }) => subtype === "task_updated").patch.status,
    events.find(({ subtype }) => subtype === "task_notification").status,
    events.at(-1).agents[1].status,
  ];
  assert.deepEqual(listStatuses(await drive(bench, script)), ["failed", "failed", "partial"]);
  assert.deepEqual(listStatuses(await bench.run(script)), ["partial", "partial", "partial"]);
  for (const status of ["stopped", "expired"]) {
    assert.equal(shapeForSdk({ type: "system", subtype: "task_notification", status }, {}).status, "stopped");
    assert.equal(
      shapeForSdk({ type: "system", subtype: "task_updated", patch: { status } }, {}).patch.status,
      "killed",
    );
  }
});

Deno.test("an API error's result has the SDK's shape only for a program", async () => {
  using bench = new Workbench();
  const script = { main: [{ error: 404 }] };
  const [driven, plain] = [await drive(bench, script), await bench.run(script)];
  const describe = (
    { code, events },
  ) => [code, ...["subtype", "is_error", "api_error_status"].map((key) => events.at(-1)[key])];
  assert.deepEqual(describe(driven), [5, "success", true, 404]);
  assert.deepEqual(describe(plain), [5, "error_during_execution", true, 404]);
  const { result, errors } = driven.events.at(-1);
  assert.deepEqual([result, errors], [`API Error: ${plain.events.at(-1).errors.join("\n")}`, undefined]);
});

Deno.test("a result repeats its prompt's origin, and stderr has no progress", async () => {
  using bench = new Workbench();
  const stdin = [prompt({ origin: { kind: "human" } }), prompt()].join("\n");
  const { events, stderr } = await drive(bench, { main: [call("Glob", { pattern: "*" }), "One.", "Two."] }, [], stdin);
  assert.deepEqual(events.filter(({ type }) => type === "result").map(({ origin }) => origin), [
    { kind: "human" },
    undefined,
  ]);
  assert.match(stderr, /^deputy: warning: the model's turns are scripted.*\n$/);
});

Deno.test("a run that cannot start tells the program why", async () => {
  using bench = new Workbench();
  const cases = [
    [["--no-such-flag"], /no-such-flag/],
    [["--max-turns", "many"], /max-turns/],
    [["--resume", "nowhere"], /nowhere/],
    [["--agent", "nobody"], /nobody/],
  ];
  for (const [flags, cause] of cases) {
    const { code, events: [result, ...more] } = await drive(bench, { main: [] }, flags);
    assert.deepEqual([code, result.type, result.is_error, result.exit_code, more], [2, "result", true, 2, []]);
    assert.match(result.errors.join(), cause);
    assert.equal((await bench.cli(["-p", "Go.", "--output-format", "stream-json", ...flags])).stdout, "");
  }
});
