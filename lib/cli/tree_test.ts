import assert from "node:assert/strict";
import { treeLines } from "./tree.ts";

const agent = (id, status = "completed", type = "scout") => ({ id, type, status, model: "m", turns: 1, costUsd: 0.5 });
const VIEW = { columns: 80, rows: 24, frame: 0, hasColour: false };

Deno.test("children stand under their parents, in call order", () => {
  assert.deepEqual(
    treeLines([agent("0.10"), agent("0.2.1", "failed"), agent("0.2"), agent("0", "running", "main")], VIEW),
    [
      "⠋ 0 main           running       1 turn  $0.5000",
      "✓   0.2 scout      completed     1 turn  $0.5000",
      "✗     0.2.1 scout  failed        1 turn  $0.5000",
      "✓   0.10 scout     completed     1 turn  $0.5000",
      "  4 agents, $2.0000",
    ],
  );
});

Deno.test("a small terminal is never overrun, and keeps the running agents", () => {
  const agents = Array.from(
    { length: 30 },
    (_, i) => agent(`0.${i + 1}`, i < 29 ? "completed" : "running", "x".repeat(99)),
  );
  const lines = treeLines(agents, { ...VIEW, columns: 40, rows: 8 });
  assert.ok(lines.length < 8 && lines.every((line) => line.length < 40));
  assert.match(lines.join("\n"), /0\.30 .*\n {2}30 agents, 25 not shown/);
});

Deno.test("the only escapes are the tree's own colours", () => {
  const escapes = (hasColour) =>
    treeLines([agent("0", "failed", "\x1b[2J\n")], { ...VIEW, hasColour })[0].split("\x1b").length - 1;
  assert.deepEqual([escapes(false), escapes(true)], [0, 2]);
});
