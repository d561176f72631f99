import assert from "node:assert/strict";
import { assertInert, hostileMarkdown } from "../../testing/markdown.ts";
import { fc } from "../../testing/mod.ts";
import { parseLine, parseNote } from "./markdown_note.ts";
import { paragraph, writeMarkdown } from "./markdown_tree.ts";

const rewrite = (note, maxChars = 4000) => writeMarkdown(parseNote(note, maxChars)).replaceAll("\u200b", "·");

Deno.test("a note keeps its code, emphasis, lists and quotations", () => {
  const note = "It calls `a<b>(@c)`, *not* **d**:\n\n1. one\n2. two\n   - three\n\n> said\n\n```\n  if (a) b();\n```\n";
  assert.equal(rewrite(note), note);
});

Deno.test("a note loses HTML, images, links and mentions, and keeps their words", () => {
  assert.equal(
    rewrite("# See\n[the docs](https://a.test), ![a chart](b.png), https://c.test, List<T> and @team"),
    "**See**\n\nthe docs, a chart, https:·//c.test, List<·T> and @·team\n",
  );
});

Deno.test("no line of a note starts with a slash, in code either", () => {
  assert.equal(rewrite("/close\n```suggestion\n  // a\n```"), "·/close\n\n```\n  ·// a\n```\n");
});

Deno.test("read again, a note or a line has nothing that a forge or deputy acts on", async () => {
  await fc.assert(
    fc.property(hostileMarkdown, (note) => {
      assertInert(writeMarkdown(parseNote(note, 4000)));
      const line = writeMarkdown([paragraph(...parseLine(note, 200))]);
      assertInert(line);
      assert.doesNotMatch(line, /\n./);
    }),
    { numRuns: 1000 },
  );
});

Deno.test("a long note is cut, and one that is slow to parse is shown as it was typed", () => {
  assert.equal(rewrite("abcdef", 4), "abc…\n");
  for (const piece of ["[", "![a](", "> ", "- ", "1. ", "*a ", "_a "]) {
    assert.deepEqual(parseNote(piece.repeat(1e6), 4000).map(({ type }) => type), ["code"], piece);
  }
  assert.equal(rewrite(`${"> ".repeat(200)}a`), "> > > > a\n");
});
