import { loggable, oneLine, safeJson } from "../../core/text/plain.ts";
import type { EvalResult } from "../../eval/core/result.ts";
import { markdownLine } from "../../core/text/markdown_tree.ts";
import { table } from "../text.ts";
import type { EvalFormat } from "./flags.ts";
import { evalPage } from "./page.ts";
import * as words from "./words.ts";

export function renderEval(result: EvalResult, format: EvalFormat): string {
  return { text, markdown, html: evalPage, json: safeJson }[format](result);
}

function caseRow(one: EvalResult["cases"][number], renderName = (name: string): string => name): string[] {
  return [renderName(oneLine(one.name)), words.classifyCase(one), ...words.renderFigures(one)];
}

function text(result: EvalResult): string {
  const comparison = result.baseline && words.comparisonLines(result.baseline).map((line) => `  ${oneLine(line)}\n`);
  const rows = result.cases.map((one) => {
    const sessions = one.runs.flatMap((run) => run.journal && run.session_id?.slice(0, 8) || []);
    return [...caseRow(one), sessions.join(" ")];
  });
  const blocks = [
    table([[...words.CASES_HEAD, "Sessions"], ...rows]),
    table([words.TOTALS_HEAD, ...words.totalsRows(result)]),
    comparison && `Against the baseline\n${comparison.join("")}`,
    `${words.renderEvalTitle(result)}: ${words.describeScope(result).join(", ")}\n`,
  ];
  return loggable(blocks.filter(Boolean).join("\n"));
}

function markdown(result: EvalResult): string {
  const row = (cells: string[]): string => `| ${cells.join(" | ")} |\n`;
  const grid = (head: string[], rows: string[][]): string => [head, head.map(() => "---"), ...rows].map(row).join("");
  const list = (title: string, lines: string[]): string =>
    lines.length ? `### ${title}\n\n${lines.map((line) => `- ${markdownLine(line)}\n`).join("")}` : "";
  // Even inside a code span, a bar ends a cell.
  const cell = (name: string): string => markdownLine(name).replace(/(?<!\\)\|/g, "\\|");
  const blocks = [
    `## ${words.renderEvalTitle(result)}\n\n${markdownLine(words.describeScope(result).join(", "))}\n`,
    grid(words.TOTALS_HEAD, words.totalsRows(result)),
    list("Against the baseline", result.baseline ? words.comparisonLines(result.baseline) : []),
    list("Unfinished", words.errorLines(result)),
    grid(words.CASES_HEAD, result.cases.map((one) => caseRow(one, cell))),
  ];
  return loggable(blocks.filter(Boolean).join("\n"));
}
