import { asFields, isFields, type KeyPath } from "../data.ts";
import { patternsIn } from "../documents/glob_list.ts";
import type { YamlResult } from "../documents/yaml.ts";
import { findRestriction } from "../support/restricting_keys.ts";
import { removeInvisible } from "../text/spelling.ts";
import { fieldMeant, RESTRICTING_FIELDS } from "./definition.ts";

/** One key of the frontmatter. */
export interface FrontmatterEntry {
  key: string;
  line: number;
  value?: unknown;
  /** Why the value could not be read. */
  error?: string;
  /** Why the whole frontmatter could not be read. */
  fatal?: string;
  lineOf?(at: KeyPath): number;
}

export interface Frontmatter {
  /** Undefined when the file has no frontmatter. */
  entries?: FrontmatterEntry[];
  body: string;
  /** The line on which the body starts. */
  bodyLine: number;
  /** The line of an opening fence that nothing closes. */
  unclosed?: number;
}

/** The caller brings the parser, since it is large and most frontmatter is too plain to need it. */
export type ParseYaml = (text: string) => YamlResult;

/** The fields of one kind of file. */
export interface Vocabulary {
  /** The field that a key stands for, however it is spelt. */
  fieldMeant(key: string): string | undefined;
  /** Fields that hold free text. */
  prose: readonly string[];
  /** Fields that limit an agent. They must never be swallowed by the text around them. */
  restricting: readonly string[];
  /** Fields that hold globs, which people leave unquoted although YAML gives `*`, `{` and `!` other meanings. */
  globs?: readonly string[];
  /** When present, only these fields' values are parsed. */
  only?: readonly string[];
}

const AGENT_VOCABULARY: Vocabulary = {
  fieldMeant,
  prose: ["description", "initialPrompt"],
  globs: ["paths"],
  restricting: RESTRICTING_FIELDS,
};

/** The lines of one key, before its value is read. */
interface RawEntry {
  key: string;
  line: number;
  indent: number;
  /** What follows the colon on the key's line. */
  inline: string;
  nextLines: string[];
  /** Its value is whole on its first line, so nothing can nest under it. */
  isFinished: boolean;
  /** Its text continues on unindented lines, or inside an open `<example>`. */
  runsOn: boolean;
  /** The indent of the first line below it. */
  innerIndent?: number;
  /** Why a line that names a restriction could not be read as a key. */
  error?: string;
}

const FENCE = /^(\s*)-{3,}\s*$/;
const KEY = /^(\s*)(["']?)([A-Za-z_][\w.-]{0,63}(?: [A-Za-z]+)?)\2\s*:(.*)$/s;
/** The start of a line that may have been meant as a key: a list's mark, a word, and a colon or what stands for one. */
const NEAR_KEY = /^([-*+•–—] {0,8})?["'`]?([A-Za-z][\w-]{0,63})["'`]?(?: {0,8}([:=：;])|\s|$)/;
/** How far into a file without frontmatter a restriction is looked for. */
const MAX_HEAD_LINES = 30;
const MAX_KEYS = 1000;
/** How much of one file is read as YAML. The library takes seconds over a megabyte. */
const MAX_YAML_CHARS = 131_072;
/** Labels in a description's example dialogue, such as `user:`, which look like keys. */
const DIALOGUE_LABEL = /^(user|assistant|context|examples?|commentary)$|^[A-Z]/;

/**
 * Splits a file into keys and body. Each key is read on its own, so prose that is not valid YAML cannot take
 * a neighbouring restriction down with it.
 */
export function splitFrontmatter(text: string, parseYaml: ParseYaml, vocabulary = AGENT_VOCABULARY): Frontmatter {
  const lines = text.split(/\r\n?|\n/);
  const start = findOpening(vocabulary, lines);
  if (start === undefined) {
    const entries = findOutside(vocabulary, lines.slice(0, MAX_HEAD_LINES), 1);
    return { ...entries.length > 0 && { entries }, body: lines.join("\n"), bodyLine: 1 };
  }
  const end = findClosing(vocabulary, lines, start);
  if (end === undefined) return { body: "", bodyLine: 1, unclosed: Math.max(1, start) };
  const block = dedent(lines.slice(start, end).map((line) => line.replace(/^[\t\u00a0 ]+/, plainSpaces)));
  const entries = [
    ...parseEntries(vocabulary, block, start + 1, yamlReader(parseYaml)),
    ...findOutside(vocabulary, lines.slice(end + 1, end + 2), end + 2),
  ];
  return { entries, body: lines.slice(end + 1).join("\n"), bodyLine: end + 2 };
}

/** An error for the first restriction in these lines of the body, unless it stands in an example. */
function findOutside(vocabulary: Vocabulary, lines: string[], firstLine: number): FrontmatterEntry[] {
  for (const [i, line] of lines.map(removeInvisible).entries()) {
    if (line.startsWith("```")) break;
    const key = /^[a-z]/.test(line) && fieldOn(vocabulary, line);
    if (!key || !vocabulary.restricting.includes(key)) continue;
    const error = "is outside the frontmatter; put it between two --- lines at the top of the file";
    return [{ key, line: firstLine + i, error }];
  }
  return [];
}

function plainSpaces(indent: string): string {
  return indent.replaceAll("\t", "  ").replaceAll("\u00a0", " ");
}

function fieldOn(vocabulary: Vocabulary, line: string | undefined): string | undefined {
  return vocabulary.fieldMeant(KEY.exec(line ?? "")?.[3] ?? "");
}

/** The index of the first line of frontmatter. A title may stand above the fence, and the fence may be missing. */
function findOpening(vocabulary: Vocabulary, lines: string[]): number | undefined {
  const first = lines.findIndex((line) => line.trim());
  const firstLine = lines[first];
  if (firstLine === undefined) return undefined;
  if (FENCE.test(firstLine)) return first + 1;
  if (fieldOn(vocabulary, firstLine) && lines.some((line) => FENCE.test(line))) return first;
  const fence = lines.findIndex((line) => !/^(#.*|<!--.*-->|`{3}\w*)?$/.test(line.trim()));
  const isOpening = FENCE.test(lines[fence] ?? "") &&
    fieldOn(vocabulary, lines.slice(fence + 1).find((line) => line.trim()));
  return isOpening ? fence + 1 : undefined;
}

/** The index of the fence that ends the frontmatter. */
function findClosing(vocabulary: Vocabulary, lines: string[], start: number): number | undefined {
  const indent = measureIndent(lines.slice(start).find((line) => line.trim()) ?? "");
  const fenceFrom = (from: number): number =>
    lines.findIndex((line, i) => i >= from && FENCE.test(line) && measureIndent(line) <= indent);
  let end = fenceFrom(start);
  if (end < 0) end = lines.findIndex((line, i) => i >= start && FENCE.test(line));
  if (end < 0) return undefined;
  const next = fenceFrom(end + 1);
  if (next < 0) return end;
  // A `---` inside a description does not end the frontmatter when restrictions and another fence follow it.
  const lastField = lines.slice(start, end).map((line) => fieldOn(vocabulary, line)).findLast(Boolean);
  const between = lines.slice(end + 1, next);
  const isRestriction = (line: string): boolean =>
    measureIndent(line) === indent && /^\s*[a-z]/.test(line) &&
    !!findRestriction(KEY.exec(line)?.[3] ?? "", vocabulary.restricting);
  const looksLikeBody = between.some((line) => /^\s*(```|#)/.test(line));
  return lastField === "description" && between.some(isRestriction) && !looksLikeBody ? next : end;
}

function measureIndent(line: string): number {
  return line.length - line.trimStart().length;
}

function dedent(lines: string[]): string[] {
  const indent = measureIndent(lines.find((line) => /^\s*[^\s#]/.test(line)) ?? "");
  return lines.map((line) => line.slice(Math.min(indent, measureIndent(line))));
}

type ReadYaml = (lines: string[]) => YamlResult;

/** A YAML parser whose calls share one allowance of `MAX_YAML_CHARS`. */
function yamlReader(parseYaml: ParseYaml): ReadYaml {
  let charsLeft = MAX_YAML_CHARS;
  return (lines) => {
    const text = lines.join("\n");
    if (text.length > charsLeft) {
      return { error: `the frontmatter holds over ${MAX_YAML_CHARS} characters of it`, line: 1 };
    }
    charsLeft -= text.length;
    return parseYaml(text);
  };
}

function parseEntries(
  vocabulary: Vocabulary,
  lines: string[],
  firstLine: number,
  readYaml: ReadYaml,
): FrontmatterEntry[] {
  let parsed: YamlResult | undefined;
  const whole = (): unknown => {
    parsed ??= readYaml(lines);
    return "value" in parsed ? parsed.value : undefined;
  };
  const fatal = (line: number, error: string): FrontmatterEntry[] => [{ key: "", line, error, fatal: error }];
  if (lines.find((line) => line.trim())?.startsWith("{")) {
    const value = whole();
    if (isFields(value)) return Object.entries(value).map(([key, value]) => ({ key, value, line: firstLine }));
    return fatal(firstLine, "the frontmatter starts with { but is not valid JSON or YAML");
  }
  const rawEntries = splitRawEntries(vocabulary, lines, firstLine);
  const excess = rawEntries[MAX_KEYS];
  if (excess) return fatal(excess.line, `there are more than ${MAX_KEYS} keys`);
  return rawEntries.map((raw) => {
    const entry = parseEntry(vocabulary, raw, readYaml);
    // An alias can only be read together with its anchor.
    const wholeValue = entry.error && !raw.error ? whole() : undefined;
    return isFields(wholeValue) && raw.key in wholeValue
      ? { key: raw.key, line: raw.line, value: wholeValue[raw.key] }
      : entry;
  });
}

function splitRawEntries(vocabulary: Vocabulary, lines: string[], firstLine: number): RawEntry[] {
  const rawEntries: RawEntry[] = [];
  for (const [i, line] of lines.entries()) {
    const [, , , key, inline = ""] = KEY.exec(line) ?? [];
    const [open, indent] = [rawEntries.at(-1), measureIndent(line)];
    const start = (key: string, inline: string, error?: string): number =>
      rawEntries.push({
        key,
        line: firstLine + i,
        indent,
        inline,
        error,
        nextLines: [],
        isFinished: /^[^|>{[&#"']|^(".*"|'.*'|\[.*\])$/.test(inline),
        runsOn: inline.lastIndexOf("<example>") > inline.lastIndexOf("</example>"),
      });
    // Unindented text after an unknown key gets a warning. As part of that key it would be dropped in silence.
    const isStray = open ? open.key && !vocabulary.fieldMeant(open.key) && /^\w/.test(line) : /^\s*[^\s#]/.test(line);
    if (key !== undefined && startsEntry(vocabulary, key, indent, inline, open)) {
      start(key, inline.trim());
      continue;
    }
    const swallowed = findSwallowed(vocabulary, line, open);
    if (swallowed) start(swallowed.field, "", swallowed.error);
    else if (isStray) start("", line, "this line is not a key with a value, so it is ignored");
    else if (open) {
      open.nextLines.push(line);
      open.runsOn ||= /^[^\s#]/.test(line);
      if (/^\s*[^\s#]/.test(line)) open.innerIndent ??= indent;
    }
  }
  return rawEntries;
}

/** The restriction on a line that is no key, and that would otherwise be dropped or read as text of the `open` one. */
function findSwallowed(
  vocabulary: Vocabulary,
  line: string,
  open: RawEntry | undefined,
): { field: string; error: string } | undefined {
  const visible = removeInvisible(line);
  const [head = "", mark, word = "", colon] = NEAR_KEY.exec(visible.trim()) ?? [];
  const isIndented = !!open && measureIndent(visible) > open.indent;
  if (!word || (isIndented && canHold(vocabulary, open, measureIndent(visible)))) return undefined;
  const field = findRestriction(word, vocabulary.restricting);
  if (!field) return undefined;
  // `tools` and `hooks` are also plain English, with which a line of a description may start.
  if (!/.[A-Z_-]/.test(word)) {
    const rest = visible.trim().slice(head.length).split("(")[0] ?? "";
    const isSentence = /[a-z] [a-z]|\.$/.test(rest);
    if (colon ? (isIndented || mark) && (isSentence || /^[A-Z]/.test(word)) : isIndented || mark || isSentence) {
      return undefined;
    }
  }
  if (mark) return { field, error: `is read as text because of the ${mark.trim()} before it; remove that` };
  if (colon !== ":") return { field, error: "must be followed by a colon" };
  if (visible !== line) return { field, error: "has an invisible character on its line; type the key again" };
  return { field, error: `is written ${word} and read as text; start a line with ${field}:` };
}

/** Whether a line that is indented this far under `open` can be a part of its value. */
function canHold(vocabulary: Vocabulary, open: RawEntry, indent: number): boolean {
  if (open.isFinished || indent < (open.innerIndent ?? 0)) return false;
  return !!open.inline || !isProse(vocabulary, open);
}

function isProse(vocabulary: Vocabulary, { key }: RawEntry): boolean {
  return vocabulary.prose.includes(vocabulary.fieldMeant(key) ?? "");
}

/** Whether a line that looks like `key: inline` is a new key, and not more text of the `open` one. */
function startsEntry(
  vocabulary: Vocabulary,
  key: string,
  indent: number,
  inline: string,
  open: RawEntry | undefined,
): boolean {
  const field = vocabulary.fieldMeant(key);
  if (!open) return true;
  if (indent > open.indent) {
    // Under a value that cannot have children, this is a key that was indented by mistake.
    if (vocabulary.restricting.includes(field ?? "")) return !canHold(vocabulary, open, indent);
    if (isProse(vocabulary, open)) return false;
    return open.isFinished && (field !== undefined || !/^\S/.test(inline));
  }
  if (field !== undefined || findRestriction(key, vocabulary.restricting)) return true;
  if (/^\S/.test(inline)) return false;
  if (!isProse(vocabulary, open) || key.toLowerCase() === "color") return true;
  const isPlain = !/^[|>"']/.test(open.inline);
  return !open.runsOn && !(isPlain && inline.trim() && DIALOGUE_LABEL.test(key));
}

function parseEntry(vocabulary: Vocabulary, raw: RawEntry, readYaml: ReadYaml): FrontmatterEntry {
  const { key, line, inline, nextLines } = raw;
  if (raw.error) return { key, line, error: raw.error };
  const isOneLine = nextLines.every((text) => /^\s*(#|$)/.test(text));
  const field = vocabulary.fieldMeant(key);
  if (!field || vocabulary.only?.includes(field) === false) return { key, line, value: inline };
  if (vocabulary.globs?.includes(field)) return { key, line, value: patternsIn([inline, ...nextLines]) };
  // Plain quoted text needs no YAML parser, which counts in a project with a thousand files.
  if (isOneLine && /^("[^"\\]*"|'[^']*')$/.test(inline)) return { key, line, value: inline.slice(1, -1) };
  if (isProse(vocabulary, raw) && /^[^|>"']/.test(inline)) return { key, line, value: readProse(raw) };
  if (isOneLine && /^(?!null$)[\w*][^#]*$/.test(inline) && !/^\*\w/.test(inline)) return { key, line, value: inline };

  const parsed = readYaml([`key: ${inline}`, ...nextLines]);
  const read = "value" in parsed && isFields(parsed.value) && Object.keys(parsed.value).length === 1;
  const value = read ? asFields(parsed.value).key : undefined;
  if (read && !(isProse(vocabulary, raw) && typeof value === "object" && value !== null)) {
    return { key, line, value, lineOf: (at) => line + parsed.lineOf(["key", ...at]) - 1 };
  }
  if (isProse(vocabulary, raw)) {
    return { key, line, value: readProse(raw).replace(/^[|>][+-]?\s*/, "").replace(/^(["'])(.*)\1$/s, "$2") };
  }
  const list = /tools$/i.test(key) ? readLooseList(raw) : undefined;
  return list
    ? { key, line, value: list }
    : { key, line, error: `is not valid YAML${"error" in parsed ? `: ${parsed.error}` : ""}` };
}

/** Prose as typed: `#` starts no comment, lines of one paragraph are joined, and a literal `\n` breaks the line. */
function readProse({ inline, nextLines }: RawEntry): string {
  const last = nextLines.findLastIndex((line) => /^(\s+\S|[^\s#])/.test(line));
  const rest = nextLines.slice(0, last + 1);
  const isWrapped = rest.every((line) => /^\s+[^\s<:-][^:]*$/.test(line));
  return [inline, ...rest.map((line) => line.trim())].join(isWrapped ? " " : "\n").replaceAll("\\n", "\n").trim();
}

/** A tool list that YAML refuses, such as `[*]` or items at uneven indents. An alias is not read here. */
function readLooseList({ inline, nextLines }: RawEntry): string[] | undefined {
  const items = [inline, ...nextLines].map((line) => line.replace(/(^|\s)#.*/, "").trim()).filter(Boolean);
  if (items.some((item) => /(^|[\s[,])\*\w+\s*($|[,\]])/.test(item))) return undefined;
  if (items.every((item) => item.startsWith("-"))) return items.map((item) => item.slice(1));
  return items.length === 1 ? items.map((item) => item.replace(/^\[(.*)\]$/, "$1")) : undefined;
}
