// Reads Markdown that a model wrote. Its code, emphasis, lists and quotations are kept, and all else becomes text.

import type { BlockContent, RootContent } from "npm:@types/mdast@4.0.4";
import { fromMarkdown } from "npm:mdast-util-from-markdown@2.0.2";
import { codeBlock, type Inline, inlineCode, paragraph, text } from "./markdown_tree.ts";
import { brief, printable } from "./plain.ts";

/** Without these, `List<T>` and `[a]: b` are read as the text that they most likely are. */
const SYNTAX = { extensions: [{ disable: { null: ["htmlFlow", "htmlText", "definition"] } }] };

/** Parsing takes quadratic time in the marks that can nest, so a note with more is shown as it was typed. */
const MAX_NESTING_MARKS = 300;
const NESTING_MARK = /[*[\]>]|\b_|_\b|[-+.)](?=[ \t])/g;
const MAX_DEPTH = 4;

/** At most `maxChars` characters of `note`. */
export function parseNote(note: string, maxChars: number): BlockContent[] {
  const whole = printable(note.slice(0, maxChars + 1));
  const source = whole.length > maxChars ? `${whole.slice(0, maxChars - 1)}…` : whole;
  return keepBlocks(parse(source), 0);
}

/** One line of at most `maxChars` characters of `note`, with only its code spans kept. */
export function parseLine(note: string, maxChars: number): Inline[] {
  const source = brief(printable(note), maxChars);
  const [first] = parse(source);
  const nodes = keepInline(first?.type === "paragraph" ? first.children : [{ type: "text", value: source }], false);
  // A character reference can spell a line break.
  return nodes.map((node) => node.type === "text" ? { ...node, value: node.value.replace(/\s/g, " ") } : node);
}

function parse(source: string): RootContent[] {
  const isTangled = (source.match(NESTING_MARK)?.length ?? 0) > MAX_NESTING_MARKS;
  return isTangled ? [{ type: "code", value: source }] : fromMarkdown(source, SYNTAX).children;
}

function keepBlocks(nodes: readonly RootContent[], depth: number): BlockContent[] {
  return nodes.flatMap((node): BlockContent[] => {
    if (node.type === "code") return [codeBlock(node.value)];
    if (node.type === "paragraph" || node.type === "heading") {
      const children = keepInline(node.type === "heading" ? [{ ...node, type: "strong" }] : node.children, true);
      return children.length ? [paragraph(...children)] : [];
    }
    if (!("children" in node)) return [];
    if (node.type === "list" && depth < MAX_DEPTH) {
      const children = node.children.map((item) => ({ ...item, children: keepBlocks(item.children, depth + 1) }));
      return [{ ...node, children }];
    }
    const children = keepBlocks(node.children, depth + 1);
    return node.type === "blockquote" && depth < MAX_DEPTH ? [{ ...node, children }] : children;
  });
}

/** Neighbours of one type are joined first. Apart, two texts could spell a link, and two code spans undo each other. */
function keepInline(nodes: readonly Inline[], keepsEmphasis: boolean): Inline[] {
  const joined: Inline[] = [];
  for (const node of nodes.flatMap((node) => unwrap(node, keepsEmphasis))) {
    const last = joined.at(-1);
    if (last?.type === node.type && "value" in last && "value" in node) last.value += node.value;
    else joined.push({ ...node });
  }
  return joined.map((node) => {
    if ("children" in node) return { ...node, children: keepInline(node.children, false) };
    return node.type === "inlineCode" ? inlineCode(node.value) : text("value" in node ? node.value : "");
  });
}

/** Leaves text, code spans and emphasis, none of them empty. A link leaves its label, and an image its description. */
function unwrap(node: Inline, keepsEmphasis: boolean): Inline[] {
  if (node.type === "inlineCode") return [node];
  if ("children" in node) {
    const isKept = keepsEmphasis && (node.type === "emphasis" || node.type === "strong");
    const children = node.children.flatMap((child) => unwrap(child, keepsEmphasis && !isKept));
    return isKept && children.length ? [{ ...node, children }] : children;
  }
  const value = node.type === "break" ? "\n" : "value" in node ? node.value : "alt" in node ? node.alt : "";
  return value ? [{ type: "text", value }] : [];
}
