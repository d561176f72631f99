// Puts text from a model or a user into Markdown that GitHub or GitLab will show, so that it stays text.

import { brief, printable } from "./plain.ts";

/**
 * What a forge acts on even when it is escaped: @mentions, references such as #1, !1 and GH-1, :emoji:, bare links, and
 * commands (GitLab's /close, deputy's /deputy). A zero-width space after the match stops each.
 */
const ACTED_ON = /[@#]|(?:[!&%]|\bGH-)(?=\d)|:(?=\/\/|[\w+-]+:)|\bwww(?=\.)|^\/|\/(?=deputy\s)/gi;

/** What a program that reads a comment's source would find in a code block: an HTML comment of deputy's, or a command. */
const ACTED_ON_IN_CODE = /<(?=!--\s*deputy)|^[ \t]*\/(?=[a-z_]+(?:\s|$))|\/(?=deputy\s+waive)/gim;

/** One line of at most `maxChars` characters of `text`, for a paragraph, a list item or a table's cell. */
export function markdownLine(text: string, maxChars = Infinity): string {
  return brief(printable(text), maxChars)
    .replace(ACTED_ON, "$&\u200b")
    .replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
    .replace(/[\\`*_[\]|~$]|^[-+=:]/g, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

/** At most `maxChars` characters of `text`, with its lines and paragraphs kept. */
export function markdownText(text: string, maxChars = Infinity): string {
  const kept = text.length > maxChars ? `${text.slice(0, maxChars - 1).toWellFormed()}…` : text;
  return kept.split(/\r?\n/).map((line) => markdownLine(line)).join("\n").replace(/\n{3,}/g, "\n\n").trim();
}

/** A fenced block that `code` cannot close. It must start a line. `info` follows the fence, and is deputy's own text. */
export function codeBlock(code: string, info = ""): string {
  const longestRun = (code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${info}\n${code && `${inertCode(code)}\n`}${fence}`;
}

/** Whether `codeBlock` leaves `code` as it is. Only then may a forge offer to commit it. */
export function fitsCodeBlock(code: string): boolean {
  return inertCode(code) === code.replaceAll("\r\n", "\n");
}

function inertCode(code: string): string {
  return printable(code).replace(ACTED_ON_IN_CODE, "$&\u200b");
}
