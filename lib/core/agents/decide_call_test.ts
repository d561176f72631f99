import assert from "node:assert/strict";
import { decideCall, prepareCall } from "./decide_call.ts";
import { decidePermission } from "./standalone.ts";

const PLACES = { workspace: "/w", home: "/h" };
const CONFIG = { definitions: [], skills: [] };

Deno.test("a prepared call has one spelling of its path, and no nulls", () => {
  const call = prepareCall({ tool: "Read", input: { file_path: "a/../b", limit: null } }, PLACES, CONFIG);
  assert.deepEqual(call, { tool: "Read", input: { file_path: "/w/b" } });
});

Deno.test("a shell command is never prepared without being parsed", () => {
  assert.throws(() => prepareCall({ tool: "Bash", input: { command: "ls" } }, PLACES, CONFIG), /parser/);
});

Deno.test("a hook's allow does not pass a call whose paths are unresolved", () => {
  const decision = decideCall({ tool: "Read", input: {} }, {}, { cause: "a loop" }, { behavior: "allow", reason: "" });
  assert.equal(decision.behavior, "deny");
  assert.match(decision.reason, /a loop/);
});

Deno.test("decidePermission reads agent types and paths as a session does", () => {
  const spawn = { tool: "Agent", input: { subagent_type: " fork " } };
  assert.equal(decidePermission(spawn, { deny: ["Agent(fork)"] }).behavior, "deny");
  const asked = [];
  decidePermission({ tool: "Read", input: { file_path: "link/../a" } }, {
    realPath: (path) => (asked.push(path), path),
  });
  assert.deepEqual([...new Set(asked)], ["/workspace/a"]);
});
