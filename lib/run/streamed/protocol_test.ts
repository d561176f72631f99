import assert from "node:assert/strict";
import { SdkTypings } from "../../testing/sdk_typings.ts";
import { agentFile, call, until, Workbench } from "../../testing/workbench.ts";

const FLAGS = ["--output-format", "stream-json", "--input-format=stream-json"];
const user = (content, rest = {}) => ({ type: "user", message: { role: "user", content }, ...rest });
const control = (subtype, rest = {}) => ({
  type: "control_request",
  request_id: subtype,
  request: { subtype, ...rest },
});
const lines = (frames) => frames.map((frame) => typeof frame === "string" ? frame : JSON.stringify(frame)).join("\n");

/** Runs frames that are all there from the start, so stdin is closed before any callback. */
async function feed(bench, turns, frames, ...flags) {
  const args = [...FLAGS, ...bench.script({ main: turns }), "--record", "../run.jsonl", ...flags];
  return read(await bench.cli(args, { stdin: lines(frames) }));
}

function read(ran) {
  const out = ran.stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  const answers = Object.fromEntries(out.flatMap(({ response }) => response ? [[response.request_id, response]] : []));
  return { ...ran, out, answers, results: out.filter(({ type }) => type === "result") };
}

Deno.test("prompts need no initialize, and each gets one result, even one that cannot run", async () => {
  using bench = new Workbench();
  bench.write(agentFile("lead", "initialPrompt: OPENING"));
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
  const frames = [
    `\uFEFF${JSON.stringify(user([image, { type: "text", text: "Look." }], { uuid: "mine" }))}\r`,
    "",
    user("/missing"),
    user([{ type: "tool_result" }]),
    user("Context.", { shouldQuery: false }),
    user("/missing", { client_composed: true }),
  ];
  const { code, results, out } = await feed(bench, ["ONE", "TWO"], frames, "--agent", "lead");
  assert.deepEqual([code, ...results.map((one) => one.result ?? one.exit_code)], [0, "ONE", 2, 2, "", "TWO"]);
  assert.deepEqual(results.map((one) => one.stop_reason), ["end_turn", null, null, null, "end_turn"]);
  assert.match(results[1].errors[0], /no command \/missing/);
  assert.match(results[2].errors[0], /message\.content\.0\.type/);
  assert.equal(results[0].user_message_uuid, "mine");
  assert.deepEqual(out.filter(({ type }) => type === "user"), []);
  const shown = (await bench.cli(["tasks", "show", results[0].session_id, "0"])).stdout;
  assert.match(shown, /OPENING[^]*image[^]*Look\.[^]*ONE[^]*Context\.[^]*\/missing[^]*TWO/);
  assert.equal(shown.match(/OPENING/g).length, 1);
  assert.match((await bench.cli(["tasks"])).stdout, /streamed prompts/);
});

Deno.test("a line that is no frame is named, after the prompts before it have their results", async () => {
  using bench = new Workbench();
  const { code, results, stderr } = await feed(bench, ["ONE", "TWO"], [user("One."), "", "{oops", user("Two.")]);
  assert.deepEqual([code, results.length], [2, 1]);
  assert.match(stderr, /line 3 is not JSON/);
  assert.equal((await bench.cli(["replay", "../run.jsonl"])).code, 2);
  for (const [frames, cause] of [[["text"], /line 1 is not JSON/], [["[]"], /line 1/], [[], /no prompt/]]) {
    const ran = await feed(bench, [], frames);
    assert.equal(ran.code, 2);
    assert.match(ran.stderr, cause);
  }
});

Deno.test("only a program that has initialized may leave without a prompt", async () => {
  using bench = new Workbench();
  const program = await feed(bench, [], [control("initialize"), control("mcp_status"), control("dance")]);
  assert.deepEqual([program.code, program.results, program.answers.mcp_status.response], [0, [], { mcpServers: [] }]);
  assert.match(program.answers.dance.error, /"dance" is not supported/);
  assert.equal((await feed(bench, [], [{ type: "usr" }])).code, 2);
});

Deno.test("a closed stdin denies what a guard or an approver would have been asked", async () => {
  using bench = new Workbench();
  const hooks = { PreToolUse: [{ matcher: "Write", hookCallbackIds: ["hook_0"] }] };
  const turns = [call("Write", { file_path: "a", content: "" }), call("Bash", { command: "touch b" }), "Done."];
  const frames = [control("initialize", { hooks }), user("Go.")];
  const { results } = await feed(bench, turns, frames, "--allowedTools=Write", "--permission-prompt-tool=stdio");
  assert.deepEqual(results[0].permission_denials.map(({ reason }) => /closed stdin/.test(reason)), [true, true]);
  assert.deepEqual([bench.has("a"), bench.has("b")], [false, false]);
});

Deno.test("the model runs only the skills that a program lists, also in a replay with today's files", async () => {
  using bench = new Workbench();
  for (const name of ["listed", "other"]) {
    bench.write({ [`.claude/skills/${name}/SKILL.md`]: `---\ndescription: A skill.\n---\nBODY-${name}` });
  }
  const turns = [call("Skill", { skill: "listed" }), call("Skill", { skill: "other" }), "Done."];
  const { stdout } = await feed(bench, turns, [control("initialize", { skills: ["listed"] }), user("Go.")]);
  assert.deepEqual(new Set(stdout.match(/BODY-\w+/g)), new Set(["BODY-listed"]));
  assert.equal((await bench.cli(["replay", "../run.jsonl", "--current"])).code, 0);
});

Deno.test("answers and results have the SDK's types", async () => {
  using bench = new Workbench();
  using typings = new SdkTypings();
  bench.write({ ".claude/commands/greet.md": "Greet." });
  const frames = [control("initialize", { sdkMcpServers: ["own"] }), control("mcp_status"), user("One."), user("Two.")];
  const { answers, results } = await feed(bench, ["TWO"], [...frames, control("interrupt")]);
  assert.equal(results.length, 2);
  const complaints = typings.check([
    [answers.initialize.response, "sdk.SDKControlInitializeResponse"],
    [answers.mcp_status.response.mcpServers[0], "sdk.McpServerStatus"],
    ...results.map((result) => [result, "sdk.SDKResultMessage"]),
  ]);
  assert.equal(complaints, "");
});

Deno.test("one budget holds for all prompts", async () => {
  using bench = new Workbench();
  const turns = Array(12).fill({ text: "Costly.", outputTokens: 4000 });
  const { code, results } = await feed(bench, turns, Array(12).fill(user("Go.")), "--max-budget-usd=0.2");
  assert.deepEqual([code, results.length, results[0].subtype], [4, 12, "success"]);
  assert.equal(results.at(-1).subtype, "error_max_budget_usd");
  assert.ok(results.at(-1).total_cost_usd <= 0.2);
});

Deno.test("an interrupt that comes before the session is ready ends the first prompt alone", async () => {
  using bench = new Workbench();
  bench.write({ ".claude/settings.json": { hooks: { SessionStart: [{ hooks: [{ command: "sleep 0.2" }] }] } } });
  const { results } = await feed(bench, ["TWO"], [user("One."), user("Two."), control("interrupt")]);
  assert.deepEqual(results.map((one) => one.result ?? one.terminal_reason), ["aborted_streaming", "TWO"]);
});

Deno.test("settings keep a program from bypassPermissions", async () => {
  using bench = new Workbench();
  const bypass = control("set_permission_mode", { mode: "bypassPermissions" });
  const settings = { permissions: { disableBypassPermissionsMode: "disable" } };
  const allow = "--allow-dangerously-skip-permissions";
  const barred = await feed(bench, [], [control("initialize", { settings }), bypass], allow);
  assert.match(barred.answers.set_permission_mode.error, /is disabled/);
  assert.equal(
    (await feed(bench, [], [control("initialize"), bypass], allow)).answers.set_permission_mode.subtype,
    "success",
  );
});

Deno.test("flags that do not go with the input format are refused", async () => {
  using bench = new Workbench();
  const cases = [
    [["--input-format", "stream-json"], /needs --output-format/],
    [[...FLAGS, "A prompt."], /from stdin/],
    [[...FLAGS, "--permission-prompt-tool", "mcp__a__b"], /--permission-prompt-tool/],
    [["-p", "Go.", "--permission-prompt-tool=stdio"], /--permission-prompt-tool/],
  ];
  for (const [args, cause] of cases) {
    const { code, stderr } = await bench.cli(args);
    assert.equal(code, 2);
    assert.match(stderr, cause);
  }
});

/** Starts deputy with a stdin that stays open. */
function converse(bench, turns, ...flags) {
  const args = [...FLAGS, ...bench.script({ main: turns }), "--record", "../run.jsonl", ...flags];
  const { child, done } = bench.spawn(args, { stdin: "piped" });
  const stdin = child.stdin.getWriter();
  return {
    child,
    send: (...frames) => stdin.write(new TextEncoder().encode(`${lines(frames)}\n`)),
    journaled: (text) => until(() => bench.has("../run.jsonl") && bench.read("../run.jsonl").includes(text)),
    close: () => stdin.close().catch(() => {}),
    done: done.then(read),
  };
}

Deno.test("process: the flags and frames that the Python SDK's source makes", async () => {
  using bench = new Workbench();
  const servers = JSON.stringify({ mcpServers: { own: { type: "sdk", name: "own" } } });
  const flags = ["--verbose", "--system-prompt", "", "--tools", "", "--mcp-config", servers, "--setting-sources="];
  const deputy = converse(bench, ["Done."], ...flags);
  await deputy.send(control("initialize", { hooks: null }), user("Go.", { session_id: "", parent_tool_use_id: null }));
  await deputy.close();
  const { code, answers, stderr } = await deputy.done;
  assert.deepEqual([code, answers.initialize.subtype], [0, "success"]);
  assert.match(stderr, /own.*closed stdin/);
  assert.doesNotMatch(stderr, /not supported/);
});

Deno.test("process: a prompt whose guard was interrupted never reaches the model", async () => {
  using bench = new Workbench();
  const hooks = { UserPromptSubmit: [{ hooks: [{ command: "if grep -q UNCHECKED; then sleep 30; fi" }] }] };
  bench.write({ ".claude/settings.json": { hooks } });
  const deputy = converse(bench, ["TWO"]);
  await deputy.send(user("UNCHECKED"));
  await deputy.journaled('"kind":"hook"');
  await deputy.send(control("interrupt"), user("Two."));
  await deputy.close();
  const { results } = await deputy.done;
  assert.deepEqual(results.map((one) => one.result ?? one.terminal_reason), ["aborted_streaming", "TWO"]);
  assert.doesNotMatch((await bench.cli(["tasks", "show", results[0].session_id, "0"])).stdout, /UNCHECKED/);
});

Deno.test("process: a run that was killed before its first prompt does not resume as a success", async () => {
  using bench = new Workbench();
  const deputy = converse(bench, []);
  await deputy.send(control("initialize"));
  await deputy.journaled('"kind":"started"');
  deputy.child.kill("SIGKILL");
  await Promise.all([deputy.done, deputy.close()]);
  bench.write({ "../older.jsonl": bench.read("../run.jsonl").replace(/"engine":\d+/, '"engine":2') });
  assert.match((await bench.cli(["resume", "../older.jsonl"])).stderr, /streamed run of engine 2/);
  assert.equal((await bench.cli(["resume", "../run.jsonl"])).code, 2);
});

Deno.test("process: a signal ends a run that waits for a prompt, and a killed one resumes", async () => {
  for (const [signal, delayMs, code] of [["SIGTERM", 0, 143], ["SIGKILL", 1500, 137]]) {
    using bench = new Workbench();
    const deputy = converse(bench, [{ text: "ONE", delayMs }]);
    await deputy.send(user("One."));
    await deputy.journaled(delayMs ? '"kind":"model"' : "result_index");
    deputy.child.kill(signal);
    assert.equal((await deputy.done).code, code);
    await deputy.close();
    const resumed = read(await bench.cli(["resume", "../run.jsonl"]));
    assert.deepEqual([resumed.code, ...resumed.results.map(({ result }) => result)], [0, "ONE"], resumed.stderr);
  }
});

Deno.test("a child's progress is reported at each turn that calls tools", async () => {
  using bench = new Workbench();
  bench.write(agentFile("helper"), { "a.txt": "a" });
  const delegate = call("Agent", { subagent_type: "helper", description: "Look.", prompt: "Look." });
  const look = call("Read", { file_path: "a.txt" });
  const script = bench.script({ main: [delegate, "Done.", "Done."], helper: [look, look, "Seen."] });
  const { out } = read(await bench.cli([...FLAGS, ...script], { stdin: lines([user("Go.")]) }));
  const progress = out.filter(({ subtype }) => subtype === "task_progress");
  assert.deepEqual(
    progress.map((one) => [one.task_id, one.description, one.last_tool_name, one.usage.tool_uses]),
    [["0.1", "Look.", "Read", 1], ["0.1", "Look.", "Read", 2]],
  );
});

Deno.test("a program is refused a guard that would never fire, and frames that cannot be used", async () => {
  using bench = new Workbench();
  const rows = [
    [[control("initialize", { hooks: { UserPromptExpansion: [{ hookCallbackIds: ["a"] }] } })], /would guard nothing/],
    [[control("initialize"), control("initialize")], /only be the first frame/],
    [["[]"], /not an object with a type/],
    [[user([])], /the user message is empty/],
  ];
  for (const [frames, cause] of rows) {
    const { stdout, stderr } = await feed(bench, [], frames);
    assert.match(stdout + stderr, cause);
  }
});
