import assert from "node:assert/strict";
import * as deputy from "../../mod.ts";
import * as testing from "../testing/mod.ts";
import { call, Workbench } from "../testing/workbench.ts";

const { query, replay, BadInput } = deputy;
const run = async (w, { prompt = "The task.", ...options }) =>
  await Array.fromAsync(query({ prompt, options: { cwd: w.work, env: w.env, ...options } }));
const write = (file_path) => call("Write", { file_path, content: "x" });

Deno.test("the public exports are these", () => {
  assert.deepEqual(Object.keys(deputy), [
    ...["BadInput", "Divergence", "EXIT", "VERSION", "childMode", "chooseLane", "decidePermission", "loadProject"],
    "mergeVerdicts",
    ...["parseDefinition", "parseRule", "query", "replay", "resolveDispatch", "sanitizeTools", "validate"],
  ]);
  assert.deepEqual(Object.keys(testing), [
    "arbitraries",
    "fc",
    "fetchThrough",
    "messagesHandlers",
    "scriptedOutcome",
    "toSse",
  ]);
  assert.deepEqual(Object.keys(testing.arbitraries), [
    ...["agentName", "definition", "definitions", "mode", "requestedType", "rule", "ruleText", "toolName", "verdict"],
  ]);
});

Deno.test("query delegates through the real SDK, and replay gives the same events", async () => {
  using w = new Workbench();
  const turns = [
    call("Agent", { prompt: "Look.", subagent_type: "scout" }),
    "Seen.",
    call("StructuredOutput", { ok: true }),
  ];
  const events = await run(w, {
    env: { ...w.env, ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_BASE_URL: "http://127.0.0.1:1" },
    fetch: testing.fetchThrough(testing.messagesHandlers(turns)),
    agents: { scout: { description: "Looks.", prompt: "You look.", model: "haiku" } },
    outputFormat: { type: "json_schema", schema: { type: "object" } },
    record: w.path("../run.jsonl"),
  });
  assert.deepEqual([events[0].subtype, events.at(-1).structured_output], ["init", { ok: true }]);
  assert.deepEqual(events.at(-1).agents.map(({ model }) => model), ["claude-sonnet-5-6", "claude-haiku-5-5"]);
  assert.equal(JSON.stringify((await replay(w.path("../run.jsonl"))).events), JSON.stringify(events));
});

Deno.test("an in-process tool is validated, redacted and bound by hooks", async () => {
  using w = new Workbench();
  const add = {
    name: "add",
    description: "Adds one.",
    inputSchema: { type: "object", required: ["n"] },
    run: ({ n }) => `${n + 1} hush-hush-value`,
  };
  const guard = ({ tool_input }) => tool_input.n === 13 ? { decision: "block", reason: "unlucky" } : undefined;
  const script = { main: [call("add", { n: 1 }), call("add"), call("add", { n: 13 }), "Done."] };
  const events = await run(w, {
    script,
    env: { ...w.env, MY_TOKEN: "hush-hush-value" },
    customTools: [add],
    hooks: { PreToolUse: [{ hooks: [guard] }] },
  });
  const results = events.filter(({ type }) => type === "user").map(({ message }) => message.content[0].content);
  assert.match(results.join("\n"), /^2 \[redacted\]\n\[deputy: .*\nInvalid input.*\nPermission denied.*unlucky$/);
});

Deno.test("a callback guard that throws or hangs denies", async () => {
  for (const guard of [() => assert.fail("broken"), () => new Promise(() => {})]) {
    using w = new Workbench();
    const hooks = { PreToolUse: [{ timeout: 0.05, hooks: [guard] }] };
    const events = await run(w, { script: { main: [write("a"), "Done."] }, permissionMode: "acceptEdits", hooks });
    assert.deepEqual([w.has("a"), events.at(-1).permission_denials.length], [false, 1]);
  }
});

Deno.test("canUseTool answers what the rules would ask, and cannot pass a deny rule", async () => {
  using w = new Workbench();
  const answers = {
    a: { behavior: "allow" },
    b: { behavior: "deny" },
    c: { behavior: "allow", updatedInput: { file_path: "secret", content: "" } },
  };
  const options = {
    disallowedTools: ["Edit(secret)"],
    canUseTool: (_, { file_path }) => answers[file_path.split("/").at(-1)] ?? { behavior: "allow" },
  };
  await run(w, { ...options, script: { main: [...["a", "b", "c", "secret"].map(write), "Done."] } });
  assert.deepEqual(["a", "b", "c", "secret"].filter((name) => w.has(name)), ["a"]);
  await run(w, { ...options, permissionMode: "dontAsk", script: { main: [write("d"), "Done."] } });
  assert.ok(!w.has("d"));
});

Deno.test("leaving the loop ends the run and closes its journal", async () => {
  using w = new Workbench();
  const script = { main: [{ text: "Late.", delayMs: 60_000 }] };
  const options = { cwd: w.work, env: w.env, script, record: w.path("../run.jsonl") };
  for await (const _ of query({ prompt: "Go.", options })) {
    break;
  }
  assert.equal((await replay(w.path("../run.jsonl"))).result.exit_code, 130);
});

Deno.test("bad options are BadInput", async () => {
  using w = new Workbench();
  const script = { main: ["Done."] };
  const bad = [
    { prompt: " " },
    { maxTurns: 0.5 },
    { customTools: [{ name: "add" }] },
    { customTools: [{ name: "Bash", description: "", inputSchema: {}, run() {} }] },
    { hooks: { PreToolUs: [{ hooks: [() => {}] }] } },
    { hooks: { PreToolUse: [{ matcher: "bash", hooks: [() => {}] }] } },
    { permissionMode: "plans" },
    { script: undefined },
  ];
  for (const options of bad) await assert.rejects(run(w, { script, ...options }), BadInput, JSON.stringify(options));
});

Deno.test("options that contradict each other about the session are refused", async () => {
  using w = new Workbench();
  const id = crypto.randomUUID();
  const rows = [
    [{ resume: id, continue: true }, /resume and continue exclude each other/],
    [{ resume: id, sessionId: crypto.randomUUID() }, /resume and sessionId exclude each other/],
    [{ forkSession: true }, /forkSession needs resume or continue/],
  ];
  for (const [options, cause] of rows) await assert.rejects(run(w, { script: { main: ["Done."] }, ...options }), cause);
});

Deno.test("an unknown option of replay or decidePermission is a warning", async () => {
  using w = new Workbench();
  const warnings = [];
  const { warn } = console;
  console.warn = (text) => warnings.push(text);
  try {
    const options = { script: { main: ["Done."] }, record: w.path("../run.jsonl") };
    assert.equal((await run(w, options)).at(-1).result, "Done.");
    await replay(options.record, { curent: true });
    deputy.decidePermission({ tool: "Bash", input: { command: "ls" } }, { hom: "/" });
  } finally {
    console.warn = warn;
  }
  assert.match(
    warnings.join("\n"),
    /^.*replay: curent .*\n.*decidePermission: hom .*$/,
  );
});

Deno.test("a near miss of a rule list is an error", () => {
  assert.throws(() => deputy.decidePermission({ tool: "Read", input: {} }, { Deny: ["Read"] }), /write deny/);
});

Deno.test("an option beside prompt, or under an old name, is thrown with its new name", async () => {
  assert.throws(() => query({ prompt: "x", maxTurns: 1, addDirs: [] }), {
    name: "BadInput",
    message: /write maxTurns as options.maxTurns, addDirs as options.additionalDirectories; .*CHANGELOG.md/,
  });
  assert.throws(() => query({ prompt: "x", options: { signal: 1, name: "a" } }), {
    message: /options.name is now options.title, options.signal is now options.abortController; .*CHANGELOG.md/,
  });
  await assert.rejects(deputy.loadProject(".", { pluginDirs: [] }), /is now options.plugins; .*CHANGELOG.md/);
  assert.throws(() => query(), BadInput);
});

Deno.test("loadProject takes query's names, and paths from the project", async () => {
  using w = new Workbench();
  w.write({ "../other/a": "" });
  const read = { tool: "Read", input: { file_path: w.path("../other/a") } };
  const decide = async (options) =>
    (await (await deputy.loadProject(w.work, { env: w.env, ...options })).decide([], read)).behavior;
  assert.deepEqual([await decide({}), await decide({ additionalDirectories: ["../other"] })], ["ask", "allow"]);
});

Deno.test("a guard may name a custom tool whose name is close to a built-in one's", async () => {
  using w = new Workbench();
  const events = await run(w, {
    script: { main: [call("hash"), "Done."] },
    customTools: [{ name: "hash", description: "", inputSchema: { type: "object" }, run: () => "" }],
    hooks: { PreToolUse: [{ matcher: "hash", hooks: [() => ({ decision: "block", reason: "no" })] }] },
  });
  assert.equal(events.at(-1).permission_denials.length, 1);
});
