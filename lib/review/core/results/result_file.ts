/** What all readers of a stored JSON result share. */
import type { Document } from "../../../core/data.ts";

export const MAX_RESULT_BYTES = 64 * 2 ** 20;

/** The result in a file. With `--verbose`, that is the last of a list of events. */
export function resultIn(document: Document): Document {
  const { path, value } = document;
  return Array.isArray(value) && value.length ? { path, value: value.at(-1), lineOf: () => 1 } : document;
}
