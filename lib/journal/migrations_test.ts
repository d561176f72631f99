import assert from "node:assert/strict";
import { indexShown, isOnChangedLine, linesOfShown } from "../review/core/diff/shown.ts";
import { migrateJob } from "../review/core/migrate_job.ts";
import { migrateLine, migrateStart } from "./migrations.ts";

const OLD_HOOKS = [
  { run: "lint", args: ["-q"] },
  { run: 0 },
  { type: "http", run: "http://localhost/guard" },
  { type: "prompt", run: "Is it safe?" },
  { type: "unsupported", run: 'the type "agent"' },
];
const HOOKS = [
  { type: "command", command: "lint", args: ["-q"] },
  { type: "callback", index: 0 },
  { type: "http", url: "http://localhost/guard" },
  { type: "prompt", prompt: "Is it safe?" },
  { type: "unsupported", feature: 'the type "agent"' },
];

Deno.test("hooks get their tags wherever a header holds them, and the stored value is left alone", () => {
  const header = (hooks) => ({
    completesMessages: true,
    config: { policy: { hooks }, definitions: [{ hooks }], skills: [{ hooks }, {}] },
    earlier: [{ profile: { hooks }, unfinished: { state: { activation: { commands: { hooks } } } } }],
  });
  const stored = header(structuredClone(OLD_HOOKS));
  assert.deepEqual(migrateStart(stored, 8), header(HOOKS));
  assert.deepEqual(stored, header(OLD_HOOKS));
});

Deno.test("hooks get their tags in states, requests and loaded commands, but not in a tool's input", () => {
  const lines = (hooks) => [
    { type: "agent", state: { profile: { hooks }, activation: { commands: { hooks } } } },
    { type: "agent", state: { activation: null } },
    { type: "ask", request: { kind: "hook", hook: hooks[0] } },
    { type: "ask", request: { kind: "tool", input: { hook: OLD_HOOKS[0], hooks: OLD_HOOKS } } },
    { type: "got", outcome: { command: { hooks } } },
  ];
  assert.deepEqual(lines(OLD_HOOKS).map((line) => migrateLine(line, 8)), lines(HOOKS));
});

Deno.test("a review that was stored line by line shows the same lines", () => {
  const lines = [[3, "aaa"], [4, "bbb"], [9, "ccc"]];
  const job = migrateJob({
    kind: "review",
    parts: [],
    extents: {},
    shown: [{ path: "x", lines, changed: [4], isDeleted: true }],
  });
  const { shown } = job;
  assert.deepEqual([linesOfShown(shown[0]), shown[0].isDeleted], [lines, true]);
  assert.deepEqual([3, 4, 9].map((line) => isOnChangedLine({ file: "x", line }, indexShown(shown))), [
    false,
    true,
    false,
  ]);
  assert.deepEqual(migrateJob(job), job);
});

Deno.test("a header that does not mention completed messages has none", () => {
  assert.deepEqual(migrateStart({}, 5), { completesMessages: false });
});
