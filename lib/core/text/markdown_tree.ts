// Builds Markdown as a tree, for GitHub or GitLab to show. Text from a model or a user stays text in these nodes.

import type {
  Code,
  Html,
  InlineCode,
  List,
  Paragraph,
  PhrasingContent,
  RootContent,
  Text,
} from "npm:@types/mdast@4.0.4";
import { type Options, toMarkdown } from "npm:mdast-util-to-markdown@2.1.2";
import { brief, printable } from "./plain.ts";

export type Block = RootContent;
export type Inline = PhrasingContent;

/**
 * What a forge acts on even when it is escaped: @mentions, references such as #1, !1 and GH-1, :emoji: and bare links.
 * Also what a program would find in a comment's source: a tag, or a command of deputy's. A zero-width space stops each.
 */
const ACTED_ON = /[@#]|(?:[!&%]|\bGH-)(?=\d)|:(?=\/\/|[\w+-]{1,40}:)|www(?=\.)|<(?=[!/a-z])|\/(?=deputy\b)/gi;

/** A marker or a command of deputy's, which a program that reads a comment's source would find in code too. */
const ACTED_ON_IN_CODE = /<(?=!--\s*deputy)|\/(?=deputy\s+(?:waive|override))/gi;

/** GitLab obeys a line such as `/close`. */
const LEADING_SLASH = /^([^\S\n\r\u2028\u2029]*)\//gm;
const QUICK_ACTION = /^[ \t]*\/[a-z_]+(?:\s|$)/im;

const STYLE: Options = {
  bullet: "-",
  // The forges add tables, strikethrough and formulas to CommonMark.
  unsafe: [
    ...["|", "~", "$"].map((character) => ({ character, inConstruct: "phrasing" as const })),
    { character: ":", atBreak: true },
  ],
};

export function writeMarkdown(blocks: Block[]): string {
  return toMarkdown({ type: "root", children: blocks }, STYLE);
}

/** Two of these must not be neighbours unless one is deputy's own, as their ends could join into a link. */
export function text(value: string): Text {
  return { type: "text", value: defuse(value, ACTED_ON) };
}

/** One line of at most `maxChars` characters of `value`. */
export function textLine(value: string, maxChars: number): Text {
  return text(brief(printable(value), maxChars));
}

export function inlineCode(value: string): InlineCode {
  const line = printable(value).replace(/[\n\u2028\u2029]/g, " ");
  return { type: "inlineCode", value: line.replace(ACTED_ON_IN_CODE, "$&\u200b") || " " };
}

/** Code to read. It has no language, since a forge runs or draws some. */
export function codeBlock(value: string): Code {
  return { type: "code", value: defuse(value, ACTED_ON_IN_CODE) };
}

/** Code to commit, so not a character is changed. There is none for code that a forge or deputy could act on. */
export function exactCodeBlock(code: string, lang: string): Code | undefined {
  const value = code.replaceAll("\r\n", "\n");
  const isInert = printable(value) === value && value.search(ACTED_ON_IN_CODE) < 0 && !QUICK_ACTION.test(value);
  return isInert ? { type: "code", lang, value } : undefined;
}

function defuse(value: string, actedOn: RegExp): string {
  return printable(value.toWellFormed()).replace(actedOn, "$&\u200b").replace(LEADING_SLASH, "$1\u200b/");
}

/** Only for deputy's own markup. */
export function html(value: string): Html {
  return { type: "html", value };
}

export function strong(...children: Inline[]): Inline {
  return { type: "strong", children };
}

/** Only the label, where there is no `url`. */
export function link(url: string | undefined, label: Inline): Inline {
  return url ? { type: "link", url, children: [label] } : label;
}

export function paragraph(...children: Inline[]): Paragraph {
  return { type: "paragraph", children };
}

export function list(lines: Paragraph[]): List {
  return { type: "list", spread: false, children: lines.map((line) => ({ type: "listItem", children: [line] })) };
}

/** `value` as one line of Markdown, for a paragraph, a list item or a table's cell. */
export function markdownLine(value: string): string {
  return writeMarkdown([paragraph(textLine(value, Infinity))]).trimEnd();
}
