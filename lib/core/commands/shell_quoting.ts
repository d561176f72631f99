/** Putting a value into a shell line so that it stays text. */

/** Where quotes follow other rules: a heredoc, `$'…'`, backticks, arithmetic and `case` patterns. */
const UNCLEAR = /<<(?!<)|\$'|`|\(\(|\$\[|\$\(\s*case\s/;
/** Text that means the same to a shell wherever it stands. */
const PLAIN = /^[\w./:@%+,-]*$/;

export function isPlainText(value: string): boolean {
  return PLAIN.test(value);
}

/** `text` as one word of a shell line. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** `value` as it must be written after `before`. Undefined when no quoting is sure to hold there. */
export function quoteAfter(before: string, value: string): string | undefined {
  const isInExpansion = before.lastIndexOf("${") > before.lastIndexOf("}");
  const open = isInExpansion || UNCLEAR.test(before.replaceAll("<<<", "")) ? "unclear" : findOpenQuote(before);
  if (open === "unclear") return isPlainText(value) ? value : undefined;
  if (open === "#" || !value) return "";
  const quoted = shellQuoted(value);
  // Within single quotes the value needs none of its own. Double quotes are closed before it and opened again after it.
  if (open === "'") return quoted.slice(1, -1);
  return open === '"' ? `"${quoted}"` : quoted;
}

/** The innermost thing that is open at the end of `line`: a quote, a parenthesis or a comment. */
function findOpenQuote(line: string): string | undefined {
  const open: string[] = [];
  for (let i = 0; i < line.length; i++) {
    const [char, inside] = [line.charAt(i), open.at(-1)];
    if (inside === "'" || inside === "#") {
      if (char === (inside === "#" ? "\n" : "'")) open.pop();
    } else if (char === "\\") {
      if (++i === line.length) return "unclear";
    } else if (char === "$" && i === line.length - 1) {
      return "unclear";
    } else if (inside === '"') {
      if (char === '"') open.pop();
      else if (line.startsWith("$(", i)) open.push(line.charAt(++i));
    } else if (char === ")") open.pop();
    else if (`'"(`.includes(char) || (char === "#" && /^[\s;&|(]?$/.test(line[i - 1] ?? ""))) open.push(char);
  }
  return open.at(-1);
}
