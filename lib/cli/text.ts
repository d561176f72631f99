import { within } from "../core/permissions/paths.ts";
import { INLINE_COMMAND, loggable, oneLine, printable } from "../core/text/plain.ts";
import type { Io } from "./io.ts";

export { brief, loggable, oneLine, plural, printable } from "../core/text/plain.ts";

/** A warning on stderr, as one line that is safe in a log. */
export function warn(io: Io, text: string): void {
  io.err(`deputy: warning: ${loggable(oneLine(text))}\n`);
}

/** An error on stderr, safe in a log. */
export function printError(io: Io, text: string): void {
  io.err(`deputy: error: ${loggable(text)}\n`);
}

/** JSON that is as safe in a terminal or a log as `loggable` text, and still parses to the same value. */
export function safeJson(value: unknown, indent?: number): string {
  return printable(`${JSON.stringify(value, null, indent)}\n`).replace(INLINE_COMMAND, "#\\u0023");
}

/** Text as XML or HTML content, or as an attribute in double quotes. */
export function escapeMarkup(text: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  return printable(text.toWellFormed()).replace(/[&<>"\ufffe\uffff]/g, (char) => entities[char] ?? "\ufffd");
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(4)}`;
}

/** Left-aligned columns. The last is not padded. */
export function table(rows: readonly string[][]): string {
  const widths = rows.reduce<number[]>(
    (widest, row) => row.map((cell, i) => Math.max(cell.length, widest[i] ?? 0)),
    [],
  );
  return rows.map((row) => `${row.map((cell, i) => cell.padEnd(widths[i]!)).join("  ").trimEnd()}\n`).join("");
}

/** A path as someone in `io.cwd` would type it. */
export function shortPath(path: string, { cwd }: Io): string {
  return (path.startsWith("/") && within(cwd, path)) || path;
}
