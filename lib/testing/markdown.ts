// Reads deputy's Markdown again as a forge would, for tests.

import assert from "node:assert/strict";
import type { Nodes } from "npm:@types/mdast@4.0.4";
import { fromMarkdown } from "npm:mdast-util-from-markdown@2.0.2";
import { gfmFromMarkdown } from "npm:mdast-util-gfm@3.1.0";
import { gfm } from "npm:micromark-extension-gfm@3.0.0";
import { fc } from "./mod.ts";

const PIECES = [
  ...["\n", "\n\n", "\r", " ", "    ", "\t", "\\", "\u2028", "\x1b", "a", "1", "😀", "&#64;", "&#10;", "&lt;", "&#47;"],
  ...["`", "``", "```", "~~~", "*", "**", "_", "- ", "1. ", "> ", "# ", "===", "|", "-|-", ":-:", "$", "[ ] ", "[^1]"],
  ...["[", "]", "](u)", "[](u)", "![a](u)", "[a]: u", "<", "<img src=x>", "`<img>`", "</details>", "<http://a.test>"],
  ...["http", "://", "https://a.test", "www", ".a.test", "@", "team", "a@b.test", "#1", "::", "##[", "```suggestion\n"],
  ...["/", "/close", "/deputy waive x", "/deputy override x", "<!-- deputy:summary -->"],
];

/** Text made of what has a meaning in Markdown, on a forge or in a CI log. */
export const hostileMarkdown = fc.array(fc.constantFrom(...PIECES), { maxLength: 30, size: "max" })
  .map((pieces) => pieces.join(""));

const INERT_TYPES = "root paragraph text emphasis strong inlineCode code list listItem blockquote".split(" ");

/** Every node of `markdown`, by GitHub's grammar. */
export function listNodes(markdown: string): Nodes[] {
  const flatten = (node: Nodes): Nodes[] => [node, ..."children" in node ? node.children.flatMap(flatten) : []];
  return flatten(fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));
}

/** Fails if `markdown` has anything that a forge or deputy would act on, except the nodes that are deputy's own. */
export function assertInert(markdown: string, isOwn: (node: Nodes) => boolean = () => false): void {
  assert.doesNotMatch(markdown, /^[ \t]*\/|<!--\s*deputy|\/deputy (waive|override) x|[^\P{Cc}\n\t]/mu);
  for (const node of listNodes(markdown).filter((node) => !isOwn(node))) {
    assert.ok(INERT_TYPES.includes(node.type), `${node.type} in ${JSON.stringify(markdown)}`);
    if (node.type === "text") assert.doesNotMatch(node.value, /@\w|#\d/);
    if (node.type === "code") assert.equal(node.lang, null);
  }
}
