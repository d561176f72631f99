import assert from "node:assert/strict";
import { BadInput, query, replay } from "../../../mod.ts";
import { namesWith } from "../../core/support/row.ts";
import { SDK_OPTION_ROWS } from "../../core/support/sdk_options.ts";
import { fetchThrough, messagesHandlers } from "../../testing/handlers.ts";
import { agentFile, call, until, Workbench } from "../../testing/workbench.ts";

const start = (w, options, prompt = "The task.") =>
  query({ prompt, options: { cwd: w.work, env: w.env, stderr() {}, ...options } });
const run = (...args) => Array.fromAsync(start(...args));
const write = (file_path) => call("Write", { file_path, content: "x" });
const user = (content) => ({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });
const results = (events) => events.filter(({ type }) => type === "result");
const replies = (events) => events.filter(({ type }) => type === "user").flatMap(({ message }) => message.content);
const SLOW = { delayMs: 60_000, text: "Late." };

/** Options that serve `turns` through the real client, and keep each request in `bodies`. */
function served(w, turns, bodies) {
  return {
    env: { ...w.env, ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_BASE_URL: "http://127.0.0.1:1", UNSET: undefined },
    fetch: fetchThrough(messagesHandlers((body) => turns[bodies.push(body) - 1])),
  };
}

Deno.test("an option that is unknown, refused or malformed is thrown by name", () => {
  const refused = (options, message) =>
    assert.throws(() => query({ prompt: "x", options }), { name: "BadInput", message });
  refused({ maxTurn: 1 }, /^options\.maxTurn is not a known option; did you mean maxTurns/);
  refused({ jsonSchema: {} }, /is now options.outputFormat/);
  for (const name of namesWith("refused", SDK_OPTION_ROWS)) refused({ [name]: ["x"] }, RegExp(`${name} is not supp`));
  refused(
    { outputFormat: { type: "json_schema", schema: { type: "nothing" } } },
    /^options\.outputFormat\.schema\.type/,
  );
  refused({ systemPrompt: { type: "preset", preset: "other" } }, /^options\.systemPrompt\.preset/);
  refused({ plugins: [{ type: "local", path: "p", skipMcpDiscovery: true }] }, /plugins\.0\.skipMcpDiscovery/);
  refused({ hooks: { PreToolUse: [{ hooks: [() => {}], matchers: "Bash" }] } }, /PreToolUse\.0\.matchers/);
  refused({ permissionMode: "bypassPermissions" }, /needs options\.allowDangerouslySkipPermissions/);
  refused(null, /^options must be an object/);
  refused({ maxBudgetUsd: "1" }, /^options\.maxBudgetUsd/);
  assert.throws(() => query({ prompt: 1, options: {} }), /prompt must be a string/);
});

Deno.test("each form of systemPrompt and tools reaches the model", async () => {
  using w = new Workbench();
  const sent = async (options) => {
    const bodies = [];
    await run(w, { ...served(w, ["Done."], bodies), ...options });
    return {
      system: bodies[0].system.map(({ text }) => text).join(""),
      tools: bodies[0].tools.map(({ name }) => name),
    };
  };
  const usual = await sent({ thinking: { type: "adaptive" }, betas: [], pathToClaudeCodeExecutable: "/absent" });
  const preset = { type: "preset", preset: "claude_code" };
  const appended = await sent({ systemPrompt: { ...preset, append: "Be brief." }, tools: preset });
  assert.deepEqual([appended.system.slice(0, 40), appended.tools], [usual.system.slice(0, 40), usual.tools]);
  assert.match(appended.system, /Be brief\./);
  const parts = ["One.", "__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__", "Two."];
  for (const systemPrompt of ["One.\n\nTwo.", parts, { type: "custom", prompt: parts }]) {
    const { system, tools } = await sent({ systemPrompt, tools: ["Read"] });
    assert.match(system, /^One\.\n\nTwo\./);
    assert.deepEqual(tools, ["Read"]);
  }
});

Deno.test("the options that name files and sources are honoured", async () => {
  using w = new Workbench();
  w.write(agentFile("local"), {
    "../settings.json": { permissions: { deny: ["Read(./secret)"] } },
    "../plugin/.claude-plugin/plugin.json": { name: "kit" },
    "../plugin/agents/scout.md": "---\nname: scout\ndescription: Looks.\n---\nLook.\n",
    "../more/note": "far away",
    secret: "hush",
  });
  const logged = [];
  const messages = start(w, {
    script: { main: [call("Read", { file_path: w.path("../more/note") }), call("Read", { file_path: "secret" }), "."] },
    settings: w.path("../settings.json"),
    settingSources: [],
    plugins: [{ type: "local", path: w.path("../plugin") }],
    additionalDirectories: [w.path("../more")],
    debug: true,
    stderr: (text) => logged.push(text),
  });
  const names = (await messages.supportedAgents()).map(({ name }) => name);
  assert.deepEqual([names.includes("kit:scout"), names.includes("local")], [true, false]);
  const [note, secret] = replies(await Array.fromAsync(messages));
  assert.deepEqual([/far away/.test(JSON.stringify(note)), secret.is_error], [true, true]);
  assert.match(logged.join(""), /^deputy: warning: the model's turns are scripted[^]*^deputy: debug: \[tools\]/m);
});

Deno.test("skills keeps the model from the skills that it does not list", async () => {
  using w = new Workbench();
  for (const name of ["one", "two"]) w.write({ [`.claude/skills/${name}/SKILL.md`]: "---\ndescription: D.\n---\nDo." });
  const script = { main: [call("Skill", { skill: "one" }), call("Skill", { skill: "two" }), "Done."] };
  const answers = replies(await run(w, { script, skills: ["one"] })).filter(({ type }) => type === "tool_result");
  assert.deepEqual(answers.map(({ is_error }) => !!is_error), [false, true]);
});

Deno.test("verbatimPrompts keeps a prompt from naming a command", async () => {
  using w = new Workbench();
  w.write({ ".claude/commands/greet.md": "Say hello." });
  for (const [verbatimPrompts, wanted] of [[false, "Say hello."], [true, "/greet"]]) {
    const bodies = [];
    await run(w, { ...served(w, ["Done."], bodies), verbatimPrompts }, "/greet");
    assert.equal(bodies[0].messages[0].content.at(-1).text, wanted);
  }
});

Deno.test("callbacks get the SDK's arguments, a guard that throws denies, and the run replays without them", async () => {
  using w = new Workbench();
  const [hooked, asked] = [[], []];
  const guard = ({ tool_input }, toolUseID, { signal }) => {
    hooked.push([toolUseID, signal.aborted]);
    if (tool_input.file_path.endsWith("guarded")) throw new Error("broken guard");
    return {};
  };
  const canUseTool = (tool, input, { toolUseID, signal, agentID }) => {
    asked.push([tool, toolUseID, signal.aborted, agentID]);
    if (input.file_path.endsWith("thrown")) throw new Error("broken approver");
    return input.file_path.endsWith("null") ? null : { behavior: "allow", updatedInput: { ...input, content: "new" } };
  };
  const events = await run(w, {
    script: { main: [...["allowed", "guarded", "thrown", "null"].map(write), call("StructuredOutput", { ok: true })] },
    hooks: { PreToolUse: [{ matcher: "Write", hooks: [guard] }] },
    canUseTool,
    outputFormat: { type: "json_schema", schema: { type: "object", required: ["ok"] } },
    record: w.path("../run.jsonl"),
  });
  const ids = replies(events).slice(0, 4).map(({ tool_use_id }) => tool_use_id);
  assert.deepEqual(hooked, ids.map((id) => [id, false]));
  assert.deepEqual(asked, [0, 2, 3].map((i) => ["Write", ids[i], false, undefined]));
  assert.deepEqual([w.read("allowed"), ["guarded", "thrown", "null"].filter((name) => w.has(name))], ["new", []]);
  assert.deepEqual(events.at(-1).structured_output, { ok: true });
  assert.deepEqual(
    ...[(await replay(w.path("../run.jsonl"))).events, events].map((all) => all.map((one) => JSON.stringify(one))),
  );
});

Deno.test("with permissionPrompts none, nobody is asked", async () => {
  using w = new Workbench();
  const canUseTool = () => ({ behavior: "allow" });
  const events = await run(w, { script: { main: [write("a"), "Done."] }, canUseTool, permissionPrompts: "none" });
  assert.deepEqual([w.has("a"), events.at(-1).permission_denials.length], [false, 1]);
});

Deno.test("onFailure makes a hook that throws block a prompt", async () => {
  using w = new Workbench();
  const hooks = { UserPromptSubmit: [{ onFailure: "block", hooks: [() => assert.fail("broken")] }] };
  await assert.rejects(run(w, { script: { main: ["Done."] }, hooks }), /broken/);
});

Deno.test("a run that fails throws after its result, and one that cannot start throws BadInput", async () => {
  using w = new Workbench();
  const seen = [];
  await assert.rejects(async () => {
    for await (const event of start(w, { script: { main: [write("a"), "Done."] }, maxTurns: 1 })) seen.push(event);
  }, /exit code 4/);
  assert.equal(seen.at(-1).subtype, "error_max_turns");
  await assert.rejects(run(w, { script: { main: [] }, agent: "absent" }), BadInput);
  const misspelt = start(w, { hooks: { PreToolUs: [{ hooks: [() => {}] }] } });
  await assert.rejects(misspelt.interrupt(), /hooks\.PreToolUs /);
  await assert.rejects(misspelt.next(), BadInput);
});

Deno.test("abortController, close and return each end a run that waits", async () => {
  using w = new Workbench();
  const abortController = new AbortController();
  const aborted = start(w, { script: { main: [SLOW] }, abortController });
  await aborted.next();
  abortController.abort();
  await assert.rejects(Array.fromAsync(aborted), { name: "AbortError" });

  const closed = start(w, { script: { main: [SLOW] } });
  await closed.next();
  const pending = closed.next();
  closed.close();
  assert.equal((await pending).done, true);

  await start(w, { script: { main: [SLOW] }, record: w.path("../run.jsonl") }).return();
  assert.equal((await replay(w.path("../run.jsonl"))).result.exit_code, 130);
});

Deno.test("leaving the loop at the result leaves a journal of success", async () => {
  using w = new Workbench();
  for await (const event of start(w, { script: { main: ["Done."] }, record: w.path("../run.jsonl") })) {
    if (event.type === "result") break;
  }
  assert.equal((await replay(w.path("../run.jsonl"))).result.exit_code, 0);
});

Deno.test("several prompts share a conversation, and controls act between and during them", async () => {
  using w = new Workbench();
  const bodies = [];
  const steered = Promise.withResolvers();
  async function* prompts() {
    yield user("First.");
    await steered.promise;
    yield user([{ type: "text", text: "Second." }]);
  }
  const messages = start(w, served(w, [SLOW, write("a"), "Two."], bodies), prompts());
  await until(() => bodies.length);
  await messages.interrupt();
  await messages.setModel("haiku");
  await messages.setPermissionMode("acceptEdits");
  await assert.rejects(messages.setPermissionMode("bypassPermissions"), /bypassPermissions/);
  await assert.rejects(messages.stopTask("0.9"), /0\.9/);
  assert.deepEqual(await messages.mcpServerStatus(), []);
  steered.resolve();
  const [first, second] = results(await Array.fromAsync(messages));
  assert.deepEqual([first.is_error, second.result, w.has("a")], [true, "Two.", true]);
  assert.match(JSON.stringify(bodies[1].messages), /First\..*Second\./);
  assert.match(bodies[1].model, /haiku/);
  await assert.rejects(messages.interrupt(), /ended/);
});

Deno.test("stopTask stops a child, and the run goes on", async () => {
  using w = new Workbench();
  const script = { main: [call("Agent", { prompt: "Look.", subagent_type: "Explore" }), "Done."], Explore: [SLOW] };
  const messages = start(w, { script });
  let result;
  for await (const event of messages) {
    if (event.subtype === "task_started") await messages.stopTask(event.task_id);
    if (event.type === "result") result = event;
  }
  assert.deepEqual(result.agents.map(({ status }) => status), ["completed", "stopped"]);
});

Deno.test("what the prompts throw ends the run, and is thrown", async () => {
  using w = new Workbench();
  const error = new Error("no more input");
  async function* prompts() {
    yield user("First.");
    throw error;
  }
  await assert.rejects(run(w, { script: { main: ["One."] } }, prompts()), (thrown) => thrown === error);
});
