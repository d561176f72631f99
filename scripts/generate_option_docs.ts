/** Writes the manual's tables of flags and options from `OPTION_ROWS`, each between its two markers. */
import { resolve } from "node:path";
import { listFlags } from "../lib/cli/flags.ts";
import type { FlagGroup } from "../lib/core/runs/options.ts";
import { PROGRAM_ROWS } from "../lib/library/sdk/check_options.ts";

export const PAGES: string[] = ["reference", "library"].map((name) =>
  resolve(import.meta.dirname ?? "", `../docs/${name}.md`)
);

function renderTable(headings: string[], rows: string[][]): string {
  return [headings, headings.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`).join("\n");
}

function renderFlags(group: FlagGroup): string {
  const rows = listFlags(group).map(({ flags, description, variadic }) => {
    const [, names = flags, value = ""] = /^(.+?) ([<[].*)$/.exec(flags) ?? [];
    const operand = variadic ? "…" : value.replace(/[<>]/g, "").toUpperCase();
    return [`\`${`${names.replaceAll(", ", "`, `")} ${operand}`.trim()}\``, description];
  });
  return renderTable(["Flag", "Meaning"], rows);
}

function renderOptions(): string {
  const rows = [...PROGRAM_ROWS].map(([name, { own, flag, help, programHelp }]) => [
    `\`${name}\`${own ? " (own)" : ""}`,
    flag?.replace(/^(?:.*, )?(\S+).*/, "`$1`") ?? "",
    programHelp ?? help,
  ]);
  return renderTable(["Option", "Flag", "Meaning"], rows);
}

const BLOCKS: Record<string, string> = {
  config: renderFlags("config"),
  rules: renderFlags("rules"),
  tools: renderFlags("tools"),
  session: renderFlags("session"),
  run: renderFlags("run"),
  query: renderOptions(),
  loadProject: `${[...PROGRAM_ROWS].filter(([, row]) => row.project).map(([name]) => `\`${name}\``).join(", ")}.`,
};

/** The page with today's tables, not yet formatted. */
export function fillTables(page: string): string {
  return page.replace(/(<!-- options: (\w+) -->)[^]*?(<!-- end -->)/g, (_, start, name, end) => {
    if (!BLOCKS[name]) throw new Error(`there is no table called ${name}`);
    return [start, BLOCKS[name], end].join("\n\n");
  });
}

if (import.meta.main) {
  for (const path of PAGES) Deno.writeTextFileSync(path, fillTables(Deno.readTextFileSync(path)));
  new Deno.Command(Deno.execPath(), { args: ["fmt", ...PAGES] }).outputSync();
}
