import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { parseDiff } from "../diff/diff.ts";
import { parseHunk } from "../diff/hunk.ts";
import { findingId, lineDigest, linesOfText, makeAnchors } from "./ids.ts";
import { indexShown, isInDiff, isOnChangedLine, linesOfShown, reviewedLines, shownFile } from "../diff/shown.ts";

const linesOf = (lines) => linesOfText(`${lines.join("\n")}\n`);
const idAt = (lines, line, reviewer = "a", path = "x.py") =>
  findingId(reviewer, path, makeAnchors(linesOf(lines)).get(line));
const code = fc.array(fc.constantFrom("a()", "b()", "}", ""), { minLength: 1 });
const others = fc.array(fc.constantFrom("c()", "d()"));

Deno.test("moving and indenting code keeps an id", async () => {
  await fc.assert(fc.property(code, others, others, fc.nat(), (lines, above, below, pick) => {
    const line = pick % lines.length + 1;
    const moved = [...above, ...lines.map((text) => `\t${text}\r`), ...below];
    assert.equal(idAt(moved, line + above.length), idAt(lines, line));
  }));
});

Deno.test("each line, reviewer and path has an id of its own", async () => {
  await fc.assert(fc.property(code, (lines) => {
    const ids = lines.flatMap((_, i) => [idAt(lines, i + 1), idAt(lines, i + 1, "b"), idAt(lines, i + 1, "a", "y.py")]);
    assert.equal(new Set(ids).size, ids.length);
    for (const id of ids) assert.match(id, /^f[0-9a-f]{15}$/);
  }));
});

Deno.test("an id never changes, since waivers name it", () => {
  assert.equal(idAt(["return int(x)"], 1, "diff-reviewer", "price.py"), "f0692fe19df33192");
});

const [EDITED, DELETED] = parseDiff(
  "--- a/x\n+++ b/x\n@@ -2,2 +2,2 @@\n two\n-old\n+new\n\\ No newline at end of file\n" +
    "--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-only\n",
  "patch",
).map(shownFile);

Deno.test("a diff shows a file's new side, and a deleted file's old one", () => {
  const places = [["x", 1], ["x", 2], ["x", 3], ["gone", 1]].map(([file, line]) => ({ file, line }));
  assert.deepEqual(places.map((one) => isInDiff(one, indexShown([EDITED, DELETED]))), [false, true, true, false]);
  assert.deepEqual(places.map((one) => isOnChangedLine(one, indexShown([EDITED, DELETED]))), [
    false,
    false,
    true,
    true,
  ]);
  assert.ok(isOnChangedLine({ file: "x", line: 1, end_line: 3 }, indexShown([EDITED])));
  assert.deepEqual(linesOfShown(DELETED), linesOf(["only"]));
});

Deno.test("the reviewed version is the one that the diff agrees with, or else the diff", () => {
  const [before, after] = [linesOf(["one", "two", "old"]), linesOf(["one", "two", "new"])];
  assert.equal(reviewedLines([before, after], [EDITED], 3), after);
  assert.deepEqual(reviewedLines([before], [EDITED], 3), linesOfShown(EDITED));
  assert.equal(reviewedLines([before], [EDITED], 1), before);
  assert.deepEqual(reviewedLines([], [EDITED], 1), []);
});

Deno.test("a shown file gives back each line's digest, and which lines changed", async () => {
  const line = fc.tuple(fc.constantFrom(" ", "+", "-"), fc.constantFrom("", "a", " a", "b"));
  await fc.assert(
    fc.property(fc.array(line), (body) => {
      const count = (other) => body.filter(([sign]) => sign !== other).length;
      const hunk = parseHunk([`@@ -7,${count("+")} +7,${count("-")} @@`, ...body.map((parts) => parts.join(""))], 0);
      const file = shownFile({ path: "x", header: [], hunks: [hunk] });
      const side = body.filter(([sign]) => sign !== "-");
      assert.deepEqual(linesOfShown(file), side.map(([, text], i) => [7 + i, lineDigest(text)]));
      for (let line = 6; line <= 7 + side.length; line++) {
        const [sign] = side[line - 7] ?? [];
        assert.equal(isInDiff({ file: "x", line }, indexShown([file])), !!sign);
        assert.equal(isOnChangedLine({ file: "x", line }, indexShown([file])), sign === "+");
      }
    }),
    { seed: 1 },
  );
});
