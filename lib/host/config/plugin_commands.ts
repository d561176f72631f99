// Reads the commands that a manifest gives as a table, by name, as if each were a file.

import * as v from "npm:valibot@1.6.0";
import { fields } from "../../core/documents/shape.ts";

const TEXT = v.optional(v.string());
export const COMMAND_ENTRY = fields(v.pipe(
  v.strictObject({
    source: TEXT,
    content: TEXT,
    description: TEXT,
    argumentHint: TEXT,
    model: TEXT,
    allowedTools: v.optional(v.array(v.string())),
  }),
  v.check(({ source, content }) => !source !== !content, "needs either a source or a content"),
));

export interface NamedCommand {
  name: string;
  /** Its source, or else the manifest. */
  path: string;
  text: string;
}

/** `text`, with those of the entry's fields in its frontmatter that it does not set itself. */
export function withFields(text: string, entry: v.InferOutput<typeof COMMAND_ENTRY>): string {
  const [whole = "", own = ""] = /^\s*---[ \t]*\r?\n((?:.*\r?\n)*?)---[ \t]*(?:\r?\n|$)/.exec(text) ?? [];
  const added = Object.entries({
    description: entry.description,
    model: entry.model,
    "allowed-tools": entry.allowedTools,
  })
    .filter(([key, value]) => value && !new RegExp(`^${key}\\s*:`, "im").test(own))
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  return added.length ? `---\n${own}${added.join("")}---\n${text.slice(whole.length)}` : text;
}
