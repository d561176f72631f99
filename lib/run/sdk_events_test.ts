/** Real sessions, with scripted model turns, whose events and hook inputs are checked against the Agent SDK's typings. */
import assert from "node:assert/strict";
import { HOOK_EVENTS } from "../core/hooks/config.ts";
import { fetchThrough, messagesHandlers, toSse } from "../testing/handlers.ts";
import { SdkTypings } from "../testing/sdk_typings.ts";
import { agentFile, call, scripted, Workbench } from "../testing/workbench.ts";
import { collectEvents } from "../testing/collect_events.ts";

const BOTH_FLAGS = ["--include-partial-messages", "--include-hook-events"];
const spawn = (subagent_type, more = {}) => call("Agent", { description: "d", prompt: "Go.", subagent_type, ...more });
const kindOf = ({ type, subtype, event }) => subtype ?? event?.type ?? type;
const settings = (value) => ["--settings", JSON.stringify(value)];
const commandHook = (command, more = {}) => [{ hooks: [{ type: "command", command, ...more }] }];

/**
 * Where deputy has a value that the SDK's typings do not list. Such an event is checked with
 * that one field let out.
 */
const OWN_VALUES = [
  { field: "error", when: (event) => event.subtype === "api_retry" },
  { field: "subtype", when: (event) => event.subtype === "error_timeout" },
  { field: "terminal_reason", when: (event) => event.terminal_reason === "timeout" },
  { field: "status", when: (event) => event.status === "partial" },
  { field: "patch", when: (event) => ["partial", "stopped"].includes(event.patch?.status) },
  { field: "tool_use_id", when: (event) => event.tool_use_id === null },
];
const WITHOUT = "type Without<T, K extends string> = T extends unknown ? Omit<T, K> : never;";

function caseOf(event) {
  const fields = OWN_VALUES.filter(({ when }) => when(event)).map(({ field }) => JSON.stringify(field));
  if (!fields.length) return [event, "sdk.SDKMessage"];
  const type = event.type === "result"
    ? "sdk.SDKResultError"
    : `Extract<sdk.SDKMessage, { subtype: "${event.subtype}" }>`;
  return [event, `Without<${type}, ${fields.join(" | ")}>`];
}

async function eventsOfEveryKind(w) {
  w.write(agentFile("helper"), agentFile("brief", "maxTurns: 1"), agentFile("broken"));
  const logging = Object.fromEntries(
    HOOK_EVENTS.map((event) => [event, commandHook(`cat > "$(mktemp ../in.XXXXXX)"`)]),
  );
  const glob = call("Glob", { pattern: "*" });
  const tree = {
    main: [
      { error: 529 },
      { text: "First the helper.", ...spawn("helper") },
      spawn("brief"),
      spawn("broken"),
      call("Read", { file_path: "missing" }),
      call("Bash", { command: "touch denied" }),
      "Done.",
    ],
    helper: ["Helped."],
    brief: [glob],
    broken: [{ error: 400 }],
  };
  const stopping = {
    main: [spawn("helper", { run_in_background: true }), call("TaskStop", { task_id: "0.1" }), "Done.", "Done."],
    helper: [{ text: "Late.", delayMs: 60_000 }],
  };
  const writes = Array.from(
    { length: 10 },
    (_, i) => call("Write", { file_path: `f${i}`, content: "x".repeat(12_000) }),
  );
  const prices = { tiny: { input: 1, output: 1, contextWindow: 30_000, maxTokens: 4000 } };
  const small = settings({ hooks: { PreCompact: logging.PreCompact }, deputy: { prices } });
  const runs = [
    await w.run(tree, ...BOTH_FLAGS, ...settings({ hooks: logging })),
    await w.run(stopping),
    await w.run({ main: [...writes, "Done."] }, "--model", "tiny", "--permission-mode", "acceptEdits", ...small),
    await w.run({ main: [{ error: 400 }] }),
    await w.run({ main: [glob] }, "--max-turns", "1"),
    await w.run({ main: ["Done."] }, "--max-budget-usd", "0.000001"),
    await w.run({ main: Array(6).fill("Prose.") }, "--json-schema", '{"type":"object"}'),
    await w.run({ main: [{ text: "Late.", delayMs: 60_000 }] }, "--timeout", "0.2"),
  ];
  w.commit();
  w.write({ f0: "changed\n" });
  const review = ["review", "--base", "HEAD", "--reviewers", "helper", "--output-format", "stream-json"];
  runs.push(scripted(await w.cli([...review, ...w.script({ helper: [call("StructuredOutput", { findings: [] })] })])));
  assert.ok(runs.every(({ events }) => events.length), runs.at(-1).stderr);
  return runs.flatMap(({ events }) => events);
}

Deno.test("every event is an SDKMessage, and every hook's input a HookInput", async (t) => {
  using w = new Workbench();
  using typings = new SdkTypings();
  const events = await eventsOfEveryKind(w);
  const inputs = [...Deno.readDirSync(w.root)].filter(({ name }) => name.startsWith("in."))
    .map(({ name }) => JSON.parse(w.read(`../${name}`)));

  await t.step("the sessions give every kind", () => {
    const kinds = `init assistant user task_started task_updated task_notification permission_denied api_retry
      compact_boundary hook_started hook_response message_start content_block_start content_block_delta
      content_block_stop message_delta message_stop success error_during_execution error_max_turns error_max_budget_usd
      error_max_structured_output_retries error_timeout`;
    assert.deepEqual(new Set(events.map(kindOf)), new Set(kinds.split(/\s+/)));
    assert.deepEqual(new Set(inputs.map((input) => input.hook_event_name)), new Set(HOOK_EVENTS));
    for (const { field, when } of OWN_VALUES) assert.ok(events.some(when), `no event has its own ${field}`);
  });

  await t.step("they have the SDK's types", () => {
    const cases = [...events.map(caseOf), ...inputs.map((input) => [input, "sdk.HookInput"])];
    assert.equal(typings.check(cases, WITHOUT), "");
  });

  await t.step("the check fails for each one that loses a field", () => {
    const first = (kind) => events.find((event) => kindOf(event) === kind);
    const without = (value, field) => ({ ...value, [field]: undefined });
    const broken = [
      caseOf(without(first("init"), "apiKeySource")),
      caseOf(without(first("task_notification"), "output_file")),
      caseOf(without(first("api_retry"), "attempt")),
      caseOf(without(first("hook_response"), "outcome")),
      caseOf({ ...first("assistant"), message: without(first("assistant").message, "stop_sequence") }),
      caseOf({ ...first("success"), usage: without(first("success").usage, "service_tier") }),
      caseOf({ ...first("message_delta"), event: without(first("message_delta").event, "usage") }),
      [without(inputs[0], "cwd"), "sdk.HookInput"],
    ];
    const complaints = typings.check(broken, WITHOUT);
    for (const i of broken.keys()) assert.match(complaints, new RegExp(`const check${i} `));
  });
});

Deno.test("the added fields have true values, and a replay gives them again", async () => {
  using w = new Workbench();
  w.write(
    { "../kit/.claude-plugin/plugin.json": { name: "kit" }, "../kit/commands/hi.md": "Hi." },
    agentFile("helper"),
  );
  const glob = call("Glob", { pattern: "*" });
  const again = call("SendMessage", { to: "0.1", message: "More." });
  const script = {
    main: [spawn("helper"), again, "Done.", "Done."],
    helper: [glob, glob, { text: "Helped.", delayMs: 50 }, glob, "Again."],
  };
  const { events, stdout } = await w.run(script, "--plugin-dir", "../kit", "--record", "../r");
  assert.deepEqual([events[0].plugins, events[0].apiKeySource], [[{ name: "kit", path: w.path("../kit") }], "none"]);
  const ends = events.filter(({ subtype }) => subtype === "task_notification");
  assert.deepEqual(ends.map(({ usage }) => usage.tool_uses), [2, 1]);
  assert.ok(ends[0].usage.duration_ms >= 45);
  assert.match(w.read(ends[1].output_file), /Helped\.[^]*Again\./);
  assert.equal((await w.cli(["replay", "../r"])).stdout, stdout);
  assert.doesNotMatch(w.read("../r"), /stop_sequence/);
});

Deno.test("hook events pair each start with how it ended, only when asked for", async () => {
  using w = new Workbench();
  const hooks = settings({
    hooks: {
      UserPromptSubmit: commandHook("echo fine"),
      PreToolUse: commandHook("echo no >&2; exit 2"),
      SessionStart: commandHook("sleep 60", { async: true }),
      Stop: commandHook("sleep 60", { timeout: 0.1 }),
    },
  });
  const script = { main: [call("Glob", { pattern: "*" }), "Done."] };
  const { events, stdout } = await w.run(script, ...hooks, "--include-hook-events", "--record", "../r");
  const endings = events.filter(({ subtype }) => subtype === "hook_started").map(({ hook_id, hook_name }) => {
    const response = events.find((event) => event.subtype === "hook_response" && event.hook_id === hook_id);
    return [hook_name, response.outcome, response.exit_code, response.output];
  });
  assert.deepEqual(endings, [
    ["SessionStart:startup", "cancelled", undefined, ""],
    ["UserPromptSubmit", "success", 0, "fine\n"],
    ["PreToolUse:Glob", "error", 2, "no\n"],
    ["Stop", "error", undefined, "the hook timed out"],
  ]);
  assert.equal((await w.cli(["replay", "../r"])).stdout, stdout);
  assert.doesNotMatch((await w.run(script, ...hooks)).stdout, /hook_started|hook_response|stream_event/);
  const asText = await w.cli(["-p", "Hi.", ...w.script({ main: ["Done."] }), ...BOTH_FLAGS]);
  assert.equal(asText.stdout, "Done.\n");
  assert.match(asText.stderr, /need --output-format stream-json/);
});

Deno.test("the result's usage has what the provider reported, and init says where the key came from", async () => {
  using w = new Workbench();
  const usage = {
    input_tokens: 9,
    output_tokens: 9,
    service_tier: "priority",
    inference_geo: "us",
    output_tokens_details: { thinking_tokens: 3 },
  };
  const reply = (content, stop_reason) => ({ sse: toSse({ id: "m", model: "m", content, stop_reason, usage }) });
  const fetch = fetchThrough(messagesHandlers([
    reply([{ type: "tool_use", id: "call", name: "Glob", input: { pattern: "*" } }], "tool_use"),
    reply([{ type: "text", text: "Done." }], "end_turn"),
  ]));
  const env = { ...w.env, ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_BASE_URL: "http://127.0.0.1:1" };
  const events = await collectEvents("Hi.", { cwd: w.work, env, fetch });
  const { service_tier, inference_geo, output_tokens_details } = events.at(-1).usage;
  assert.deepEqual([service_tier, inference_geo, output_tokens_details], ["priority", "us", { thinking_tokens: 6 }]);
  assert.equal(events[0].apiKeySource, "ANTHROPIC_API_KEY");
});
