/** The text of deputy's comments. Whatever a model wrote stays text in them. */
import type { ReviewFinding } from "../../review/core/findings/findings.ts";
import { REDACTED } from "../../core/secrets/redactor.ts";
import { codeBlock, fitsCodeBlock, markdownLine, markdownText } from "../../core/text/markdown.ts";
import { findingMarker, SUMMARY_MARKER } from "./markers.ts";
import type { CommentPlace } from "./placement.ts";
import type { MarkdownDialect } from "./pull_request.ts";

/** GitHub refuses a comment of more than 65,536 characters, and the rest is room for a marker and a footer. */
export const MAX_TEXT_CHARS = 60_000;
const MAX_TITLE_CHARS = 200;
const MAX_NOTE_CHARS = 4000;
const MAX_SUGGESTION_CHARS = 10_000;
const HOW_TO_WAIVE = "a maintainer comments <code>/deputy</code> <code>waive ID REASON</code>";

/** The comment for findings that share an id. The first of them gave the place. */
export function threadBody(
  id: string,
  findings: readonly ReviewFinding[],
  place: CommentPlace,
  forge: MarkdownDialect,
): string {
  const blocks = findings.flatMap((finding) => [findingText(finding), ...suggestionText(finding, place, forge)]);
  const footer = `<sub>Finding \`${id}\`. To waive it, ${HOW_TO_WAIVE}.</sub>`;
  return [findingMarker(id), ...withinLimit(blocks), footer].join("\n\n");
}

/** The summary comment. `report` is the result in Markdown. */
export function summaryBody(report: string, head: string): string {
  const footer = `<sub>For commit ${head}. To waive a finding, ${HOW_TO_WAIVE}.</sub>`;
  return [SUMMARY_MARKER, withinLimit(report.trimEnd().split("\n")).join("\n"), footer].join("\n\n");
}

function findingText({ severity, title, note, reviewers = [] }: ReviewFinding): string {
  const source = reviewers.length ? ` (${markdownLine(reviewers.join(", "), MAX_TITLE_CHARS)})` : "";
  const heading = title?.trim() ? `: ${markdownLine(title, MAX_TITLE_CHARS)}` : "";
  return `**${severity}**${source}${heading}\n\n${markdownText(note, MAX_NOTE_CHARS)}`;
}

/** The forge's button replaces the lines that the comment is on. Where that would be wrong, the code is only shown. */
function suggestionText(
  { suggestion, line, end_line = line }: ReviewFinding,
  place: CommentPlace,
  forge: MarkdownDialect,
): string[] {
  if (suggestion === undefined) return [];
  if (suggestion.length > MAX_SUGGESTION_CHARS) return ["Its suggestion is too long to show. The job's result has it."];
  const code = suggestion.replace(/\r?\n$/, "");
  const below = end_line - line;
  const isExact = line === place.line && end_line === place.endLine && fitsCodeBlock(code) && !code.includes(REDACTED);
  const fence = isExact && forge.suggestionFence(below);
  if (fence) return [codeBlock(code, fence)];
  const lines = below > 0 ? `lines ${line} to ${end_line}` : `line ${line}`;
  return [code ? `Suggested for ${lines}:\n\n${codeBlock(code)}` : `Suggested: remove ${lines}.`];
}

/** Keeps whole pieces, since a cut inside one could undo its escaping. */
function withinLimit(pieces: readonly string[]): string[] {
  let room = MAX_TEXT_CHARS;
  const kept = pieces.filter((piece) => (room -= piece.length + 2) >= 0);
  return kept.length < pieces.length ? [...kept, "", "… The rest is in the job's result."] : kept;
}
