import assert from "node:assert/strict";
import { isOnChangedLine, linesOfShown } from "../review/core/diff/shown.ts";
import { migrateStart } from "./migrations.ts";

Deno.test("a review that was stored line by line shows the same lines", () => {
  const lines = [[3, "aaa"], [4, "bbb"], [9, "ccc"]];
  const stored = { job: { kind: "review", shown: [{ path: "x", lines, changed: [4], isDeleted: true }] } };
  const start = migrateStart(stored, 5);
  const { shown } = start.job;
  assert.deepEqual([linesOfShown(shown[0]), shown[0].isDeleted], [lines, true]);
  assert.deepEqual([3, 4, 9].map((line) => isOnChangedLine({ file: "x", line }, shown)), [false, true, false]);
  assert.deepEqual(migrateStart(start, 5), start);
});
