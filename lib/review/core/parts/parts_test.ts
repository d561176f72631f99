import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { fc } from "../../../testing/mod.ts";
import { parseDiff } from "../diff/diff.ts";
import { numbered } from "../diff/numbering.ts";
import { joinPieces, splitIntoParts } from "./parts.ts";

function patchOf(name, hunks) {
  const bodies = hunks.map((lines, i) => {
    const count = (other) => lines.filter((line) => line[0] !== other).length;
    return `@@ -${i * 100 + 1},${count("+")} +${i * 100 + 5},${count("-")} @@\n${lines.join("\n")}\n`;
  });
  return `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n${bodies.join("")}`;
}

/** Every line of every hunk with its file and its numbers, and with folded lines joined again. */
function placedLines(patches) {
  const placed = [];
  for (const { path, hunks } of patches.flatMap((patch) => parseDiff(patch, "part"))) {
    for (const { kind, text, oldLine, newLine } of hunks.flatMap(({ lines }) => lines)) {
      if (kind === "remark") placed[placed.length - 1] += text.replace(" continued: ", "");
      else placed.push(`${path} ${oldLine} ${newLine} ${kind} ${text}`);
    }
  }
  return placed;
}

const diffsOf = (...args) => splitIntoParts(...args).map(joinPieces);

Deno.test("every line is in exactly one part, under its own number, and no part is above the limit", async () => {
  const text = fc.tuple(fc.constantFrom("x", "é", "😀", "-- ", "@@ "), fc.oneof(fc.nat(10), fc.nat(600)));
  const line = fc.tuple(fc.constantFrom(" ", "+", "-"), text).map(([sign, [unit, count]]) => sign + unit.repeat(count));
  const files = fc.array(fc.array(fc.array(line, { minLength: 1, maxLength: 12 }), { maxLength: 3 }), { maxLength: 4 });
  await fc.assert(
    fc.property(files, fc.integer({ min: 200, max: 3000 }), (files, limit) => {
      const patch = files.map((hunks, i) => patchOf(`f${i}`, hunks)).join("");
      const parts = diffsOf(parseDiff(patch, "p"), limit);
      assert.deepEqual(placedLines(parts), placedLines([patch]));
      for (const part of parts) assert.ok(Buffer.byteLength(numbered(part)) <= limit && part.isWellFormed());
    }),
    { seed: 2, numRuns: 200 },
  );
});

Deno.test("files that fit are packed whole and unchanged", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => patchOf(name, [["-old", "+new"], [" same", "+more"]]));
  assert.deepEqual(diffsOf(parseDiff(a + b + c, "p"), a.length * 2.5), [a + b, c]);
});

Deno.test("a change with no hunk still has a part, and no change has none", () => {
  const mode = "diff --git a/x b/x\nold mode 100644\nnew mode 100755\n";
  assert.deepEqual([diffsOf(parseDiff(mode, "p")), diffsOf([])], [[mode], []]);
});

Deno.test("a source file stays with its header and its tests, and a folder stays together", () => {
  const names = ["include/pay.h", "src/cart/a.py", "src/cart/b.py", "src/pay.c", "src/web/x.py", "tests/test_x.py"];
  const files = parseDiff(names.map((name) => patchOf(name, [[`+${"x".repeat(1000)}`]])).join(""), "p");
  assert.deepEqual(splitIntoParts(files, 2500).map((part) => part.map(({ file }) => file.path)), [
    ["include/pay.h", "src/pay.c"],
    ["src/cart/a.py", "src/cart/b.py"],
    ["src/web/x.py", "tests/test_x.py"],
  ]);
});

Deno.test("source comes before tests", () => {
  const files = parseDiff(
    ["a.test.ts", "a.ts", "tests/b.py", "z.go"].map((name) => patchOf(name, [["+x"]])).join(""),
    "p",
  );
  assert.deepEqual(splitIntoParts(files)[0].map(({ file }) => file.path), ["a.ts", "z.go", "a.test.ts", "tests/b.py"]);
});
