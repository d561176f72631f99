/** Lays out `--help` for a given width. It is loaded only when help is asked for. */
import { type Command, Help } from "npm:commander@15.1.0";
import { EXIT_MEANINGS } from "./exit_codes.ts";
import { COMMON_EXITS, HELP_TOPICS } from "./help_topics.ts";
import type { Io } from "./io.ts";

const PIPED_WIDTH = 80;
const MIN_WIDTH = 10;
/** A longer term gets a line of its own, so that one long flag does not squeeze every description. */
const MAX_TERM_WIDTH = 26;
/** With less room than this beside the terms, the descriptions go below them. */
const MIN_DESCRIPTION_WIDTH = 30;

/** Help that answers a mistake goes to stderr. */
export function showHelp(command: Command, isError: boolean, io: Io): void {
  const isTerminal = io.isProcess && (isError ? Deno.stderr : Deno.stdout).isTerminal();
  const given = /^\d+$/.test(io.env.COLUMNS ?? "") && Number(io.env.COLUMNS);
  const width = given || (isTerminal && Deno.consoleSize().columns) || PIPED_WIDTH;
  (isError ? io.err : io.out)(renderHelp(command, Math.max(width, MIN_WIDTH)));
}

function renderHelp(command: Command, width: number): string {
  const { details, examples = [], exits = [] } = HELP_TOPICS[listNames(command).join(" ")] ?? {};
  const help: Help = Object.assign(new Help(), {
    helpWidth: width,
    boxWrap: (text: string) => wrap(text, width),
    commandDescription: () =>
      [command.description().replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, "."), details ?? []]
        .flat().join(" "),
    styleTitle: (title: string) => wrap(title, width),
    subcommandTerm: (inner: Command) => inner.name(),
    formatItem: (term: string, termWidth: number, text: string) => formatItem(term, termWidth, text, width),
  });
  const [usage = "", ...body] = help.formatHelp(command, help).split("\n");
  const codes = [...COMMON_EXITS, ...exits].sort((a, b) => a - b);
  return [
    wrap(usage, width),
    ...body,
    examples.length > 1 ? "Examples:" : "Example:",
    ...examples.map((example) => wrapShellLine(example, width)),
    "",
    wrap("Exit codes:", width),
    ...codes.map((code) => formatItem(String(code), 3, EXIT_MEANINGS[code], width)),
    "",
  ].join("\n");
}

function listNames(command: Command): string[] {
  return command.parent ? [...listNames(command.parent), command.name()] : [];
}

function formatItem(term: string, longestTerm: number, description: string, width: number): string {
  const column = Math.min(longestTerm, MAX_TERM_WIDTH) + 4;
  const isNarrow = width - column < MIN_DESCRIPTION_WIDTH && column > width / 3;
  const text = wrap(description, width, isNarrow ? 4 : column);
  if (isNarrow || term.length > MAX_TERM_WIDTH) return `${wrap(term, width, 2)}\n${text}`;
  return `  ${term}`.padEnd(column) + text.trimStart();
}

/** Breaks at spaces, and inside a word only if it is longer than a line. */
function wrap(text: string, width: number, indent = 0): string {
  const room = width - indent;
  const lines = text.match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S{${room}}`, "g")) ?? [];
  return lines.map((line) => " ".repeat(indent) + line).join("\n");
}

/** Continues a line with backslashes, so that it can still be pasted into a shell. */
function wrapShellLine(example: string, width: number): string {
  const room = width - " \\".length;
  const [program, ...words] = example.match(/(?:--\S+ (?!-))?(?:"[^"]*"|\S+)/g) ?? [];
  const lines: string[] = [];
  let line = `  ${program}`;
  for (const word of words) {
    if (`${line} ${word}`.length > room) {
      lines.push(`${line} `);
      line = "   ";
    }
    // Indenting the rest of a word would change it.
    for (line += ` ${word}`; line.length > room; line = line.slice(room)) lines.push(line.slice(0, room));
  }
  return [...lines, line].join("\\\n");
}
