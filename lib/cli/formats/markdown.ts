import { oneLine, printable } from "../text.ts";
import type { Sheet } from "./sheet.ts";

/** GitHub drops a job summary of more than 1 MiB. */
const MOST_ROWS = 200;
const MOST_CHARS = 1500;

/** Text that renders as typed. Escapes do not stop mentions, references and bare links, so a zero-width space does. */
function inert(text: string): string {
  const line = oneLine(printable(text));
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
  return (line.length > MOST_CHARS ? `${line.slice(0, MOST_CHARS)}…` : line)
    .replace(/[@#]|!(?=\d)|:(?=\/\/|[\w+-]+:)|\bwww(?=\.)/gi, "$&\u200b")
    .replace(/[&<>]/g, (char) => entities[char]!)
    .replace(/[\\`*_[\]|~$]/g, "\\$&");
}

function limited(rows: string[]): string[] {
  return rows.length > MOST_ROWS ? [...rows.slice(0, MOST_ROWS), "", `… and ${rows.length - MOST_ROWS} more.`] : rows;
}

export function markdown({ gate, headline, remarks, objections, errors, skipped }: Sheet): string {
  const rows = remarks.toSorted((a, b) => Number(b.blocks) - Number(a.blocks)).map((
    { file, line, severity, message, blocks },
  ) => `| ${blocks ? `**${severity}**` : severity} | ${inert(file)}:${line} | ${inert(message)} |`);
  const sections = [
    [`## deputy ${gate}`],
    [inert(headline).replaceAll("\\$", () => "$")],
    limited([
      ...errors.map((error) => `- Error: ${inert(error)}`),
      ...objections.map((text) => `- Blocked: ${inert(text)}`),
    ]),
    rows.length ? ["| Severity | Place | Finding |", "| --- | --- | --- |", ...limited(rows)] : [],
    limited(skipped.map(({ file, reason }) => `- Not reviewed: ${inert(file)} (${inert(reason)})`)),
  ];
  return `${sections.filter((lines) => lines.length).map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
