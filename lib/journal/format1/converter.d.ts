import type { Line } from "../../core/runs/history.ts";

/**
 * Converts a journal of format 1, finished or not, and returns the lines of format 2 that follow its header.
 *
 * `texts` are the file's lines, header first, with no line terminators, BOM, torn last line or trailing blank lines.
 * None is kept. The returned lines share their strings and objects, so treat them as read-only.
 *
 * The converter has its own error classes: tell them by `name`. "BadInput" is damage to the file, and "Divergence" is a
 * recording that the released session does not follow. Both name `path` and a line. Any other error is deputy's own,
 * or was thrown by `texts`.
 */
export function convert(texts: Iterable<string>, path: string): Promise<Line[]>;
