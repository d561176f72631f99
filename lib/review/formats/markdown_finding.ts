// The pieces of a finding that its thread and the summary both show.

import { type Block, codeBlock, html, type Inline, inlineCode, paragraph } from "../../core/text/markdown_tree.ts";
import { text, textLine } from "../../core/text/markdown_tree.ts";
import { brief } from "../../core/text/plain.ts";
import type { Annotation } from "./ci_report.ts";
import { suggestionHeading } from "./entries.ts";

export const MAX_TITLE_CHARS = 200;
export const MAX_NOTE_CHARS = 4000;
export const MAX_SUGGESTION_CHARS = 10_000;

/** A suggestion to read, which no forge offers to commit. */
export function showSuggestion(finding: Annotation): Block[] {
  const { suggestion } = finding;
  if (suggestion === undefined) return [];
  if (suggestion.length > MAX_SUGGESTION_CHARS) {
    return [paragraph(text("Its suggestion is too long to show. The job's result has it."))];
  }
  return [paragraph(text(suggestionHeading(finding))), ...suggestion ? [codeBlock(suggestion)] : []];
}

/** Who found it, and its id, alone or in the command that waives it. */
export function showOrigin({ id, reviewers = [] }: Annotation, showsCommand = false): Block[] {
  const facts: Inline[][] = reviewers.length ? [[textLine(`Found by ${reviewers.join(", ")}`, MAX_TITLE_CHARS)]] : [];
  if (id && showsCommand && fitsCommand(id)) facts.push([command(`waive ${id} REASON`)]);
  else if (id) facts.push([text("id "), inlineCode(brief(id, MAX_TITLE_CHARS))]);
  return facts.length ? [smallPrint(...joinFacts(facts))] : [];
}

export function joinFacts(facts: Inline[][]): Inline[] {
  return facts.flatMap((fact, i) => i ? [text(" · "), ...fact] : fact);
}

export function smallPrint(...children: Inline[]): Block {
  return paragraph(html("<sub>"), ...children, html("</sub>"));
}

/** A command to copy. It is code, so it is no command where it stands or where someone quotes it. */
export function command(words: string): Inline {
  return { type: "inlineCode", value: `/deputy ${words}` };
}

/** A result file may come from a fork, with anything for an id or a commit. */
export function fitsCommand(word: string): boolean {
  return /^[\w-]{1,64}$/.test(word);
}
