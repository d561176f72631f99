// Reads a file of `.claude/rules`. `paths` is read without the YAML parser: people leave patterns such as `*.ts`
// unquoted, which YAML refuses, and a project may have a thousand rules to read before it starts.

import ignore from "npm:ignore@7.0.18";
import { patternsIn } from "../documents/glob_list.ts";
import { expandBraces } from "../permissions/paths.ts";

export interface RuleFile {
  /** The text below the frontmatter, after a blank line for each line above it, so that its lines keep their numbers. */
  body: string;
  /** Gitignore patterns. Without any, the rule always applies. */
  paths: string[];
  warning?: { line: number; message: string };
}

const FENCE = /^\s*---+\s*$/;
const KEY = /^\s*["']?([A-Za-z][\w-]*)["']?\s*:(.*)$/;
/** What other tools call `paths`, and slips of the hand. */
const OTHER_NAMES = ["path", "glob", "globs", "applyto"];

export function parseRuleFile(text: string): RuleFile {
  const lines = text.split("\n");
  const start = lines.findIndex((line) => line.trim());
  if (!FENCE.test(lines[start] ?? "")) return { body: text, paths: [] };
  const end = lines.findIndex((line, i) => i > start && FENCE.test(line));
  if (end < 0) {
    const message = "nothing closes the frontmatter, so the whole file always applies";
    return { body: text, paths: [], warning: { line: start + 1, message } };
  }
  const keys = lines.slice(0, end).map((line) => KEY.exec(line)?.[1]?.toLowerCase());
  // The fences are dividers around prose.
  if (end > start + 1 && !keys.some(Boolean)) return { body: text, paths: [] };
  const body = "\n".repeat(end + 1) + lines.slice(end + 1).join("\n");
  const at = keys.indexOf("paths");
  if (at < 0) {
    const other = keys.findIndex((key) => OTHER_NAMES.includes(key ?? ""));
    const message = `${keys[other]} has no effect, so the rule always applies; write paths`;
    return { body, paths: [], ...other >= 0 && { warning: { line: other + 1, message } } };
  }
  const next = keys.findIndex((key, i) => key && i > at);
  const entry = lines.slice(at, next < 0 ? end : next);
  const paths = patternsIn(entry.map((line, i) => i ? line : line.replace(KEY, "$2")));
  return { body, paths: paths.every((path) => path === "**") ? [] : paths };
}

/** Whether a path, relative to the folder that the rule belongs to, fits `paths`. */
export function compileRulePaths(paths: readonly string[]): (path: string) => boolean {
  const patterns = ignore({ allowRelativePaths: true }).add(paths.flatMap((path) => expandBraces(path)));
  return (path) => patterns.ignores(path);
}
