import { BadInput } from "../../core/bad_input.ts";
import { lintCommand } from "../../core/agents/lint_command.ts";
import { compareText } from "../../core/data.ts";
import { chooseDefinitions } from "../../core/definitions/catalog.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import { isReviewer, lintDefinition } from "../../core/agents/lint.ts";
import { findMissingSkills } from "../../core/agents/skills.ts";
import { type Diagnostic, formatDiagnostic, isError, toDiagnostic } from "../../core/documents/diagnostic.ts";
import { EXIT } from "../../core/runs/events.ts";
import { plural, safeJson } from "../../core/text/plain.ts";
import { readAgentFile } from "../../host/config/agent_files.ts";
import { Commands } from "../../host/config/commands.ts";
import { readReviewSettings } from "../../review/core/settings.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { inspectConfig } from "../../run/with_config.ts";
import { listWorkflowFiles } from "../../workflow/files.ts";
import { lintWorkflows } from "../../workflow/lint.ts";
import { sortPaths } from "../lint_paths.ts";
import type { LoadedConfig } from "../../host/config/load.ts";
import { findConfigFaults } from "../../review/config_faults.ts";
import { lintWaiverFile } from "../../review/waiver_files.ts";
import { readSourceFlags, type SharedFlags } from "../flags.ts";
import { emptyOutputs, type FormatFlags, parseOutputFlags, writeOutputs } from "../outputs.ts";
import { renderCiReport } from "../../review/formats/render.ts";
import type { CiReport, Format } from "../../review/formats/ci_report.ts";
import type { Io } from "../io.ts";
import { shortPath } from "../text.ts";

export async function lint(
  io: Io,
  paths: string[],
  flags: SharedFlags & FormatFlags & { strict?: boolean },
): Promise<number> {
  const outputs = parseOutputFlags(flags, io, paths);
  emptyOutputs(outputs);
  const found = await readFiles(paths, flags, io);
  // A fault that is reported both as a warning and as an error is listed once, as the error.
  const diagnostics = [
    ...new Map(found.diagnostics.map((one) => [formatDiagnostic({ ...one, severity: "error" }), one])).values(),
  ]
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
    errors: [],
    skipped: [],
  };
  const render = (format: Format): string =>
    format === "json" ? safeJson({ diagnostics }, 2) : renderCiReport(report, format);
  io.out(render(flags.format));
  writeOutputs(outputs, render);
  return diagnostics.some(blocks) ? EXIT.blocked : EXIT.success;
}

/** The agents that load, and the faults of all files. */
interface Found {
  definitions: Definition[];
  diagnostics: Diagnostic[];
}

/** Settings that cannot be loaded are an error like any other, though nothing else can then be checked. */
async function readFiles(paths: string[], flags: SharedFlags, io: Io): Promise<Found> {
  const sources = readSourceFlags(flags, io);
  return await inspectConfig(sources, io.env, JOB_KINDS, async (loaded) => {
    const { definitions, diagnostics } = await (paths.length ? readPaths(paths, loaded, io) : readAll(loaded));
    return {
      definitions,
      diagnostics: definitions.flatMap((one) => lintDefinition(one, loaded.config)).concat(diagnostics),
    };
  }).catch((error) => ({ definitions: [], diagnostics: [toDiagnostic(error, "settings")] }));
}

async function readAll(loaded: LoadedConfig): Promise<Found> {
  const { config, commands, layers } = loaded;
  const reviewers = config.definitions.filter((one) => isReviewer(one, readReviewSettings(layers).reviewers?.value));
  return {
    definitions: config.definitions.filter(({ source }) => source !== "bundled"),
    diagnostics: [
      ...await findConfigFaults(loaded),
      ...reviewers.flatMap((one) => findMissingSkills(one, config, "error")),
      ...commandDiagnostics(commands, config),
      ...await lintWorkflows(listWorkflowFiles(loaded), config),
    ],
  };
}

/** Faults in slash commands and skills. The agents that they name are checked only when `config` is given. */
function commandDiagnostics(commands: Commands, config?: LoadedConfig["config"]): Diagnostic[] {
  return commands.skills.flatMap(({ names }) => {
    const { path, command, diagnostics } = commands.parse(names[0]!);
    return [...diagnostics, ...config ? lintCommand(command, path, config) : []];
  });
}

async function readPaths(paths: string[], { instructions, config }: LoadedConfig, io: Io): Promise<Found> {
  const sorted = sortPaths(paths, io.cwd);
  // Each is read alone, so that none hides another of the same name.
  const commandSets = await Promise.all([
    ...sorted.commands.map((path) => Commands.at(path, "commands")),
    ...sorted.skills.map((path) => Commands.at(path, "skills")),
  ]);
  const hasInstructions = sorted.rules.length || sorted.instructions.length || sorted.projects.length;
  const hasFiles = sorted.agents.length || sorted.waivers.length || sorted.workflows.length || hasInstructions;
  if (!hasFiles && !commandSets.some(({ skills }) => skills.length)) {
    throw new BadInput(`there is no agent file (*.md), command, skill, rule or workflow in ${paths.join(", ")}`);
  }
  const parsed = await Promise.all([...new Set(sorted.agents)].map((path) => readAgentFile({ path })));
  const definitions = parsed.flatMap(({ definition }) => definition ?? []);
  return {
    definitions,
    diagnostics: [
      ...parsed.flatMap(({ diagnostics }) => diagnostics),
      ...chooseDefinitions([definitions]).diagnostics,
      ...commandSets.flatMap((commands) => [...commands.diagnostics, ...commandDiagnostics(commands)]),
      ...await instructions.findFaults(sorted),
      ...await lintWorkflows(sorted.workflows.map((path) => ({ path, onDisk: path })), config, definitions),
      ...sorted.waivers.flatMap((file) => lintWaiverFile(file, file)),
    ],
  };
}
