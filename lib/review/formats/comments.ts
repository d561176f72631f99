// The text of deputy's comments on a pull request. lib/forge/ adds the hidden markers, and posts them.

import { REDACTED } from "../../core/secrets/redactor.ts";
import { parseLine, parseNote } from "../../core/text/markdown_note.ts";
import { type Block, exactCodeBlock, paragraph, strong, text, writeMarkdown } from "../../core/text/markdown_tree.ts";
import type { ReviewFinding } from "../core/findings/findings.ts";
import type { ReviewResult } from "../core/results/merge.ts";
import type { Annotation } from "./ci_report.ts";
import { worstFirst } from "./entries.ts";
import { markdown, type SummaryOptions } from "./markdown.ts";
import { command, MAX_NOTE_CHARS, MAX_SUGGESTION_CHARS, MAX_TITLE_CHARS } from "./markdown_finding.ts";
import { showOrigin, showSuggestion, smallPrint } from "./markdown_finding.ts";
import { makeCiReport, toAnnotation } from "./review.ts";
import { Room } from "./room.ts";

/** GitHub refuses a comment of more than 65,536 characters, and the rest is room for markers. */
const MAX_THREAD_CHARS = 50_000;

/** The lines that a comment is on. */
export interface ThreadPlace {
  line: number;
  endLine: number;
  /** The info string of a block that the forge offers to commit, if it has one for so many lines. */
  suggestionFence(linesBelow: number): string | undefined;
}

/** The comment for the findings on one line, worst first. */
export function renderThread(findings: readonly ReviewFinding[], place: ThreadPlace): string {
  const room = new Room(MAX_THREAD_CHARS);
  const footer = room.take([smallPrint(text("To waive, a maintainer replies "), command("waive REASON"))]);
  const annotations = findings.map((finding) => toAnnotation(finding, false)).sort(worstFirst);
  const blocks = room.takeEach(annotations, (one) => [...showFinding(one, place), { type: "thematicBreak" }]);
  return writeMarkdown([...blocks, ...footer]).trimEnd();
}

/** The summary comment, in at most `maxChars` characters. */
export function renderSummary(result: ReviewResult, options: SummaryOptions): string {
  return markdown(makeCiReport(result), { ...options, takesCommands: true }).trimEnd();
}

function showFinding(finding: Annotation, place: ThreadPlace): Block[] {
  const title = parseLine(finding.title ?? "", MAX_TITLE_CHARS);
  const offer = offerSuggestion(finding, place);
  return [
    paragraph(strong(text(finding.severity)), ...title.length ? [text(": "), ...title] : []),
    ...parseNote(finding.message, MAX_NOTE_CHARS),
    ...offer ? [offer] : showSuggestion(finding),
    ...showOrigin(finding),
  ];
}

/** The forge's button replaces the lines that the comment is on, so it is offered only where that is right. */
function offerSuggestion({ suggestion, line, endLine = line }: Annotation, place: ThreadPlace): Block | undefined {
  if (suggestion === undefined || suggestion.length > MAX_SUGGESTION_CHARS || suggestion.includes(REDACTED)) return;
  const fence = line === place.line && endLine === place.endLine && place.suggestionFence(endLine - line);
  return fence ? exactCodeBlock(suggestion, fence) : undefined;
}
