import { within } from "../core/permissions/paths.ts";
import type { Io } from "./io.ts";

/** All control characters but tab and line feed, and those that reorder text. */
const CONTROL = /[^\t\n -~\u00a0-\u2029\u202f-\u2065\u206a-\uffff]/g;
/** `##[` and `##vso[`, which GitHub and Azure runners obey as a command anywhere in a line. */
const INLINE_COMMAND = /##(?=(vso)?\[)/g;

function escaped(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text from a model or a file, made safe for a terminal. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROL, escaped);
}

/** Also safe for a CI log, where a line that starts with `::`, or has `##[` in it, is a command. */
export function loggable(text: string): string {
  return printable(text).replace(/^([^\S\n]*):(?=:)/gm, "$1:\u200b").replace(INLINE_COMMAND, "#\u200b#");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** JSON that is as safe in a terminal or a log as `loggable` text, and still parses to the same value. */
export function safeJson(value: unknown, indent?: number): string {
  return `${JSON.stringify(value, null, indent).replace(CONTROL, escaped).replace(INLINE_COMMAND, "#\\u0023")}\n`;
}

/** Text as XML or HTML content, or as an attribute in double quotes. */
export function escapeMarkup(text: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  return printable(text.toWellFormed()).replace(/[&<>"\ufffe\uffff]/g, (char) => entities[char] ?? "\ufffd");
}

/** One line of at most `maxChars` characters. */
export function brief(text: string, maxChars: number): string {
  const line = oneLine(text);
  return line.length > maxChars ? `${line.slice(0, maxChars - 1).toWellFormed()}…` : line;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(4)}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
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
