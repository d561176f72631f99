import assert from "node:assert/strict";
import { HOOK_EVENTS } from "./config.ts";
import { joinVerdicts, readHook } from "./verdict.ts";

const exits = (code, output = "", stderr = "") => ({
  code,
  stderr,
  stdout: typeof output === "string" ? output : JSON.stringify(output),
});
const answers = (hookSpecificOutput, code = 0) => exits(code, { hookSpecificOutput });
const read = (outcome, event = "PreToolUse", failOpen = false) =>
  readHook({ event, origin: "s.json:3", timeoutMs: 1000 }, outcome, failOpen);

Deno.test("a refusal stands in every form, with its reason", () => {
  const outcomes = [
    exits(2, { decision: "approve" }, "WHY"),
    exits(0, { decision: "block", reason: "WHY" }),
    exits(0, { decision: "block", reason: { toString: "WHY" } }),
    exits(0, { decision: "deny", reason: "WHY", hookSpecificOutput: { permissionDecision: "allow" } }),
    ...[0, 1].map((code) => answers({ permissionDecision: "deny", permissionDecisionReason: "WHY" }, code)),
    answers({ permissionDecision: "defer", permissionDecisionReason: "WHY" }),
  ];
  for (const outcome of outcomes) assert.match(read(outcome, "PreToolUse", true).block, /s\.json:3.*WHY/);
});

Deno.test("a broken guard denies; any other broken hook warns", () => {
  const broken = [
    ...[exits(1), exits(127), { timedOut: true }, exits(0, '{"hookSpecific'), exits(0, 'log\n{"decision":"block"}')],
    ...[answers({ permissionDecision: "Deny" }), answers({ updatedInput: "x" }), answers("deny"), exits(0, [{}])],
    answers({ permissionDecision: "allow" }, 1),
  ];
  for (const outcome of broken) {
    for (const event of HOOK_EVENTS) {
      for (const failOpen of [false, true]) {
        const denies = !failOpen && !/^(Session|PostToolUse)/.test(event);
        const { block, failure, warnings, permission } = read(outcome, event, failOpen);
        assert.deepEqual([!!(event.endsWith("Stop") ? failure : block), warnings.length, permission], [
          denies,
          denies ? 0 : 1,
          undefined,
        ]);
      }
    }
  }
  assert.ok(read({ fault: "cannot start" }, "PreToolUse", false).block);
});

Deno.test("answers that do not refuse", () => {
  const nothing = { context: [], warnings: [] };
  for (const outcome of [exits(0), exits(0, "[info] fine"), exits(0, {}), { cancelled: true }]) {
    assert.deepEqual(read(outcome), nothing);
  }
  assert.deepEqual(read(answers({ updatedInput: { a: 1 }, additionalContext: "C" })), {
    ...nothing,
    updatedInput: { a: 1 },
    context: ["C"],
  });
  assert.deepEqual(read(exits(0, "C\n"), "SessionStart").context, ["C"]);
  assert.match(read(exits(0, { continue: false, stopReason: "WHY" })).halt, /WHY/);
});

Deno.test("joined, a refusal stands and a question beats an approval", () => {
  const [allow, ask, deny] = ["allow", "ask", "deny"].map((permissionDecision) =>
    read(answers({ permissionDecision }))
  );
  assert.equal(joinVerdicts([allow]).permission.behavior, "allow");
  for (const verdicts of [[allow, ask, deny], [deny, ask, allow]]) {
    const { block, permission } = joinVerdicts(verdicts);
    assert.deepEqual([block, permission.behavior], [deny.block, "ask"]);
  }
});
