import assert from "node:assert/strict";
import { fc } from "../../../testing/mod.ts";
import { BadInput } from "../../../core/bad_input.ts";
import { parseDiff } from "./diff.ts";

const HUNK = "@@ -1 +1 @@\n-a\n+b\n";
const PLAIN = `--- a/x\n+++ b/x\n${HUNK}`;
const paths = (text) => parseDiff(text, "p").map(({ oldPath, path }) => [oldPath, path]);

Deno.test("paths are read as each tool writes them", () => {
  for (
    const [header, oldPath, path = oldPath] of [
      ["--- a/x\n+++ b/x", "x"],
      ["--- x.orig\t2020-01-01 00:00:00\n+++ x\t2020-01-02 00:00:00", "x.orig", "x"],
      ["Index: x\n=====\n--- x\t(revision 1)\n+++ x\t(working copy)", "x"],
      ["--- a/x\n+++ /dev/null", "x"],
      ["diff --git c/x w/x\n--- c/x\n+++ w/x", "x"],
      ["diff --git a/x a/x\n--- a/x\n+++ a/x", "a/x"],
      ["diff --git a/x a/x\nnew file mode 100644\n--- /dev/null\n+++ a/x", "a/x"],
      ["diff --git a/my b/x b/my b/x\n--- a/my b/x\t\n+++ b/my b/x\t", "my b/x"],
      [
        String.raw`diff --git "a/\303\251\"\t" "b/\303\251\"\t"` + "\ndeleted file mode 100644\n--- x\n+++ /dev/null",
        'é"\t',
      ],
      ["diff --git a/x b/a/y z\nrename from x\nrename to a/y z\n--- a/x\n+++ b/a/y z\t", "x", "a/y z"],
      ["diff --git a/x b/x\r\n--- a/x\r\n+++ b/x\r", "x"],
    ]
  ) assert.deepEqual(paths(`${header}\n${HUNK}`), [[oldPath, path]], header);
});

Deno.test("lines inside a hunk are content, whatever they look like", () => {
  const [file, ...rest] = parseDiff(
    "--- a/x\n+++ b/x\n@@ -7,3 +7,3 @@\n--- a/y\n+++ b/y\n\n diff --git a/z b/z\n",
    "p",
  );
  assert.deepEqual([rest, file.hunks[0].lines.length, file.extent], [[], 4, 9]);
});

Deno.test("binary files are marked, with or without their data", () => {
  const text = "diff --git a/x b/x\nindex 1..2\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n" +
    "Binary files a/y and b/y differ\n" + PLAIN;
  assert.deepEqual(parseDiff(text, "p").map(({ path, binary }) => [path, binary]), [["x", true], ["y", true], [
    "x",
    false,
  ]]);
});

Deno.test("a commit message is not taken for a change", () => {
  const mail = `From ${
    "a".repeat(40)
  } Mon Sep 17 00:00:00 2001\n\nOnly in tests: log.\n- more\n---\n x | 2\n${PLAIN}-- \n2.39\n`;
  assert.deepEqual(paths(mail + mail), [["x", "x"], ["x", "x"]]);
  assert.throws(() => paths(`${mail}Only in new: y\n`), /diff -ruN/);
});

Deno.test("blank text is an empty diff", () => {
  assert.deepEqual(["", " \n"].flatMap(paths), []);
});

Deno.test("what would go unreviewed is refused, with its line", () => {
  for (
    const [text, message] of [
      ["hello\n", /^p:1: this is not a unified diff$/],
      ["\x1b[1mdiff --git a/x b/x\x1b[m\n", /^p:1: .*--no-color/],
      [HUNK, /^p:1: this hunk has no file header/],
      ["--- a/x\n+++ b/x\n@@ -x +1 @@\n", /^p:3: .*broken range/],
      ["--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n-a\n+b\n", /^p:3: .*its range promises/],
      [`${PLAIN}+extra\n`, /^p:6: this line lies outside/],
      [`${PLAIN} context\n+extra\n`, /^p:6: this line lies outside/],
      ["diff --cc x\n", /^p:1: a combined diff/],
      [`${PLAIN}Only in new: y\n`, /^p:6: .*diff -ruN/],
      [`${PLAIN}Submodule lib 1234567..89abcde:\n  > fix\n`, /^p:6: .*--submodule=short/],
    ]
  ) assert.throws(() => parseDiff(text, "p"), { name: "BadInput", message });
});

Deno.test("a damaged patch is refused, or all of its hunks are kept", async () => {
  const whole =
    `diff --git a/y b/y\nindex 1..2\n--- a/y\n+++ b/y\n@@ -1,2 +1,2 @@\n c\n-d\n+e\n\\ No newline\n${PLAIN}`;
  const lines = whole.split("\n");
  const noise = fc.oneof(fc.constantFrom(...lines, "Binary files a and b differ", 'rename to "\\377'), fc.string());
  const edits = fc.array(fc.tuple(fc.nat(lines.length), fc.nat(2), fc.array(noise, { maxLength: 2 })), {
    maxLength: 4,
  });
  let accepted = 0;
  await fc.assert(
    fc.property(edits, (edits) => {
      const damaged = edits.reduce((all, [at, count, added]) => all.toSpliced(at, count, ...added), lines);
      try {
        const hunks = parseDiff(damaged.join("\n"), "p").flatMap((file) => file.hunks);
        assert.equal(hunks.length, damaged.filter((line) => line.startsWith("@@ -")).length);
        accepted++;
      } catch (error) {
        if (!(error instanceof BadInput)) throw error;
        assert.match(error.message, /^p:\d+: /);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
  assert.ok(accepted > 300);
});
