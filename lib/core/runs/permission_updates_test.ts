import assert from "node:assert/strict";
import { readRules, ruleText } from "../permissions/rule.ts";
import { updated } from "./permission_updates.ts";

function startWith(policy = {}) {
  const deny = readRules(["Bash(rm:*)"], "settings.json:1");
  const config = { policy: { allow: [], ask: [], deny, extraDirs: [], ...policy }, origins: {} };
  return { cwd: "/work", home: "/home", options: {}, config };
}

Deno.test("a program replaces and removes its own restrictions, and none of the settings'", () => {
  let start = startWith();
  const denied = (type, ...rules) => {
    start = { ...start, ...updated(start, { type, behavior: "deny", rules }) };
    return start.config.policy.deny.map(ruleText);
  };
  assert.deepEqual(denied("addRules", "Write"), ["Bash(rm:*)", "Write"]);
  assert.deepEqual(denied("replaceRules", "Edit"), ["Bash(rm:*)", "Edit"]);
  assert.deepEqual(denied("removeRules", "Edit"), ["Bash(rm:*)"]);
  assert.deepEqual(denied("removeRules", "Bash(rm:*)"), ["Bash(rm:*)"]);
  assert.match(start.refusal, /settings.json:1/);
});

Deno.test("where only managed rules allow, a program adds none", () => {
  const update = { type: "addRules", behavior: "allow", rules: ["Bash"] };
  assert.match(updated(startWith({ managedRulesOnly: true }), update).refusal, /allowManagedPermissionRulesOnly/);
});

Deno.test("a folder is added and removed by its absolute path", () => {
  const added = updated(startWith(), { type: "addDirectories", directories: ["../other"] });
  assert.deepEqual(added.config.policy.extraDirs, ["/other"]);
  const removed = updated({ ...startWith(), ...added }, { type: "removeDirectories", directories: ["/other"] });
  assert.deepEqual(removed.config.policy.extraDirs, []);
});
