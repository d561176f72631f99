/** The text of deputy's comments. Whatever a model wrote stays text in them. */
import type { ReviewFinding } from "../review/findings.ts";
import { findingMarker, SUMMARY_MARKER } from "./markers.ts";
import type { Place } from "./placement.ts";
import type { ForgeName } from "./pull_request.ts";

export interface Style {
  forge: ForgeName;
  /** Makes one short line of Markdown that shows the text, and mentions nobody. */
  escape(text: string): string;
}

/** GitHub refuses a comment of more than 65,536 characters. GitLab takes a million. */
export const MAX_COMMENT_CHARS = 60_000;
const MAX_SUGGESTION_CHARS = 10_000;
/** GitLab cuts a suggestion's range off at this many lines below the comment. */
const MAX_LINES_BELOW = 100;

/** What must not stand even in a code block: a marker, a command, a GitLab quick action, or a character that hides. */
const UNSAFE_CODE = /<!--\s*deputy|\/deputy\s+waive|^[ \t]*\/[a-z_]+(?:\s|$)|[^\t\n -~\u00a0-\u2027\u202f-\u2065\u206a-\uffff]/im;

/** The comment for findings that share an id. The first of them gave the place. */
export function threadBody(id: string, findings: readonly ReviewFinding[], place: Place, style: Style): string {
  const blocks = findings.flatMap((finding) => [findingText(finding, style), ...suggestionText(finding, place, style)]);
  const footer = `<sub>Finding \`${id}\`. To waive it, comment \`/deputy waive ID REASON\`.</sub>`;
  return [findingMarker(id), ...withinLimit(blocks), footer].join("\n\n");
}

/** The summary comment. `report` is the result in Markdown. */
export function summaryBody(report: string, head: string): string {
  const lines = withinLimit(withoutCommands(report).trimEnd().split("\n"));
  const footer = `<sub>For commit ${head}. To waive a finding, comment \`/deputy waive ID REASON\`.</sub>`;
  return [SUMMARY_MARKER, lines.join("\n"), footer].join("\n\n");
}

function findingText({ severity, title, note, reviewers = [] }: ReviewFinding, { escape }: Style): string {
  const source = reviewers.length ? ` (${escape(reviewers.join(", "))})` : "";
  const paragraphs = (title ? [title, note] : [note]).map(escape);
  return withoutCommands(`**${severity}**${source}: ${paragraphs.join("\n\n")}`);
}

/** A suggestion replaces the lines that its comment is on, so one for other lines is shown as plain code. */
function suggestionText(finding: ReviewFinding, place: Place, { forge, escape }: Style): string[] {
  if (finding.suggestion === undefined) return [];
  const { line, end_line: endLine = line } = finding;
  const code = finding.suggestion.replaceAll("\r\n", "\n").replace(/\n$/, "");
  const label = `Suggested for ${endLine > line ? `lines ${line} to ${endLine}` : `line ${line}`}:`;
  if (code.length > MAX_SUGGESTION_CHARS || UNSAFE_CODE.test(code)) {
    return [withoutCommands(`${label} ${escape(code)}`)];
  }
  if (line !== place.line || endLine !== place.endLine) return [`${label}\n\n${fenced(code, "")}`];
  if (forge === "GitHub") return [fenced(code, "suggestion")];
  const below = endLine - line;
  return [below > MAX_LINES_BELOW ? `${label}\n\n${fenced(code, "")}` : fenced(code, `suggestion:-0+${below}`)];
}

/** The fence is longer than any run of backticks in the code, which therefore cannot close it. */
function fenced(code: string, info: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return [fence + info, ...code ? [code] : [], fence].join("\n");
}

/** GitLab and many bots obey a line that starts with a slash. A zero-width space stops them. */
function withoutCommands(markdown: string): string {
  return markdown.replace(/^[ \t]*\/|\/(?=deputy\s)/gim, (slash) => slash.replace("/", "\u200b/\u200b"));
}

/** Keeps whole pieces, since a cut inside one could undo its escaping. */
function withinLimit(pieces: readonly string[]): string[] {
  let room = MAX_COMMENT_CHARS;
  const kept = pieces.filter((piece) => (room -= piece.length + 2) >= 0);
  return kept.length < pieces.length ? [...kept, "", "… The rest is in the job's result."] : kept;
}
