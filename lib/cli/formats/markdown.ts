import { brief, printable } from "../text.ts";
import type { Annotation, CiReport } from "./ci_report.ts";

/** GitHub drops a job summary of more than 1 MiB. There are three lists, and up to three bytes in a character. */
const MAX_LIST_CHARS = 100_000;
const MAX_ITEM_CHARS = 1500;

/**
 * Escapes HTML and Markdown. Escapes do not stop @mentions, #1 and !1 references, :emoji: or bare links, so those get a
 * zero-width space.
 */
function escapeMarkdown(text: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
  return brief(printable(text), MAX_ITEM_CHARS)
    .replace(/[@#]|!(?=\d)|:(?=\/\/|[\w+-]+:)|\bwww(?=\.)/gi, "$&\u200b")
    .replace(/[&<>]/g, (char) => entities[char]!)
    .replace(/[\\`*_[\]|~$]/g, "\\$&");
}

function truncateList(rows: string[]): string[] {
  let charsLeft = MAX_LIST_CHARS;
  const kept = rows.filter((row) => (charsLeft -= row.length) >= 0);
  return kept.length < rows.length ? [...kept, "", `… and ${rows.length - kept.length} more.`] : rows;
}

export function markdown({ command, headline, annotations, rejections, errors, skipped }: CiReport): string {
  const row = ({ file, line, severity, message, blocks }: Annotation): string =>
    `| ${blocks ? `**${severity}**` : severity} | ${escapeMarkdown(file)}:${line} | ${escapeMarkdown(message)} |`;
  const rows = annotations.toSorted((a, b) => Number(b.blocks) - Number(a.blocks)).map(row);
  const sections = [
    [`## deputy ${command}`],
    [escapeMarkdown(headline).replaceAll("\\$", () => "$")],
    truncateList([
      ...errors.map((error) => `- Error: ${escapeMarkdown(error)}`),
      ...rejections.map((text) => `- Blocked: ${escapeMarkdown(text)}`),
    ]),
    rows.length ? ["| Severity | Place | Finding |", "| --- | --- | --- |", ...truncateList(rows)] : [],
    truncateList(
      skipped.map(({ file, reason }) => `- Not reviewed: ${escapeMarkdown(file)} (${escapeMarkdown(reason)})`),
    ),
  ];
  return `${sections.filter((lines) => lines.length).map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
