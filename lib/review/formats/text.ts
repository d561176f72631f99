// The `text` format, for a terminal or a log.

import { loggable, oneLine } from "../../core/text/plain.ts";
import type { Annotation, CiReport } from "./ci_report.ts";
import { describeLines, groupEntries, listNotes, type ReportEntry, worstFirst } from "./entries.ts";

/** ANSI codes. */
const STYLES = { plain: "", bold: "1", faint: "2", red: "1;31", green: "32", yellow: "1;33", cyan: "36" };
type Style = keyof typeof STYLES;
type Span = [Style, string];

const SEVERITY_STYLES: Record<Annotation["severity"], Style> = {
  critical: "red",
  error: "red",
  important: "yellow",
  warning: "yellow",
  minor: "cyan",
};
const LINE_STYLES = { note: "plain", code: "cyan", added: "green", facts: "faint" } as const;
const INDENT = "    ";

export function text(report: CiReport, hasColour = false): string {
  const { command, headline, annotations, errors, skipped, unreviewed = [] } = report;
  const entries = groupEntries(annotations);
  const fails = errors.length > 0 || annotations.some(({ blocks }) => blocks);
  const remark = (style: Style, value: string): Span[] => [[style, oneLine(value)]];
  const lines: Span[][] = [
    // Diagnostics stay in the order of their files, in which they are mended.
    ...(command === "review" ? entries.sort(worstFirst) : entries).flatMap(showEntry),
    ...skipped.map(({ file, reason }) => remark("faint", `skipped ${file}: ${reason}`)),
    ...unreviewed.map(({ file, reason }) => remark("yellow", `unreviewed ${file}: ${reason}`)),
    ...listNotes(report).map((note) => remark("plain", `note: ${note}`)),
    ...errors.map((error) => remark("red", `error: ${error}`)),
    remark(fails ? "red" : "green", headline),
  ];
  const paint = ([style, value]: Span): string =>
    hasColour && STYLES[style] ? `\x1b[${STYLES[style]}m${loggable(value)}\x1b[0m` : loggable(value);
  return lines.map((spans) => `${spans.map(paint).join("")}\n`).join("");
}

function showEntry(entry: ReportEntry): Span[][] {
  const { file, line, severity, setAside } = entry;
  const [first, ...rest] = describeLines(entry, { showsCode: true }).filter(({ text }) => text.trim());
  const mute = (style: Style): Style => setAside ? "faint" : style;
  return [
    [
      [mute("bold"), `${oneLine(file)}:${line}: `],
      [mute(SEVERITY_STYLES[severity]), `${severity}: `],
      [mute(entry.title ? "bold" : "plain"), first?.text.trim() ?? ""],
    ],
    ...rest.map(({ kind, text }): Span[] => [[mute(LINE_STYLES[kind]), `${INDENT}${text.trimEnd()}`]]),
  ];
}
