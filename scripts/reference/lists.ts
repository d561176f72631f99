/** The Markdown lists of the reference. */
import type { Member } from "./comments.ts";

export function formatNames(names: Iterable<string>): string {
  return [...names].map((name) => `\`${name}\``).join(", ");
}

export function endSentence(text: string): string {
  return /[.?]$/.test(text) ? text : `${text}.`;
}

/** Makes the start of a sentence read on after a colon. */
export function lowerFirst(text: string): string {
  return text.replace(/^(\[?)([A-Z])(?=[a-z ])/, (_, bracket, letter) => bracket + letter.toLowerCase());
}

/** An item for each member that has a comment. The last item names the others, so that none is left out. */
export function formatMembers(members: readonly Member[], othersTitle = "Also"): string {
  const others = members.filter(({ comment }) => !comment).map(({ name }) => name);
  return [
    ...members.filter(({ comment }) => comment).map(({ name, comment }) => `- \`${name}\`: ${lowerFirst(comment)}`),
    ...others.length ? [`- ${othersTitle} ${formatNames(others)}.`] : [],
  ].join("\n");
}
