// The summary of a result: the `markdown` format, a job's summary, and the summary comment on a pull request.

import { parseLine, parseNote } from "../../core/text/markdown_note.ts";
import { type Block, codeBlock, html, type Inline, inlineCode, link, list } from "../../core/text/markdown_tree.ts";
import { paragraph, strong, text, textLine, writeMarkdown } from "../../core/text/markdown_tree.ts";
import { brief, loggable } from "../../core/text/plain.ts";
import type { Skipped } from "../core/job.ts";
import type { Annotation, CiReport } from "./ci_report.ts";
import { inTableOrder, quoteCode, renderOverride, renderPlace, renderStatus } from "./entries.ts";
import { command, fitsCommand, joinFacts, MAX_NOTE_CHARS, MAX_TITLE_CHARS } from "./markdown_finding.ts";
import { showOrigin, showSuggestion, smallPrint } from "./markdown_finding.ts";
import { Room } from "./room.ts";

export interface SummaryOptions {
  maxChars: number;
  /** The commit that was reviewed. */
  head?: string;
  linkToLine?(file: string, line: number): string | undefined;
  runUrl?: string;
  /** Whether its readers can answer with `/deputy` commands. */
  takesCommands?: boolean;
}

/** GitHub drops a job summary of more than 1 MiB, and a character takes up to three bytes. */
const JOB_SUMMARY: SummaryOptions = { maxChars: 300_000 };
const MAX_REMARK_CHARS = 1500;
/** Each note has to be parsed, and nobody reads more. */
const MAX_DETAILED_FINDINGS = 100;
/** The share of the room that a list of remarks leaves to the findings. */
const SPARE = 0.75;
const COMMIT_DIGITS = 12;

/** When room is short, it goes to the sections in the order in which they are built here. */
export function markdown(report: CiReport, options: SummaryOptions = JOB_SUMMARY): string {
  const { headline, override, errors, refused = [], notes = [], skipped, unreviewed = [] } = report;
  const ordered = inTableOrder(report.annotations);
  const open = ordered.filter(({ setAside }) => !setAside);
  const setAside = ordered.filter(({ setAside }) => setAside);
  const [verdict = "", effort] = headline.replace(/\.$/, "").split("; ");
  const room = new Room(options.maxChars);
  const remark = (label: string, values: readonly string[]): Block[] =>
    room.takeEach(values, (value) => [paragraph(strong(text(label)), textLine(`: ${value}`, MAX_REMARK_CHARS))], SPARE);
  const nameFile = ({ file, reason }: Skipped): string => `${file} (${reason})`;

  const heading = room.take([{ type: "heading", depth: 2, children: [text(verdict)] }]);
  if (!heading.length) return verdict.slice(0, options.maxChars);
  const overridden = room.take(override ? [paragraph(textLine(renderOverride(override), MAX_REMARK_CHARS))] : []);
  const footer = room.take(showFooter(report, effort, options));
  const commands = room.take(options.takesCommands ? showCommands(report, open, options) : []);
  const failures = [...remark("Error", errors), ...remark("Not reviewed", unreviewed.map(nameFile))];
  const remarks = [...remark("Refused", refused), ...remark("Note", notes)];
  const lines = room.takeList(open, (one) => showLine(one, options));
  const aside = fold(room, `Set aside (${setAside.length})`, setAside, () => {
    return room.takeList(setAside, (one) => showLine(one, options));
  });
  const left = fold(room, `Not reviewed (${skipped.length})`, skipped, () => {
    return room.takeList(skipped, (one) => paragraph(textLine(nameFile(one), MAX_REMARK_CHARS)), SPARE);
  });
  const detailed = ordered.filter((one) => !isToldByLine(one)).slice(0, MAX_DETAILED_FINDINGS);
  const details = fold(room, "Details", detailed, () => room.takeEach(detailed, (one) => showDetails(one, options)));
  const sections = [heading, overridden, failures, lines, details, aside, left, remarks, commands, footer];
  return loggable(writeMarkdown(sections.flat()));
}

/** A closed section, if there are `items` and room. `title` is deputy's own text. */
function fold(room: Room, title: string, items: readonly unknown[], fill: () => Block[]): Block[] {
  const ends = room.take(items.length ? [html(`<details><summary>${title}</summary>`), html("</details>")] : []);
  return ends.length ? ends.toSpliced(1, 0, ...fill()) : [];
}

function showPlace(finding: Annotation, { linkToLine }: SummaryOptions): Inline {
  // The line of a fixed finding may hold other code by now.
  const url = finding.setAside?.status === "fixed" ? undefined : linkToLine?.(finding.file, finding.line);
  return link(url, inlineCode(brief(renderPlace(finding), MAX_REMARK_CHARS)));
}

function showLine(finding: Annotation, options: SummaryOptions): ReturnType<typeof paragraph> {
  const { severity, blocks, title, message, id, setAside } = finding;
  const gist = parseLine(title?.trim() || message.trim().split("\n", 1).join(), MAX_TITLE_CHARS);
  return paragraph(...joinFacts([
    [blocks ? strong(text(severity)) : text(severity)],
    [showPlace(finding, options)],
    ...gist.length ? [gist] : [],
    ...setAside ? [[textLine(renderStatus(finding), MAX_REMARK_CHARS)]] : [],
    ...id ? [[inlineCode(brief(id, MAX_TITLE_CHARS))]] : [],
  ]));
}

/** Whether details would add nothing that a reader needs. */
function isToldByLine({ setAside, id, title, message, suggestion }: Annotation): boolean {
  if (setAside?.status === "fixed") return true;
  return !id && !title && suggestion === undefined && message === brief(message, MAX_TITLE_CHARS);
}

function showDetails(finding: Annotation, options: SummaryOptions): Block[] {
  const { severity, setAside, title = "", message } = finding;
  const code = quoteCode(finding);
  const name = parseLine(title, MAX_TITLE_CHARS);
  const facts = [[text(setAside?.status ?? severity)], [showPlace(finding, options)], ...name.length ? [name] : []];
  return [
    { type: "heading", depth: 4, children: joinFacts(facts) },
    ...code ? [codeBlock(code)] : [],
    ...parseNote(message, MAX_NOTE_CHARS),
    ...setAside ? [] : showSuggestion(finding),
    ...showOrigin(finding, options.takesCommands && !setAside),
  ];
}

function showCommands({ errors }: CiReport, open: readonly Annotation[], { head = "" }: SummaryOptions): Block[] {
  const blocking = open.filter(({ blocks }) => blocks);
  const id = open.map(({ id = "" }) => id).find((id) => fitsCommand(id));
  const canOverride = (blocking.length > 0 || errors.length > 0) && fitsCommand(head);
  const lines = [
    ...id ? [paragraph(command(`waive ${id} REASON`), text(" waives the finding with that id."))] : [],
    ...canOverride
      ? [paragraph(command(`override ${head.slice(0, COMMIT_DIGITS)} REASON`), text(" passes this commit as it is."))]
      : [],
  ];
  return lines.length ? [paragraph(text("A maintainer can comment, and then run the job again:")), list(lines)] : [];
}

function showFooter(report: CiReport, effort: string | undefined, { head, runUrl }: SummaryOptions): Block[] {
  const facts = [
    text(`deputy ${report.command}`),
    ...head ? [textLine(`commit ${head}`, MAX_TITLE_CHARS)] : [],
    ...effort ? [text(effort)] : [],
    ...runUrl ? [link(runUrl, text("See the run"))] : [],
  ];
  return [smallPrint(...joinFacts(facts.map((fact) => [fact])))];
}
