import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { codeBlock, fitsCodeBlock, markdownLine, markdownText } from "./markdown.ts";

const PIECES = "\n|\r| |@team|#1|!1|<!-- deputy -->|<img>|![a](b)|https://|www.|/close|/deputy waive |```|- |1. |===|a"
  .split("|");
const hostile = fc.array(fc.constantFrom(...PIECES)).map((pieces) => pieces.join(""));

Deno.test("prose makes no mention, reference, link, HTML, command or block", async () => {
  await fc.assert(fc.property(hostile, (text) => {
    assert.doesNotMatch(markdownLine(text), /\n/);
    for (const markdown of [markdownLine(text), markdownText(text)]) {
      assert.doesNotMatch(markdown, /[@#!]\w|[<>\r]|(?<!\\)[[`]|:\/\/|\bwww\.|\/deputy |^(\/\w|[-= ]|\d+\. )/m);
    }
  }));
});

Deno.test("prose keeps its words and paragraphs, up to a length", () => {
  assert.equal(markdownText("Use a/b.\r\n\r\n\r\n1.5 is cut off"), "Use a/b.\n\n1.5 is cut off");
  assert.deepEqual([markdownText("abcdef", 4), markdownLine("abcdef", 4)], ["abc…", "abc…"]);
});

Deno.test("code cannot close its block, or hold a marker or a command", async () => {
  await fc.assert(fc.property(hostile, (code) => {
    const [fence, ...rest] = codeBlock(code).split("\n");
    assert.equal(rest.pop(), fence);
    assert.ok(!rest.join("\n").includes(fence));
    assert.doesNotMatch(rest.join("\n"), /<!-- deputy|^\/close$|\/deputy waive/m);
  }));
});

Deno.test("ordinary code is left as it is, and no code is a block with no line", () => {
  const code = "  // @param <!-- a -->\n/usr/bin/env";
  assert.equal(codeBlock(code, "suggestion"), `\`\`\`suggestion\n${code}\n\`\`\``);
  assert.deepEqual([code, "/merge", "\x1b"].map(fitsCodeBlock), [true, false, false]);
  assert.equal(codeBlock(""), "```\n```");
});
