/** What `rules check`, `diff` and `audit` find, in the one shape that every format is made from. */
import { builtInTool } from "../../core/tools/table.ts";
import type { ToolCall } from "./delegation.ts";
import { within } from "../../core/permissions/paths.ts";
import type { Fields } from "../../core/data.ts";
import { EXIT } from "../../core/runs/events.ts";

export type RulesFormat = "text" | "json" | "markdown" | "github";

export interface RulesRow {
  /** Such as `allowed`, `denied`, `wider`, `narrower` or `unused`. */
  kind: string;
  /** Such as `main > reviewer > fixer`. */
  chain?: string;
  /** A call written as a rule, or the thing that changed. */
  call: string;
  reason: string;
  /** The line that is the cause. Its path is from the repository's root. */
  place?: { path: string; line: number };
  /** It makes the exit code 1. */
  fails: boolean;
  /** More keys for JSON. */
  details?: Fields;
}

export interface RulesAnswer {
  rows: RulesRow[];
  summary: string;
  /** Some of what was asked about could not be checked. The summary says what. */
  isIncomplete?: boolean;
  details?: Fields;
}

export function pickAnswerExitCode({ rows, isIncomplete }: RulesAnswer): number {
  return rows.some(({ fails }) => fails) ? EXIT.blocked : isIncomplete ? EXIT.untrusted : EXIT.success;
}

/** The place that a rule's or a hook's `origin` names, if that is a line of a file in the repository. */
export function parsePlace(origin: string, root: string): RulesRow["place"] {
  const [, file = "", line] = /^(.*):(\d{1,9})$/s.exec(origin) ?? [];
  const path = file.startsWith("/") && within(root, file);
  return path ? { path, line: Number(line) } : undefined;
}

/** A call as `rules check` takes it. As in a rule, a path outside the workspace starts with `//`. */
export function writeCall({ tool, input }: ToolCall, workspace: string): string {
  const { access, pathParameter, subjectParameter } = builtInTool(tool) ?? {};
  const value = input[access === "shell" ? "command" : pathParameter ?? subjectParameter ?? ""];
  if (typeof value !== "string" || !value) return tool;
  if (!pathParameter || !value.startsWith("/")) return `${tool}(${value})`;
  return `${tool}(${(within(workspace, value) ?? `/${value}`) || "."})`;
}
