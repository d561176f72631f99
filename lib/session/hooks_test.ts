import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { agentFile, call, Workbench } from "../testing/workbench.ts";

const EDITS = ["--permission-mode", "acceptEdits"];
const write = (file_path, content = "new") => call("Write", { file_path, content });
const bash = (command) => call("Bash", { command });
const printing = (output) => `echo '${JSON.stringify(output)}'`;
const specific = (fields) => printing({ hookSpecificOutput: fields });
const table = (event, ...hooks) => ({ hooks: { [event]: [{ hooks }] } });
const settings = (value) => ["--settings", JSON.stringify(value)];
const on = (event, ...hooks) => settings(table(event, ...hooks));
const guard = (...hooks) => on("PreToolUse", ...hooks);
const made = (w, ...names) => names.filter((name) => w.has(name));

/** A loopback server for HTTP hooks. Dispose of it with `await using`. */
function hookServer(handler) {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handler);
  return { url: `http://127.0.0.1:${server.addr.port}/`, [Symbol.asyncDispose]: () => server.shutdown() };
}

Deno.test("a hook with args gets them as they are, and hooks that differ only in args both run", async () => {
  using w = new Workbench();
  w.write({ "guard.sh": `printf %s "$2" > seen; if grep -q "$1"; then exit 2; fi` });
  const against = (name) => ({ command: "sh", args: ["${CLAUDE_PROJECT_DIR}/guard.sh", name, "$(touch ran) *"] });
  const main = [write("a.lock"), write("b.lock"), write("notes", "$(touch ran)"), "Done."];
  await w.run({ main }, ...EDITS, ...guard(against("a.lock"), against("b.lock")));
  assert.deepEqual(made(w, "a.lock", "b.lock", "notes", "ran"), ["notes"]);
  assert.equal(w.read("seen"), "$(touch ran) *");
});

Deno.test("a guard whose program is missing denies", async () => {
  using w = new Workbench();
  await w.run({ main: [write("a"), "Done."] }, ...EDITS, ...guard({ command: "no-such-guard", args: [] }));
  assert.ok(!w.has("a"));
});

Deno.test("under an if, an allow needs every command to match, and a block needs one", async () => {
  using w = new Workbench();
  const allow = { if: "Bash(mkdir *)", command: specific({ permissionDecision: "allow" }) };
  const main = [bash("mkdir a"), bash("touch b"), bash("mkdir c && touch d"), "Done."];
  await w.run({ main }, ...guard(allow));
  assert.deepEqual(made(w, "a", "b", "c", "d"), ["a"]);

  const again = [bash("touch e"), bash("touch f; mkdir g"), write("src/h"), write("i"), "Done."];
  const blocks = ["Bash(mkdir *)", "Edit(src/**)", "Read(i)"].map((rule) => ({ if: rule, command: "exit 2" }));
  await w.run({ main: again }, ...EDITS, ...guard(...blocks));
  assert.deepEqual(made(w, "e", "f", "g", "src/h", "i"), ["e", "i"]);
});

Deno.test("background hooks cannot block or hold the run, and asyncRewake reaches the model", async () => {
  using w = new Workbench();
  const hooks = [{ async: true, command: "sleep 300" }, { asyncRewake: true, command: "echo WAKE >&2; exit 2" }];
  const run = await w.run(
    { main: [write("a"), { text: "Done.", delayMs: 700 }, "Seen."] },
    ...EDITS,
    ...guard(...hooks),
  );
  assert.deepEqual([run.code, w.has("a"), run.stdout.includes("WAKE")], [0, true, true]);
});

Deno.test("what lets a call past a guard, and what does not", async () => {
  const rows = [
    [guard({ command: "exit 1", onFailure: "continue" }), true],
    [guard({ command: `echo 'checked {"decision":"block"}'` }), false],
    [settings({ ...table("PreToolUse", { command: "exit 2" }), disableAllHooks: true }), true],
    [guard({ type: "mcp_tool", server: "kit", tool: "check" }), false],
    [guard({ type: "agent", prompt: "Safe?" }), false],
    [on("SessionEnd", { type: "agent", prompt: "Safe?" }), true],
    [guard({ type: "prompt", prompt: "Safe?" }), true, '{"ok": true}'],
    [guard({ type: "prompt", prompt: "Safe?" }), false, '{"ok": false}'],
    [guard({ type: "prompt", prompt: "Safe?" }), false, "Probably."],
  ];
  for (const [flags, passes, answer = ""] of rows) {
    using w = new Workbench();
    await w.cli(w.runArgs({ main: [write("a"), "Done."], hook: [answer] }, ...EDITS, ...flags));
    assert.equal(w.has("a"), passes, flags[1] + answer);
  }
});

Deno.test("an http guard sends its headers, and denies unless it gets a clear answer from an allowed URL", async () => {
  const keys = [];
  await using server = hookServer((request) => {
    keys.push(request.headers.get("x-key"));
    return new Response("{}", { status: Number(request.url.slice(-3)), headers: { location: "/200" } });
  });
  for (const [status, passes, allowedHttpHookUrls] of [[200, true], [500, false], [307, false], [200, false, []]]) {
    using w = new Workbench();
    Object.assign(w.env, { ONE: "1", TWO: "2" });
    const url = `${server.url}${status}`;
    const hook = { type: "http", url, headers: { "x-key": "k$ONE$TWO" }, allowedEnvVars: ["ONE"] };
    await w.run(
      { main: [write("a"), "Done."] },
      ...EDITS,
      ...settings({ ...table("PreToolUse", hook), allowedHttpHookUrls }),
    );
    assert.equal(w.has("a"), passes);
  }
  assert.deepEqual(keys, ["k1", "k1", "k1"]);
});

Deno.test("an http hook denies and allows with the JSON that a command would print", async () => {
  await using server = hookServer(async (request) => {
    const permissionDecision = (await request.json()).tool_input.content;
    return Response.json({ hookSpecificOutput: { permissionDecision, permissionDecisionReason: "By policy." } });
  });
  using w = new Workbench();
  const { replies } = await w.run(
    { main: [write("a", "deny"), write("b", "allow"), "Done."] },
    ...guard({ type: "http", url: server.url }),
  );
  assert.deepEqual(made(w, "a", "b"), ["b"]);
  assert.match(replies()[0].text, /By policy/);
});

Deno.test("a replaced output loses its images, and one that is handed back keeps them", async () => {
  const handBack = `sed 's/^{/{"hookSpecificOutput":{/; s/"tool_response"/"updatedToolOutput"/; s/}$/}}/'`;
  for (const [command, hasImage] of [[specific({ updatedToolOutput: "Hidden." }), false], [handBack, true]]) {
    using w = new Workbench();
    w.write({ "a.gif": Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64") });
    const ran = await w.run(
      { main: [call("Read", { file_path: "a.gif" }), "Done."] },
      ...on("PostToolUse", { command }),
    );
    assert.deepEqual([ran.stdout.includes('"type":"image"'), /hook/i.test(ran.stderr.replace(/.*scripted.*/, ""))], [
      hasImage,
      false,
    ]);
  }
});

Deno.test("an image in a hook's output is named, and its bytes do not reach the model as text", async () => {
  using w = new Workbench();
  const command = specific({ updatedToolOutput: [{ type: "text", text: "Shot." }, { type: "image", data: "AAAA" }] });
  const [{ text }] = (await w.run({ main: [bash("ls"), "Done."] }, ...on("PostToolUse", { command }))).replies();
  assert.match(text, /^Shot\.\n.*image/);
  assert.doesNotMatch(text, /AAAA/);
});

Deno.test("hooks set variables, answer an ask and replace an output", async () => {
  using w = new Workbench();
  const { replies } = await w.run(
    { main: [bash("touch $NAME"), "Done."] },
    ...on("SessionStart", { command: 'echo export NAME=a >> "$CLAUDE_ENV_FILE"' }),
    ...on("PermissionRequest", { command: specific({ decision: { behavior: "allow" } }) }),
    ...on("PostToolUse", { command: specific({ updatedToolOutput: { stdout: "Replaced." } }) }),
  );
  assert.deepEqual([w.has("a"), replies()[0].text], [true, "Replaced."]);
});

Deno.test("a hook's updatedPermissions are ignored with a warning, and its answer stands", async () => {
  using w = new Workbench();
  const updatedPermissions = [{ type: "setMode", mode: "acceptEdits", destination: "session" }];
  const command = `echo x >> asked; ${specific({ decision: { behavior: "allow", updatedPermissions } })}`;
  const run = await w.run({ main: [write("a"), write("b"), "Done."] }, ...on("PermissionRequest", { command }));
  assert.deepEqual([made(w, "a", "b"), w.read("asked")], [["a", "b"], "x\nx\n"]);
  assert.match(run.stderr, /PermissionRequest hook .*updatedPermissions is ignored/);
});

Deno.test("a project cannot disable hooks, and once has no effect in settings", async () => {
  using w = new Workbench();
  w.write({ ".claude/settings.json": { disableAllHooks: true } });
  const run = await w.run(
    { main: [write("a"), write("b"), "Done."] },
    ...EDITS,
    ...guard({ once: true, command: "echo x >> log" }),
  );
  assert.equal(w.read("log"), "x\nx\n");
  assert.match(run.stderr, /disableAllHooks is ignored/);
});

Deno.test("allowManagedHooksOnly and disableAllHooks leave managed hooks on, and no others", async () => {
  for (const key of ["allowManagedHooksOnly", "disableAllHooks"]) {
    using w = new Workbench();
    w.write({
      "../managed/managed-settings.json": { [key]: true, ...table("PreToolUse", { command: "touch managed" }) },
    });
    w.env.CLAUDE_CODE_MANAGED_SETTINGS_PATH = w.path("../managed");
    await w.run({ main: [write("a"), "Done."] }, ...EDITS, ...guard({ command: "touch own" }));
    assert.deepEqual(made(w, "managed", "own"), ["managed"]);
  }
});

Deno.test("a PostToolBatch hook's block stops the agent", async () => {
  using w = new Workbench();
  const run = await w.run(
    { main: [write("a"), write("b"), "Done."] },
    ...EDITS,
    ...on("PostToolBatch", { command: "exit 2" }),
  );
  assert.deepEqual([run.code, made(w, "a", "b")], [3, ["a"]]);
});

Deno.test("a prompt hook is billed, and replays beside a background hook", async () => {
  using w = new Workbench();
  const hooks = guard({ type: "prompt", prompt: "Safe?" }, { async: true, command: "sleep 300" });
  const script = { main: [write("a"), "Done."], hook: ['{"ok": true}'] };
  const { result } = await w.run(script, ...EDITS, ...hooks, "--record", w.path("../run.jsonl"));
  assert.ok(Object.keys(result.modelUsage).some((model) => model.includes("haiku")));
  assert.equal((await w.cli(["replay", w.path("../run.jsonl")])).code, 0);
});

Deno.test("http hooks that differ only in a header's value both run, each with its own", async () => {
  const policies = [];
  await using server = hookServer((request) => {
    policies.push(request.headers.get("x-policy"));
    return Response.json(policies.at(-1) === "strict-policy" ? { decision: "block" } : {});
  });
  using w = new Workbench();
  const under = (policy) => (
    { type: "http", url: server.url, headers: { "x-policy": policy } }
  );
  w.write({
    ".claude/settings.json": table("PreToolUse", under("strict-policy"), under("mild-policy"), under("mild-policy")),
  });
  await w.run({ main: [write("a"), "Done."] }, ...EDITS, "--record", w.path("../run.jsonl"));
  assert.deepEqual([w.has("a"), policies.sort()], [false, ["mild-policy", "strict-policy"]]);
  assert.doesNotMatch(w.read("../run.jsonl"), /strict-policy|mild-policy/);
});

Deno.test("a child's own http Stop hook sends its headers", async () => {
  const keys = [];
  await using server = hookServer((request) => {
    keys.push(request.headers.get("x-key"));
    return Response.json({});
  });
  using w = new Workbench();
  const hook = { type: "http", url: server.url, headers: { "x-key": "k" } };
  w.write(agentFile("scout", `hooks: ${JSON.stringify(table("Stop", hook).hooks)}`));
  await w.run({ main: [call("Agent", { subagent_type: "scout", prompt: "Go." }), "Done."], scout: ["Found."] });
  assert.deepEqual(keys, ["k"]);
});

Deno.test("the http hooks of a command send their own headers, which the journal does not hold", async () => {
  const keys = [];
  await using server = hookServer((request) => {
    keys.push(request.headers.get("x-team"));
    return Response.json({});
  });
  using w = new Workbench();
  const of = (team) => ({ type: "http", url: server.url, headers: { "x-team": team } });
  const { hooks } = table("PreToolUse", of("red-team"), of("blue-team"));
  w.write({ ".claude/commands/go.md": `---\nhooks: ${JSON.stringify(hooks)}\n---\nGo.` });
  const script = w.script({ main: [write("a"), "Done."] });
  await w.cli(["-p", "/go", ...script, ...EDITS, "--record", w.path("../run.jsonl")]);
  assert.deepEqual([w.has("a"), keys.sort()], [true, ["blue-team", "red-team"]]);
  assert.doesNotMatch(w.read("../run.jsonl"), /red-team|blue-team/);
});

Deno.test("an http guard whose response is over the limit denies", async () => {
  const padded = JSON.stringify({ padding: "x".repeat(2 ** 20) });
  await using server = hookServer(() => new Response(padded));
  using w = new Workbench();
  const hook = { type: "http", url: server.url };
  const run = await w.run({ main: [write("a"), "Done."] }, ...EDITS, ...guard(hook));
  assert.ok(!w.has("a"));
  assert.match(run.replies()[0].text, /larger than the limit of 1 MiB/);
});

Deno.test("a session hook's block is named, and only a failed start with onFailure: block ends the run", async () => {
  const rows = [
    ["SessionStart", { command: "echo No licence. >&2; exit 2" }, 0, /warning: .*No licence\..*cannot block/],
    ["SessionEnd", { command: "echo No licence. >&2; exit 2" }, 0, /warning: .*No licence\..*cannot block/],
    ["SessionStart", { command: "exit 1" }, 0, /warning: .*failed: exit code 1/],
    ["SessionStart", { command: "exit 1", onFailure: "block" }, 3, /error: .*failed: exit code 1/],
    ["SessionEnd", { command: "exit 1", onFailure: "block" }, 0, /warning: .*failed: exit code 1/],
  ];
  for (const [event, hook, exitCode, said] of rows) {
    using w = new Workbench();
    const { code, stderr } = await w.run({ main: [write("a"), "Done."] }, ...EDITS, ...on(event, hook));
    assert.deepEqual([code, w.has("a")], [exitCode, exitCode === 0], JSON.stringify([event, hook]));
    assert.match(stderr, said);
  }
});

Deno.test("a prompt hook is not asked, or paid for, once the run has been stopped", async () => {
  using w = new Workbench();
  const hooks = {
    ...table("SessionStart", { command: printing({ continue: false }) }).hooks,
    ...table("UserPromptSubmit", { type: "prompt", prompt: "Safe?" }).hooks,
  };
  const { code, result } = await w.run({ main: ["Done."], hook: ['{"ok": true}'] }, ...settings({ hooks }));
  assert.deepEqual([code, result.total_cost_usd], [3, 0]);
});

Deno.test("an http guard denies on an error status, whatever its body says", async () => {
  await using server = hookServer(() => Response.json({}, { status: 500 }));
  using w = new Workbench();
  const run = await w.run({ main: [write("a"), "Done."] }, ...EDITS, ...guard({ type: "http", url: server.url }));
  assert.ok(!w.has("a"));
  assert.match(run.replies()[0].text, /HTTP 500/);
});

Deno.test("a prompt guard denies unless the model's answer is a clear yes", async () => {
  for (const answer of ['{"ok": "no"}', "It looks fine."]) {
    using w = new Workbench();
    const script = { main: [write("a"), "Done."], hook: [answer] };
    await w.run(script, ...EDITS, ...guard({ type: "prompt", prompt: "Safe?" }));
    assert.ok(!w.has("a"), answer);
  }
});
