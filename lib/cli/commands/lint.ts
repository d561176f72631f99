import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { lintCommand } from "../../core/commands/lint.ts";
import { compareText } from "../../core/data.ts";
import { chooseDefinitions } from "../../core/definitions/catalog.ts";
import { lintDefinition } from "../../core/definitions/lint.ts";
import { type Diagnostic, formatDiagnostic, isError } from "../../core/documents/diagnostic.ts";
import { EXIT } from "../../core/runs/events.ts";
import { agentFilesIn, readAgentFile } from "../../host/config/agent_files.ts";
import type { LoadedConfig } from "../../host/config/load.ts";
import { exists, statOf } from "../../host/files.ts";
import type { SharedFlags } from "../flags.ts";
import { type FormatFlags, outputsOf, writeOutputs } from "../formats/outputs.ts";
import { renderCiReport } from "../formats/render.ts";
import type { CiReport, Format } from "../formats/ci_report.ts";
import type { Io } from "../io.ts";
import { plural, safeJson, shortPath } from "../text.ts";
import { readConfig } from "./agents.ts";

export async function lint(
  io: Io,
  paths: string[],
  flags: SharedFlags & FormatFlags & { strict?: boolean },
): Promise<number> {
  const outputs = outputsOf(flags, io);
  const loaded = await readConfig(flags, io);
  const found = paths.length
    ? await readPaths(paths, io)
    : { ...loaded, definitions: loaded.config.definitions.filter(({ source }) => source !== "bundled") };
  const diagnostics = found.diagnostics.concat(
    found.definitions.flatMap((definition) => lintDefinition(definition, loaded.config)),
    paths.length ? [] : commandDiagnostics(loaded),
  )
    .map((one) => ({ ...one, path: shortPath(one.path, io) }))
    .sort((a, b) => compareText(a.path, b.path) || a.line - b.line);
  const blocks = (one: Diagnostic): boolean => isError(one) || !!flags.strict;
  const errors = diagnostics.filter(isError).length;
  const counts = `${plural(errors, "error")}, ${plural(diagnostics.length - errors, "warning")}`;
  const report: CiReport = {
    command: "lint",
    headline: `${plural(found.definitions.length, "agent")} loaded: ${counts}.`,
    annotations: diagnostics.map((one) => ({
      file: one.path,
      line: one.line,
      severity: one.severity,
      rule: one.code,
      message: `${one.message}${one.fix ? `; ${one.fix}` : ""} [${one.code}]`,
      blocks: blocks(one),
    })),
    rejections: [],
    errors: [],
    skipped: [],
  };
  const render = (format: Format): string =>
    format === "json" ? safeJson({ diagnostics }, 2) : renderCiReport(report, format);
  io.out(render(flags.format));
  writeOutputs(outputs, render);
  return diagnostics.some(blocks) ? EXIT.blocked : EXIT.success;
}

/** What a run finds only when it runs a command, less what it has said already. */
function commandDiagnostics({ config, commands, diagnostics: known }: LoadedConfig): Diagnostic[] {
  const said = new Set(known.map(formatDiagnostic));
  return config.skills.flatMap(({ names }) => {
    const { path, command, diagnostics } = commands.parse(names[0]!);
    return [...diagnostics, ...lintCommand(command, path, config)];
  }).filter((one) => !said.has(formatDiagnostic(one)));
}

async function readPaths(
  paths: string[],
  io: Io,
): Promise<Pick<LoadedConfig, "diagnostics"> & Pick<LoadedConfig["config"], "definitions">> {
  const files = paths.flatMap((given) => {
    const path = resolve(io.cwd, given);
    if (!exists(path)) throw new BadInput(`${given}: there is no such file or folder`);
    // A project's or a plugin's folder stands for the agents in it, not for all its Markdown.
    return agentFilesIn([`${path}/.claude/agents`, `${path}/agents`].find((dir) => statOf(dir)?.isDirectory) ?? path);
  });
  if (!files.length) throw new BadInput(`there is no agent file (*.md) in ${paths.join(", ")}`);
  const parsed = await Promise.all([...new Set(files)].map((path) => readAgentFile({ path })));
  const definitions = parsed.flatMap(({ definition }) => definition ?? []);
  return {
    definitions,
    diagnostics: parsed.flatMap(({ diagnostics }) => diagnostics).concat(chooseDefinitions([definitions]).diagnostics),
  };
}
