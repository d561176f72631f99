import { brief, printable } from "../text.ts";
import type { Annotation, CiReport } from "./ci_report.ts";

/** GitHub drops a job summary of more than 1 MiB. There are three lists, and up to three bytes in a character. */
const MOST_LIST_CHARS = 100_000;
const MOST_CHARS = 1500;

/** Text that renders as typed. Escapes do not stop mentions, references and bare links, so a zero-width space does. */
function inert(text: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
  return brief(printable(text), MOST_CHARS)
    .replace(/[@#]|!(?=\d)|:(?=\/\/|[\w+-]+:)|\bwww(?=\.)/gi, "$&\u200b")
    .replace(/[&<>]/g, (char) => entities[char]!)
    .replace(/[\\`*_[\]|~$]/g, "\\$&");
}

function limited(rows: string[]): string[] {
  let room = MOST_LIST_CHARS;
  const kept = rows.filter((row) => (room -= row.length) >= 0);
  return kept.length < rows.length ? [...kept, "", `… and ${rows.length - kept.length} more.`] : rows;
}

export function markdown({ command, headline, annotations, rejections, errors, skipped }: CiReport): string {
  const row = ({ file, line, severity, message, blocks }: Annotation): string =>
    `| ${blocks ? `**${severity}**` : severity} | ${inert(file)}:${line} | ${inert(message)} |`;
  const rows = annotations.toSorted((a, b) => Number(b.blocks) - Number(a.blocks)).map(row);
  const sections = [
    [`## deputy ${command}`],
    [inert(headline).replaceAll("\\$", () => "$")],
    limited([
      ...errors.map((error) => `- Error: ${inert(error)}`),
      ...rejections.map((text) => `- Blocked: ${inert(text)}`),
    ]),
    rows.length ? ["| Severity | Place | Finding |", "| --- | --- | --- |", ...limited(rows)] : [],
    limited(skipped.map(({ file, reason }) => `- Not reviewed: ${inert(file)} (${inert(reason)})`)),
  ];
  return `${sections.filter((lines) => lines.length).map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
