import assert from "node:assert/strict";
import { parseHooks } from "./config.ts";
import { matches } from "./matcher.ts";

const parse = (table) => parseHooks(table, (at) => at.join("."), { projectDir: "/p" });
const guard = (group, hook) => ({ PreToolUse: [{ hooks: [{ type: "command", command: "x", ...hook }], ...group }] });

Deno.test("plain matchers are exact lists, and the rest are unanchored regexes", () => {
  const rows = [
    ...["", "*", "Agent", "Task", "Read|Agent", "Read, Task", "gen.", "^(Task|Read)$"].map((
      matcher,
    ) => [matcher, true]),
    ...["agent", "Age", "Agents|Read", "^gen", "^(?!Agent$)"].map((matcher) => [matcher, false]),
  ];
  for (const [matcher, wanted] of rows) assert.equal(matches(matcher, "Agent"), wanted, matcher);
  assert.deepEqual([matches("kit:scout", "kit:scout"), matches("mcp__a__.*", "mcp__a__b")], [true, true]);
});

Deno.test("a hook keeps its place, home and timeout", () => {
  assert.deepEqual(parse(guard({ matcher: "Bash" }, { timeout: 0.5 })).hooks, [
    {
      event: "PreToolUse",
      matcher: "Bash",
      type: "command",
      command: "x",
      timeoutMs: 500,
      origin: "PreToolUse.0.hooks.0",
      projectDir: "/p",
    },
  ]);
  for (const table of [undefined, [], {}, { Stop: null }, { Stop: {} }]) {
    assert.deepEqual(parse(table), { hooks: [], errors: [], warnings: [] });
  }
});

Deno.test("a guard that would never run is an error or a warning", () => {
  const rows = [
    [{ preToolUse: [] }, "errors", "preToolUse"],
    [{ PreToolUse: [{ command: "x" }] }, "errors", "PreToolUse.0.hooks"],
    [guard({ matcher: "(" }), "errors", "PreToolUse.0.matcher"],
    [guard({ matchers: "Bash" }), "errors", "PreToolUse.0.matchers"],
    [guard({}, { type: "telegram" }), "errors", "PreToolUse.0.hooks.0.type"],
    [guard({}, { command: " " }), "errors", "PreToolUse.0.hooks.0.command"],
    ...[0, "5", 1e12].map((timeout) => [guard({}, { timeout }), "errors", "PreToolUse.0.hooks.0.timeout"]),
    [{ Notification: [] }, "warnings", "Notification"],
    ...["bash", "Bash(git push:*)"].map((matcher) => [guard({ matcher }), "errors", "PreToolUse.0.matcher"]),
  ];
  for (const [table, kind, at] of rows) assert.deepEqual(parse(table)[kind].map(({ at }) => at.join(".")), [at]);
});
