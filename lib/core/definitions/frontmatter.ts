import { isFields, type KeyPath } from "../data.ts";
import { tryYaml, type YamlResult } from "../yaml.ts";
import { fieldMeant } from "./definition.ts";

/** One key of the frontmatter. */
export interface Entry {
  key: string;
  line: number;
  value?: unknown;
  /** Why the value could not be read. */
  error?: string;
  /** The error is about the whole frontmatter. */
  fatal?: boolean;
  lineOf?(at: KeyPath): number;
}

export interface Frontmatter {
  /** Undefined when the file has no frontmatter. */
  entries?: Entry[];
  body: string;
  /** The line on which the body starts. */
  bodyLine: number;
  /** The line of an opening fence that nothing closes. */
  unclosed?: number;
}

interface Chunk {
  key: string;
  line: number;
  indent: number;
  inline: string;
  more: string[];
  /** Its value is whole on its first line, so nothing can nest under it. */
  isFinished: boolean;
  /** Its text has gone on in a way that YAML does not allow. */
  hasRunOn: boolean;
}

const FENCE = /^(\s*)-{3,}\s*$/;
const KEY = /^(\s*)(["']?)([A-Za-z_][\w.-]{0,63}(?: [A-Za-z]+)?)\2\s*:(.*)$/s;
const KEY_WITHOUT_COLON = /^([\w-]{1,64}) ?[=：]/;
const MOST_KEYS = 1000;
/** How much of one file is read as YAML: the library takes seconds over a megabyte. */
const MOST_YAML = 131_072;
const PROSE_FIELDS = ["description", "initialPrompt"];
const RESTRICTIONS = ["tools", "disallowedTools", "permissionMode", "maxTurns", "isolation", "hooks"];
const SPEAKERS = /^(user|assistant|context|examples?|commentary)$|^[A-Z]/;

/**
 * Splits an agent file into keys and body. Each key is read on its own, so prose that is not valid YAML cannot take
 * a neighbouring restriction down with it.
 */
export function splitFrontmatter(text: string): Frontmatter {
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const start = openingOf(lines);
  if (start === undefined) return { body: lines.join("\n"), bodyLine: 1 };
  const end = closingOf(lines, start);
  if (end === undefined) return { body: "", bodyLine: 1, unclosed: Math.max(1, start) };
  const block = dedent(lines.slice(start, end).map((line) => line.replace(/^[\t\u00a0 ]+/, plainSpaces)));
  return { entries: entriesOf(block, start + 1), body: lines.slice(end + 1).join("\n"), bodyLine: end + 2 };
}

function plainSpaces(indent: string): string {
  return indent.replaceAll("\t", "  ").replaceAll("\u00a0", " ");
}

function fieldOn(line: string | undefined): string | undefined {
  return fieldMeant(KEY.exec(line ?? "")?.[3] ?? "");
}

/** The index of the first line of frontmatter. A title may stand above the fence, and the fence may be missing. */
function openingOf(lines: string[]): number | undefined {
  const first = lines.findIndex((line) => line.trim());
  if (first < 0) return undefined;
  if (FENCE.test(lines[first]!)) return first + 1;
  if (fieldOn(lines[first]) && lines.some((line) => FENCE.test(line))) return first;
  const fence = lines.findIndex((line) => !/^(#.*|<!--.*-->|`{3}\w*)?$/.test(line.trim()));
  const isOpening = FENCE.test(lines[fence] ?? "") && fieldOn(lines.slice(fence + 1).find((line) => line.trim()));
  return isOpening ? fence + 1 : undefined;
}

function closingOf(lines: string[], start: number): number | undefined {
  const indent = indentOf(lines.slice(start).find((line) => line.trim()) ?? "");
  const fenceFrom = (from: number): number =>
    lines.findIndex((line, i) => i >= from && FENCE.test(line) && indentOf(line) <= indent);
  let end = fenceFrom(start);
  if (end < 0) end = lines.findIndex((line, i) => i >= start && FENCE.test(line));
  if (end < 0) return undefined;
  // A rule drawn inside a description is no fence when restrictions and another fence follow it.
  const next = fenceFrom(end + 1);
  const between = lines.slice(end + 1, Math.max(0, next));
  const isRule = lines.slice(start, end).map(fieldOn).findLast(Boolean) === "description" &&
    between.some((line) =>
      indentOf(line) === indent && /^\s*[a-z]/.test(line) && RESTRICTIONS.includes(fieldOn(line)!)
    ) &&
    !between.some((line) => /^\s*(```|#)/.test(line));
  return isRule ? next : end;
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

function dedent(lines: string[]): string[] {
  const indent = indentOf(lines.find((line) => /^\s*[^\s#]/.test(line)) ?? "");
  return lines.map((line) => line.slice(Math.min(indent, indentOf(line))));
}

type ReadYaml = (lines: string[]) => YamlResult;

function yamlReader(): ReadYaml {
  let room = MOST_YAML;
  return (lines) => {
    const text = lines.join("\n");
    if (text.length > room) return { error: `the frontmatter holds over ${MOST_YAML} characters of it`, line: 1 };
    room -= text.length;
    return tryYaml(text);
  };
}

function entriesOf(lines: string[], firstLine: number): Entry[] {
  const readYaml = yamlReader();
  let parsed: YamlResult | undefined;
  const whole = (): unknown => "value" in (parsed ??= readYaml(lines)) ? parsed.value : undefined;
  if (lines.find((line) => line.trim())?.startsWith("{")) {
    const value = whole();
    if (isFields(value)) return Object.entries(value).map(([key, value]) => ({ key, value, line: firstLine }));
    return [{
      key: "",
      line: firstLine,
      error: "the frontmatter starts with { but is not valid JSON or YAML",
      fatal: true,
    }];
  }
  const chunks = chunksOf(lines, firstLine);
  if (chunks.length > MOST_KEYS) {
    return [{ key: "", line: chunks[MOST_KEYS]!.line, error: `there are more than ${MOST_KEYS} keys`, fatal: true }];
  }
  return chunks.map((chunk) => {
    const entry = entryOf(chunk, readYaml);
    // An alias can only be read together with its anchor.
    const joint = entry.error ? whole() : undefined;
    return isFields(joint) && chunk.key in joint
      ? { key: chunk.key, line: chunk.line, value: joint[chunk.key] }
      : entry;
  });
}

function chunksOf(lines: string[], firstLine: number): Chunk[] {
  const chunks: Chunk[] = [];
  for (const [i, line] of lines.entries()) {
    const [, , , key, inline = ""] = KEY.exec(line) ?? [];
    const [open, indent] = [chunks.at(-1), indentOf(line)];
    const start = (key: string, inline: string): number =>
      chunks.push({
        key,
        line: firstLine + i,
        indent,
        inline,
        more: [],
        isFinished: /^[^|>{[&#"']|^(".*"|'.*'|\[.*\])$/.test(inline),
        hasRunOn: inline.lastIndexOf("<example>") > inline.lastIndexOf("</example>"),
      });
    // Text under a key that nobody reads would vanish without a word.
    const isStray = open ? open.key && !fieldMeant(open.key) && /^\w/.test(line) : /^\s*[^\s#]/.test(line);
    if (key !== undefined && startsEntry(key, indent, inline, open)) start(key, inline.trim());
    else if (isStray || restrictionWithoutColon(line)) start("", line);
    else if (open) {
      open.more.push(line);
      open.hasRunOn ||= /^[^\s#]/.test(line);
    }
  }
  return chunks;
}

function restrictionWithoutColon(line: string): string | undefined {
  const field = fieldMeant(KEY_WITHOUT_COLON.exec(line)?.[1] ?? "");
  return field && RESTRICTIONS.includes(field) ? field : undefined;
}

function isProse({ key }: Chunk): boolean {
  return PROSE_FIELDS.includes(fieldMeant(key) ?? "");
}

function startsEntry(key: string, indent: number, inline: string, open: Chunk | undefined): boolean {
  const field = fieldMeant(key);
  if (!open) return true;
  if (indent > open.indent) {
    // Where nothing can nest, this is a key that slipped to the right.
    if (isProse(open)) return RESTRICTIONS.includes(field ?? "") && (open.isFinished || !open.inline);
    return open.isFinished && (field !== undefined || !/^\S/.test(inline));
  }
  if (field !== undefined) return true;
  if (/^\S/.test(inline)) return false;
  if (!isProse(open) || key.toLowerCase() === "color") return true;
  const isPlain = !/^[|>"']/.test(open.inline);
  return !open.hasRunOn && !(isPlain && inline.trim() && SPEAKERS.test(key));
}

function entryOf(chunk: Chunk, readYaml: ReadYaml): Entry {
  const { key, line, inline, more } = chunk;
  if (!key) {
    const field = restrictionWithoutColon(inline);
    return field
      ? { key: field, line, error: "must be followed by a colon" }
      : { key, line, error: "this line is not a key with a value, so it is ignored" };
  }
  const isOneLine = more.every((text) => /^\s*(#|$)/.test(text));
  if (!fieldMeant(key)) return { key, line, value: inline };
  if (isProse(chunk) && /^[^|>"']/.test(inline)) return { key, line, value: proseOf(chunk) };
  if (isOneLine && /^(?!null$)[\w*][^#]*$/.test(inline) && !/^\*\w/.test(inline)) return { key, line, value: inline };

  const parsed = readYaml([`key: ${inline}`, ...more]);
  const read = "value" in parsed && isFields(parsed.value) && Object.keys(parsed.value).length === 1;
  const value = read ? (parsed.value as { key: unknown }).key : undefined;
  if (read && !(isProse(chunk) && typeof value === "object" && value !== null)) {
    return { key, line, value, lineOf: (at) => line + parsed.lineOf(["key", ...at]) - 1 };
  }
  if (isProse(chunk)) {
    return { key, line, value: proseOf(chunk).replace(/^[|>][+-]?\s*/, "").replace(/^(["'])(.*)\1$/s, "$2") };
  }
  const list = /tools$/i.test(key) ? looseListOf(chunk) : undefined;
  return list
    ? { key, line, value: list }
    : { key, line, error: `is not valid YAML${"error" in parsed ? `: ${parsed.error}` : ""}` };
}

/** Prose as typed: `#` starts no comment, lines of one paragraph are joined, and a literal `\n` breaks the line. */
function proseOf({ inline, more }: Chunk): string {
  const last = more.findLastIndex((line) => /^(\s+\S|[^\s#])/.test(line));
  const rest = more.slice(0, last + 1);
  const isWrapped = rest.every((line) => /^\s+[^\s<:-][^:]*$/.test(line));
  return [inline, ...rest.map((line) => line.trim())].join(isWrapped ? " " : "\n").replaceAll("\\n", "\n").trim();
}

/** A tool list that YAML refuses, such as `[*]` or items at uneven indents. An alias is not read here. */
function looseListOf({ inline, more }: Chunk): string[] | undefined {
  const items = [inline, ...more].map((line) => line.replace(/(^|\s)#.*/, "").trim()).filter(Boolean);
  if (items.some((item) => /(^|[\s[,])\*\w+\s*($|[,\]])/.test(item))) return undefined;
  if (items.every((item) => item.startsWith("-"))) return items.map((item) => item.slice(1));
  return items.length === 1 ? [items[0]!.replace(/^\[(.*)\]$/, "$1")] : undefined;
}
