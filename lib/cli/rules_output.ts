/** Writes the answer of a `rules` command in each of its formats. */
import { renderGithubCommand } from "../review/formats/github_command.ts";
import { brief, loggable, oneLine, printable, safeJson } from "../core/text/plain.ts";
import { pickAnswerExitCode, type RulesAnswer, type RulesFormat, type RulesRow } from "../rules/core/answer.ts";

/** A longer cell would push the reasons of all other rows off the screen. */
const MAX_PADDING = 48;
const MAX_CELL_CHARS = 1000;
/** A comment or a job's summary has a limit on its size. */
const MAX_MARKDOWN_ROWS = 100;

export async function renderRulesAnswer(answer: RulesAnswer, format: RulesFormat, command: string): Promise<string> {
  const { rows, summary, details } = answer;
  if (format === "json") {
    const plain = rows.map(({ details, ...row }) => ({ ...row, ...details }));
    return safeJson({ ok: !pickAnswerExitCode(answer), summary, ...details, rows: plain }, 2);
  }
  if (format === "markdown") return await renderMarkdown(answer, command);
  const lines = format === "text" ? renderColumns(rows) : rows.map((row) => renderAnnotation(row, command));
  return [...lines, loggable(summary)].map((line) => `${line}\n`).join("");
}

function listCells({ kind, chain = "", call, reason }: RulesRow): string[] {
  // A command's line breaks matter, so they are shown and not joined.
  return [kind, chain, call.replaceAll("\n", "\\n"), reason].map((cell) => brief(printable(cell), MAX_CELL_CHARS));
}

function renderColumns(rows: readonly RulesRow[]): string[] {
  const table = rows.map(listCells);
  const widths = [0, 1, 2].map((column) =>
    table.reduce((most, cells) => Math.max(most, Math.min(MAX_PADDING, cells[column]?.length ?? 0)), 0)
  );
  return table.map((cells) => loggable(cells.map((cell, i) => cell.padEnd(widths[i] ?? 0)).filter(Boolean).join("  ")));
}

function renderAnnotation(row: RulesRow, command: string): string {
  const { place, fails } = row;
  const properties = { file: place?.path, line: place?.line, title: `deputy rules ${command}` };
  return renderGithubCommand(fails ? "error" : "notice", properties, listCells(row).filter(Boolean).join("  "));
}

async function renderMarkdown({ rows, summary }: RulesAnswer, command: string): Promise<string> {
  const { inlineCode, list, paragraph, strong, text, writeMarkdown } = await import("../core/text/markdown_tree.ts");
  const shown = rows.toSorted((a, b) => Number(b.fails) - Number(a.fails)).slice(0, MAX_MARKDOWN_ROWS);
  const items = shown.map(listCells).map(([kind = "", chain, call = "", reason]) =>
    paragraph(strong(text(kind)), text(chain ? ` ${chain}: ` : " "), inlineCode(call), text(` ${reason}`))
  );
  return writeMarkdown([
    paragraph(strong(text(`deputy rules ${command}:`)), text(` ${oneLine(summary)}`)),
    ...items.length ? [list(items)] : [],
    ...rows.length > shown.length
      ? [paragraph(text(`${rows.length - shown.length} more are in the other formats.`))]
      : [],
  ]);
}
