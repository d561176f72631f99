/** Finds the `/deputy` commands in a comment. */
import { fromMarkdown } from "npm:mdast-util-from-markdown@2.0.2";

const COMMAND_LINE = /(?<![^\r\n])([ \t]*)\/deputy[^\S\r\n]+(waive|override)(?!\S)([^\r\n]*)/gi;
/** The HTML elements that a forge draws as a quotation or as code. */
const QUOTING_TAG = /<(\/?)(?:blockquote|q|pre|code|tt|kbd|samp)(?![\w-])/gi;
const BYTE_ORDER_MARK = /^\ufeff/;

export interface Command {
  verb: string;
  /** The rest of its line, as typed. */
  words: string;
}

/** A quick test, which is safe on any text. If it fails, the comment has no command. */
export function mayHaveCommand(body: string): boolean {
  return body.replace(BYTE_ORDER_MARK, "").search(COMMAND_LINE) >= 0;
}

/** The commands that start a line of the writer's own prose. Parsing can be slow, so check the writer's rights first. */
export function parseCommands(body: string): Command[] {
  const source = body.replace(BYTE_ORDER_MARK, "");
  // A line of dashes under a paragraph makes it a heading.
  const nodes = fromMarkdown(source).children.flatMap((block): { type: string; position?: typeof block.position }[] =>
    block.type === "paragraph" || block.type === "heading" ? block.children : [block]
  );
  const isProse = new Uint8Array(source.length);
  let openTags = 0;
  for (const { type, position } of nodes) {
    const [start, end] = [position?.start.offset ?? 0, position?.end.offset ?? 0];
    if (type === "text" && !openTags) isProse.fill(1, start, end);
    if (type !== "html") continue;
    for (const [, slash] of source.slice(start, end).matchAll(QUOTING_TAG)) {
      openTags = Math.max(0, openTags + (slash ? -1 : 1));
    }
  }
  return [...source.matchAll(COMMAND_LINE)].flatMap(({ index = 0, 1: indent = "", 2: verb = "", 3: words = "" }) =>
    isProse[index + indent.length] ? [{ verb: verb.toLowerCase(), words: words.trim() }] : []
  );
}
