import assert from "node:assert/strict";
import { cappedEffort } from "../core/models/lists.ts";
import { parseLayer } from "../core/settings/layer.ts";
import { mergeLayers } from "../core/settings/merge.ts";
import { checkSettings } from "../core/settings/check_support.ts";
import { REVIEW_JOB } from "../review/job_kind.ts";
import { collectEvents } from "../testing/collect_events.ts";
import { agentFile, call, Workbench } from "../testing/workbench.ts";
import { RELEASE_JOB, SEND_JOB } from "./order_jobs.ts";
import { PROMPT_JOB } from "./prompt_job.ts";

const DONE = { main: ["Done."] };
const WRITES = { main: [call("Write", { file_path: "a", content: "a" }), "Done."] };
const EDITS = ["--permission-mode", "acceptEdits"];
const SPAWN = call("Agent", { subagent_type: "worker", description: "a", prompt: "a", run_in_background: false });
const NO_OPUS = { permissions: { allow: ["Skill"], deny: ["Agent(model:opus)"] } };
const settings = (value) => ["--settings", JSON.stringify(value)];
const guard = (hook) => ({ hooks: { PreToolUse: [{ hooks: [hook] }] } });
const layer = (value, rest = {}) => ({ ...parseLayer({ path: "s", value, lineOf: () => 1 }, {}), ...rest });
const skill = (fields) => ({ ".claude/skills/deep/SKILL.md": `---\ndescription: Deep.\n${fields}\n---\nThink.\n` });

function manage(w, value) {
  w.write({ "../managed/managed-settings.json": value });
  w.env.CLAUDE_CODE_MANAGED_SETTINGS_PATH = w.path("../managed");
}

/** The body of the first request of a query. */
async function firstRequest(w, options) {
  let body;
  const fetch = async (url, init) => {
    body ??= await new Request(url, init).json();
    return new Response("{}", { status: 400 });
  };
  const env = { ...w.env, ANTHROPIC_API_KEY: "dummy-key-1", ANTHROPIC_BASE_URL: "http://127.0.0.1:1" };
  await collectEvents("Hi.", { cwd: w.work, env, fetch, ...options });
  return body;
}

Deno.test("the lowest effort cap wins, and a model's own replaces its file's", () => {
  const under = (effort, ...files) =>
    cappedEffort(
      { model: "us.anthropic.claude-opus-4-6-v1", effort },
      mergeLayers(files.map((one) => layer(one)), {}).config.models,
    );
  const exempt = { maxEffortLevel: "low", modelSettings: { "claude-opus-4-6": { maxEffortLevel: "max" } } };
  assert.equal(under("max", exempt), "max");
  assert.equal(under("max", { maxEffortLevel: "medium" }, exempt), "medium");
  assert.equal(under("low", { maxEffortLevel: "high" }), "low");
  assert.deepEqual(["medium", "high"].map((cap) => under(undefined, { maxEffortLevel: cap })), ["medium", undefined]);
});

Deno.test("a request has the locked effort, the cap and the managed instructions, also under bare", async () => {
  using w = new Workbench();
  manage(w, { lockedEffortLevel: "medium", claudeMd: "Never push to main." });
  const locked = await firstRequest(w, { effort: "low", bare: true });
  assert.equal(locked.output_config.effort, "medium");
  assert.match(JSON.stringify(locked), /Never push to main/);
  assert.equal((await firstRequest(w, { settings: { maxEffortLevel: "low" } })).output_config.effort, "low");
});

Deno.test("a key is refused only where it has something to act on", () => {
  const said = (value, owner, purpose, has = ["skills"]) =>
    checkSettings([layer(value, owner)], has, {}, purpose).map(({ severity }) => severity).join();
  const byKind = (value) => [PROMPT_JOB, SEND_JOB, REVIEW_JOB, RELEASE_JOB].map((kind) => said(value, {}, kind));
  assert.deepEqual(byKind({ disableSkillShellExecution: true }), ["error", "error", "warning", "warning"]);
  assert.deepEqual(byKind({ modelOverrides: { a: "b" } }), ["error", "error", "error", "warning"]);
  assert.equal(said({ modelOverrides: {} }), "");
  const managed = { managed: true };
  const priced = (hasBudget) => said({ modelPricing: { multiplier: 2 } }, managed, { tools: "all", hasBudget });
  assert.deepEqual([priced(false), priced(true)], ["warning", "error"]);
  const sideloads = (has) => said({ disableSideloadFlags: true }, managed, undefined, has);
  assert.deepEqual([sideloads([]), sideloads(["sideloading"])], ["warning", "error"]);
  const permissions = { workingDirectoriesExclude: ["/a"], blockReadsOutsideWorkingDirectories: true };
  assert.deepEqual([said({ permissions }), said({ permissions }, { fromFlag: true })], ["warning", "error"]);
  assert.deepEqual([said({ claudeMd: "a" }), said({ claudeMd: "a" }, managed)], ["warning", ""]);
});

Deno.test("--bare keeps managed hooks and rules", async () => {
  using w = new Workbench();
  manage(w, { ...guard({ command: "touch managed" }), permissions: { deny: ["Edit(a)"] } });
  await w.run({ main: [call("Write", { file_path: "b", content: "b" }), ...WRITES.main] }, "--bare", ...EDITS);
  assert.deepEqual(["managed", "b", "a"].map((name) => w.has(name)), [true, true, false]);
});

Deno.test("allowManagedHooksOnly keeps the hooks of a plugin that managed settings enable", async () => {
  using w = new Workbench();
  w.write({
    "../home/.claude/plugins/installed_plugins.json": {
      plugins: { "a@m": { installPath: "a" }, "b@m": { installPath: "b" } },
    },
    "../home/.claude/plugins/a/hooks/hooks.json": guard({ command: "touch managed" }),
    "../home/.claude/plugins/b/hooks/hooks.json": guard({ command: "touch own" }),
  });
  manage(w, { allowManagedHooksOnly: true, enabledPlugins: { "a@m": true } });
  await w.run(WRITES, ...EDITS, ...settings({ enabledPlugins: { "b@m": true } }));
  assert.deepEqual([w.has("managed"), w.has("own")], [true, false]);
});

Deno.test("a fallback obeys the model lists, and a child's obeys Agent(model:) rules", async () => {
  using w = new Workbench();
  assert.equal((await w.run(DONE, "--fallback-model", "opus", ...settings({ deniedModels: ["opus"] }))).code, 2);
  w.write(agentFile("worker"));
  const script = { main: [SPAWN, "Done."], worker: [{ error: 404 }, "Hi."] };
  const { result } = await w.run(script, "--fallback-model", "opus,haiku", ...settings(NO_OPUS));
  assert.match(result.agents[1].model, /haiku/);
});

Deno.test("a skill's model obeys the model lists, and in a child Agent(model:) rules", async () => {
  using w = new Workbench();
  const use = call("Skill", { skill: "deep" });
  w.write(agentFile("worker"), skill("model: opus"));
  const listed = await w.run({ main: [use, "Done."] }, ...settings({ availableModels: ["sonnet"] }));
  assert.match(listed.replies()[0].text, /not in availableModels/);
  assert.equal(listed.code, 0);
  const inChild = await w.run({ main: [SPAWN, "Done."], worker: [use, "Hi."] }, ...settings(NO_OPUS));
  assert.match(inChild.replies("0.1")[0].text, /Agent\(model:opus\)/);
  w.write(skill("model: opus\ncontext: fork\nagent: worker"));
  const forked = await w.run({ main: [use, "Done."], worker: ["Hi."] }, ...settings(NO_OPUS));
  assert.deepEqual([forked.replies()[0].isError, forked.result.agents.length], [true, 1]);
});

Deno.test("a prompt guard on a barred model denies", async () => {
  using w = new Workbench();
  const barred = { deniedModels: ["opus"], ...guard({ type: "prompt", prompt: "Safe?", model: "opus" }) };
  const run = await w.run({ ...WRITES, hook: ['{"ok": true}'] }, ...EDITS, ...settings(barred));
  assert.match(run.replies()[0].text, /deniedModels/);
  assert.ok(!w.has("a"));
});

Deno.test("a query takes mode auto, and denyInsteadOfPrompting keeps canUseTool from being asked", async () => {
  using w = new Workbench();
  const warnings = [];
  const given = {
    ...{ cwd: w.work, env: w.env, script: WRITES, permissionMode: "auto" },
    canUseTool: () => ({ behavior: "allow" }),
    stderr: (text) => warnings.push(text),
  };
  await collectEvents("Hi.", { ...given, settings: { permissions: { denyInsteadOfPrompting: true } } });
  assert.ok(!w.has("a"));
  assert.match(warnings[0], /auto, which runs as default/);
  await collectEvents("Hi.", given);
  assert.ok(w.has("a"));
});

Deno.test("a blocked MCP server is named, wherever it comes from", async () => {
  using w = new Workbench();
  w.write(agentFile("worker", "mcpServers:\n  - inline:\n      command: 'false'"), {
    ".mcp.json": { mcpServers: { db: { command: "false" } } },
  });
  const names = ["inline", "db", "org"];
  manage(w, {
    managedMcpServers: { org: { type: "http", url: "http://127.0.0.1:1" } },
    deniedMcpServers: names.map((serverName) => ({ serverName })),
  });
  const { stderr } = await w.run(DONE);
  for (const name of names) assert.match(stderr, new RegExp(`server ${name} is not started`));
});
