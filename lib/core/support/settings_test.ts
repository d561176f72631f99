import assert from "node:assert/strict";
import { modelRefusal } from "../models/lists.ts";
import { resolveRoute } from "../models/route.ts";
import { parseLayer } from "../settings/layer.ts";
import { withManagedRulesOnly } from "../settings/managed.ts";
import { mergeLayers } from "../settings/merge.ts";
import { serverRefusal } from "../settings/server_lists.ts";
import { checkSettings } from "../settings/check_support.ts";
import { HOOK_EVENT_ROWS, HOOK_FIELD_ROWS } from "./hooks.ts";
import { SETTINGS_ROWS } from "./settings.ts";

const read = (path) => Deno.readTextFileSync(new URL(`../../../${path}`, import.meta.url));
const layer = (value, managed = false) => ({ ...parseLayer({ path: "s", value, lineOf: () => 1 }, {}), managed });

Deno.test("every key of Claude Code's Settings has a row", () => {
  const { keys, hookEvents, hookFields } = JSON.parse(read("testdata/claude_code_settings_keys.json"));
  assert.deepEqual(keys.filter((key) => !SETTINGS_ROWS[key]), []);
  assert.deepEqual(hookEvents.filter((key) => !HOOK_EVENT_ROWS[key]), []);
  assert.deepEqual(hookFields.filter((key) => !HOOK_FIELD_ROWS[key]), []);
});

Deno.test("a row decides between silence, a warning and a refusal", () => {
  const said = (value, managed) => checkSettings([layer(value, managed)], [], {}).map(({ severity }) => severity);
  assert.deepEqual(said({ theme: "dark", otherProduct: 1, sandbox: { enabled: false } }), []);
  assert.deepEqual(said({ language: "x", permissions: { unheardOf: 1 } }), ["warning", "warning"]);
  assert.deepEqual(said({ sandbox: { enabled: true, failIfUnavailable: true } }), []);
  assert.deepEqual(said({ sandbox: { enable: true, network: { allowAllUnixSockets: true } } }), ["error", "warning"]);
  const proxied = [layer({ sandbox: { network: { httpProxyPort: 8080 }, filesystem: { denyReads: ["x"] } } })];
  assert.deepEqual(checkSettings(proxied, ["sandbox"], {}).map(({ severity }) => severity), ["error", "error"]);
  assert.deepEqual(said({ allowedProviders: [] }), ["warning"]);
  assert.deepEqual(said({ allowedProviders: [] }, true), ["error"]);
});

Deno.test("a guard of skills that deputy does not fire is refused only where there are skills", () => {
  const layers = [layer({ hooks: { PreSkillShellCommand: [{ hooks: [{ command: "false" }] }] } })];
  assert.deepEqual([[], ["skills"]].map((has) => checkSettings(layers, has, {}).length), [0, 1]);
});

Deno.test("model lists judge the model behind an alias, and a managed list cannot be lengthened", () => {
  const barred = (name, ...layers) => {
    const { models } = mergeLayers(layers, {}).config;
    return !!modelRefusal(resolveRoute(name, undefined, models), models);
  };
  assert.ok(
    barred("big", layer({ deniedModels: ["opus"], "model-aliases": { big: "us.anthropic.claude-opus-4-6-v1" } })),
  );
  assert.ok(barred("opus", layer({ availableModels: ["opus"] }), layer({ availableModels: ["sonnet"] }, true)));
  assert.ok(!barred("claude-sonnet-4-5", layer({ availableModels: ["sonnet"] })));
});

Deno.test("managed settings can shut out other files' rules and servers", () => {
  const own = layer({ permissions: { allow: ["Bash"], deny: ["Read"] }, allowedMcpServers: [{ serverUrl: "*" }] });
  const allowedMcpServers = [{ serverUrl: "https://*.example.com/*" }];
  const layers = [
    own,
    layer({ allowManagedPermissionRulesOnly: true, allowManagedMcpServersOnly: true, allowedMcpServers }, true),
  ];
  const { allow, deny } = withManagedRulesOnly(layers)[0].rules;
  assert.deepEqual([allow, deny.map(({ tool }) => tool)], [[], ["Read"]]);
  assert.equal(serverRefusal("a", { url: "https://mcp.example.com/x" }, layers, {}), undefined);
  assert.match(serverRefusal("a", { url: "https://other.test/.example.com/" }, layers, {}), /allowedMcpServers/);
});
