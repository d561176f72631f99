/** All control characters but tab and line feed, and those that reorder text. */
const CONTROL = /[^\t\n -~\u00a0-\u2029\u202f-\u2065\u206a-\uffff]/g;

function escaped(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text from a model or a file, made safe for a terminal. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROL, escaped);
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** One line of at most `maxChars` characters. */
export function brief(text: string, maxChars: number): string {
  const line = oneLine(text);
  return line.length > maxChars ? `${line.slice(0, maxChars - 1).toWellFormed()}…` : line;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `##[` and `##vso[`, which GitHub and Azure runners obey as a command anywhere in a line. */
export const INLINE_COMMAND = /##(?=(vso)?\[)/g;

/** Also safe for a CI log, where a line that starts with `::`, or has `##[` in it, is a command. */
export function loggable(text: string): string {
  return printable(text).replace(/^([^\S\n\r\u2028\u2029]*):(?=:)/gm, "$1:\u200b").replace(INLINE_COMMAND, "#\u200b#");
}

/** JSON that is as safe in a terminal or a log as `loggable` text, and still parses to the same value. */
export function safeJson(value: unknown, indent?: number): string {
  return printable(`${JSON.stringify(value, null, indent)}\n`).replace(INLINE_COMMAND, "#\\u0023");
}

/** Text as XML or HTML content, or as an attribute in double quotes. */
export function escapeMarkup(text: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  return printable(text.toWellFormed()).replace(/[&<>"\ufffe\uffff]/g, (char) => entities[char] ?? "\ufffd");
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(4)}`;
}

/** A result's `reused`, such as `3 requests reused, $0.12 saved`. */
export function describeReused({ requests, saved_usd }: { requests: number; saved_usd: number }): string {
  return `${plural(requests, "request")} reused, ${dollars(saved_usd)} saved`;
}
