import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { parseDefinition } from "../definitions/parse_text.ts";
import { HOOK_EVENTS, parseHooks } from "../hooks/config.ts";
import { parseEntry } from "../hooks/entry.ts";
import { parseLayer } from "../settings/layer.ts";
import { mergeLayers } from "../settings/merge.ts";
import { AGENT_FIELD_ROWS } from "../definitions/supported_fields.ts";
import { checkVariables } from "../settings/check_variables.ts";
import { HOOK_EVENT_ROWS, HOOK_FIELD_ROWS, HOOK_TYPE_ROWS } from "./hooks.ts";
import { MANIFEST_ROWS } from "./plugins.ts";
import { namesWith } from "./row.ts";

const layer = (value) => parseLayer({ path: "s", value, lineOf: () => 1 }, {});

Deno.test("the reader of hooks does as the rows say", () => {
  assert.deepEqual(new Set(namesWith("honoured", HOOK_EVENT_ROWS)), new Set(HOOK_EVENTS));
  for (const [event, { status }] of Object.entries(HOOK_EVENT_ROWS)) {
    const { hooks, warnings, errors } = parseHooks({ [event]: [{ hooks: [{ command: "true" }] }] }, () => "s", {});
    assert.deepEqual([hooks.length, warnings.length, errors], status === "honoured" ? [1, 0, []] : [0, 1, []], event);
  }
  const full = {
    ...{ command: "x", args: [], shell: "bash", async: true, asyncRewake: true, if: "Bash", timeout: 1, once: true },
    ...{ onFailure: "block", url: "http://localhost", headers: {}, allowedEnvVars: [], prompt: "x", model: "x" },
    ...{ continueOnBlock: true, statusMessage: "x", description: "x", server: "x", tool: "x", input: {} },
  };
  for (const [type, { status }] of Object.entries(HOOK_TYPE_ROWS)) {
    assert.equal(
      parseEntry({ ...full, type }, { origin: "s" }).hook.type === "unsupported",
      status === "refused",
      type,
    );
  }
  assert.deepEqual(new Set(["type", ...Object.keys(full)]), new Set(Object.keys(HOOK_FIELD_ROWS)));
  for (const [field, { status }] of Object.entries(HOOK_FIELD_ROWS)) {
    const isTaken = namesWith("honoured", HOOK_TYPE_ROWS)
      .some((type) => !parseEntry({ ...full, type }, "s").warnings.some(({ at }) => at[0] === field));
    assert.equal(isTaken, status !== "refused", field);
  }
});

Deno.test("an agent's field is warned of as its row says", () => {
  for (const key of [...namesWith("inert", AGENT_FIELD_ROWS), ...namesWith("warned", AGENT_FIELD_ROWS)]) {
    const { diagnostics } = parseDefinition(`---\ndescription: d\n${key}: x\n---\nGo.`, { path: "a.md" });
    assert.equal(diagnostics.length, AGENT_FIELD_ROWS[key].status === "warned" ? 1 : 0, key);
  }
});

Deno.test("a manifest's key is read, passed over or named as its row says", async () => {
  using bench = new Workbench();
  for (const [key, { status }] of Object.entries(MANIFEST_ROWS)) {
    bench.write({ "p/.claude-plugin/plugin.json": { [key]: 7 } });
    const { code, stderr } = await bench.run({ main: ["Done."] }, "--plugin-dir", bench.path("p"));
    assert.deepEqual([code, stderr.includes(`${key} is not supported`)], [
      status === "honoured" ? 2 : 0,
      status === "warned",
    ], key);
  }
});

Deno.test("a variable is judged by the value in force, and refused only where it could act", () => {
  const said = (env, ...layers) => checkVariables(layers, [], env).map(({ path, severity }) => `${path} ${severity}`);
  assert.deepEqual(said({ CI: "true", DEBUG: "1", DO_NOT_TRACK: "1", CLAUDECODE: "1", HTTPS_PROXY: "x" }), []);
  assert.deepEqual(said({ CLAUDE_CODE_SAFE_MODE: " False" }), []);
  assert.deepEqual(said({ CLAUDE_CODE_SAFE_MODE: "1" }, layer({ env: { CLAUDE_CODE_SAFE_MODE: "" } })), []);
  assert.deepEqual(said({ MAX_MCP_OUTPUT_TOKENS: "0" }, layer({ env: { CLAUDE_CODE_MAX_TURNS: 3 } })), [
    "environment warning",
    "s error",
  ]);
  const caps = { CLAUDE_CODE_SCRIPT_CAPS: '{"deploy.sh": 1}' };
  assert.deepEqual(said(caps), ["environment error"]);
  assert.equal(checkVariables([], [], caps, { kind: "review" })[0].severity, "warning");
  const vertex = { VERTEX_REGION_CLAUDE_5_OPUS: "europe-west1", CLAUDE_CODE_USE_VERTEX: "1" };
  assert.deepEqual(said(vertex), ["environment error"]);
  assert.deepEqual(said({ ...vertex, CLOUD_ML_REGION: "europe-west1" }), ["environment warning"]);
  assert.deepEqual(said({ ...vertex, CLAUDE_CODE_USE_VERTEX: "0" }), ["environment warning"]);
});

Deno.test("a guard in the process's environment stops a run that has no settings", async () => {
  using bench = new Workbench();
  bench.env.CLAUDE_CODE_SHELL_PREFIX = "/opt/audit";
  const { code, stderr } = await bench.run({ main: ["Done."] });
  assert.equal(code, 2);
  assert.match(stderr, /CLAUDE_CODE_SHELL_PREFIX restricts/);
});

Deno.test("ANTHROPIC_DEFAULT_MODEL yields to the setting", () => {
  const model = (...layers) => mergeLayers(layers, { ANTHROPIC_DEFAULT_MODEL: "haiku" }).config.mainModel;
  assert.deepEqual([model(), model(layer({ model: "opus" }))], ["haiku", "opus"]);
});
