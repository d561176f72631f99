import assert from "node:assert/strict";
import { assertInert, hostileMarkdown } from "../../testing/markdown.ts";
import { fc } from "../../testing/mod.ts";
import { codeBlock, exactCodeBlock, inlineCode, markdownLine, paragraph, writeMarkdown } from "./markdown_tree.ts";

Deno.test("text stays text, and code cannot leave its span or block", async () => {
  await fc.assert(fc.property(hostileMarkdown, (value) => {
    assertInert(markdownLine(value));
    assert.doesNotMatch(markdownLine(value), /\n|(?<!\\)\|/);
    assertInert(writeMarkdown([paragraph(inlineCode(value)), codeBlock(value)]));
  }));
});

Deno.test("code to commit is left as it is, or refused", () => {
  const code = "// @param <!-- a -->\n/usr/bin/env";
  assert.equal(writeMarkdown([exactCodeBlock(code, "suggestion")]), `\`\`\`suggestion\n${code}\n\`\`\`\n`);
  assert.equal(writeMarkdown([exactCodeBlock("", "suggestion")]), "```suggestion\n```\n");
  for (const bad of ["a\n/merge", "\x1b", "<!-- deputy:summary -->", "# /deputy override abc"]) {
    assert.equal(exactCodeBlock(bad, "suggestion"), undefined, bad);
  }
});
