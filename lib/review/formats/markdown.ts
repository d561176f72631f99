import { codeBlock, markdownLine } from "../../core/text/markdown.ts";
import { loggable } from "../../core/text/plain.ts";
import type { Annotation, CiReport } from "./ci_report.ts";
import { inTableOrder, renderPlace, renderStatus, suggestionHeading } from "./entries.ts";

/** GitHub drops a job summary of more than 1 MiB. There are five lists, and up to three bytes in a character. */
const MAX_LIST_CHARS = 65_000;
const MAX_ITEM_CHARS = 1500;

function escape(text: string): string {
  return markdownLine(text, MAX_ITEM_CHARS);
}

/** Leaves out the items that do not fit. */
function truncateList(items: string[]): string[] {
  let charsLeft = MAX_LIST_CHARS;
  const kept = items.filter(({ length }) => length < charsLeft && (charsLeft -= length + 1) >= 0);
  return kept.length < items.length ? [...kept, "", `… and ${items.length - kept.length} more.`] : items;
}

export function markdown(report: CiReport): string {
  const { command, headline, annotations, rejections, errors, skipped, unreviewed = [], notes = [] } = report;
  const ordered = inTableOrder(annotations);
  const open = ordered.filter(({ setAside }) => !setAside);
  const setAside = ordered.filter(({ setAside }) => setAside);
  const suggesting = open.filter(({ suggestion }) => suggestion !== undefined);
  const sections = [
    [`## deputy ${command}`],
    [escape(headline).replaceAll("\\$", () => "$")],
    truncateList([
      ...errors.map((error) => `- Error: ${escape(error)}`),
      ...rejections.map((text) => `- Blocked: ${escape(text)}`),
      ...notes.map((note) => `- Note: ${escape(note)}`),
    ]),
    table(open),
    truncateList(
      [...unreviewed, ...skipped].map(({ file, reason }) => `- Not reviewed: ${escape(file)} (${escape(reason)})`),
    ),
    suggesting.length ? ["### Suggestions", ...truncateList(suggesting.map(renderSuggestion))] : [],
    setAside.length ? ["### Set aside", "", ...table(setAside)] : [],
  ];
  return loggable(`${sections.filter((lines) => lines.length).map((lines) => lines.join("\n")).join("\n\n")}\n`);
}

/** How to fill each column. One that no row fills is left out. */
const COLUMNS: Record<string, (annotation: Annotation) => string> = {
  "Severity": ({ severity, blocks }) => blocks ? `**${severity}**` : severity,
  "Place": (annotation) => escape(renderPlace(annotation)),
  "Finding": ({ title, message }) => `${title?.trim() ? `**${escape(title)}**<br>` : ""}${escape(message)}`,
  "Status": (annotation) => escape(renderStatus(annotation)),
  "Found by": ({ reviewers = [] }) => escape(reviewers.join(", ")),
  "Id": ({ id = "" }) => /^[\w-]+$/.test(id) ? `\`${id}\`` : escape(id),
};

function table(annotations: readonly Annotation[]): string[] {
  if (!annotations.length) return [];
  const columns = Object.entries(COLUMNS).filter(([, cellOf]) => annotations.some(cellOf));
  const row = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [
    row(columns.map(([title]) => title)),
    row(columns.map(() => "---")),
    ...truncateList(annotations.map((annotation) => row(columns.map(([, cellOf]) => cellOf(annotation))))),
  ];
}

function renderSuggestion(annotation: Annotation): string {
  const { file, suggestion } = annotation;
  return `\n**${escape(file)}**. ${suggestionHeading(annotation)}${suggestion ? `\n\n${codeBlock(suggestion)}` : ""}`;
}
