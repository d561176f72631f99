/** Lists of globs as people type them in frontmatter. YAML would refuse an unquoted `*.ts`, so it is not asked. */

/** A quoted item, or one that runs to the next comma outside braces. */
const ITEM = /\s*(?:"([^"]*)"|'([^']*)'|((?:\{[^{}]*\}|[^,])+))/g;
/** A list item's dash, or a whole line that holds no item: a bare dash, the start of a block of text, or null. */
const YAML_MARK = /^-\s+|^(-|[|>][+-]?|null|~)$/;

/** The globs in the lines of one key: a list in either of YAML's styles, or a text with commas. */
export function patternsIn(lines: string[]): string[] {
  const bare = lines.map((line) => line.replace(/(^|\s)#.*/, "").trim().replace(YAML_MARK, ""));
  const list = bare.filter(Boolean).join(",").replace(/^\[(.*)\]$/, "$1");
  // A quoted item may itself be a text with commas.
  const globs = itemsIn(list).flatMap(itemsIn);
  // Gitignore writes `./src` as `/src`.
  return globs.map((glob) => glob.replace(/^(!?)\.\//, "$1/"));
}

/** Splits at the commas outside quotes and braces. */
export function itemsIn(list: string): string[] {
  const items = [...list.matchAll(ITEM)].flatMap(([, double, single, plain]) => double ?? single ?? plain ?? []);
  return items.map((item) => item.trim()).filter(Boolean);
}
