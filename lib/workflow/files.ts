/** Finds and reads workflow scripts. They are configuration, so the project's come from the trusted ref if there is one. */
import { basename, join } from "node:path";
import { isOn } from "../core/settings/variables.ts";
import { BadInput } from "../core/bad_input.ts";
import { within } from "../core/permissions/paths.ts";
import { listsName } from "../core/permissions/rule.ts";
import { byRule, rulesWithSpecifier, wholeToolRule } from "../core/permissions/scope.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { getOrInsert } from "../core/data.ts";
import { exists, readText, realPath } from "../host/files.ts";
import { type Diagnostic, formatDiagnostic, isError, toDiagnostic } from "../core/documents/diagnostic.ts";
import { describeConfigSource, type NamedJob } from "../core/runs/config.ts";
import { listConfigFolder } from "../host/undecoded_names.ts";

export interface WorkflowFile {
  path: string;
  /** Where to read it. */
  onDisk: string;
  plugin?: string;
}

interface ReadWorkflow {
  job: NamedJob;
  agentTypes: { type: string; line: number }[];
  diagnostics: Diagnostic[];
}

/** As in Claude Code, only `.js` files count, and no subfolder does. */
export function listScriptNames(folder: string): string[] {
  return listConfigFolder(folder, ({ name }) => name.endsWith(".js") && !name.startsWith(".")).map(({ name }) => name);
}

/** From the weakest to the strongest. */
export function listWorkflowFiles({ configDirs }: LoadedConfig): WorkflowFile[] {
  return configDirs.flatMap(({ dir, files, plugin }) => {
    const folder = join(dir, "workflows");
    return listScriptNames(files.onDisk(folder)).map((name) => join(folder, name))
      .map((path) => ({ path, onDisk: files.onDisk(path), plugin }));
  });
}

/** The scripts that a run can name. A nearer folder's hides another of its name. */
export async function readWorkflows(loaded: LoadedConfig): Promise<NamedJob[]> {
  const read = await readWorkflowFiles(listWorkflowFiles(loaded), loaded.sources.cwd);
  return [...new Map(read.map(({ job }) => [job.name, applyBans(job, loaded)])).values()];
}

/** The script of a file that the user names. One in the repository is read as the rest of its configuration is. */
export async function readGivenFile(given: string, loaded: LoadedConfig): Promise<NamedJob> {
  const { root, project, source, sources } = loaded;
  // A link from outside must not lead into the work tree.
  const path = within(root, given) === undefined && exists(given) ? realPath(given) : given;
  await project.provide(path);
  const onDisk = project.onDisk(path);
  if (!exists(onDisk)) {
    throw new BadInput(`${given}: there is no such file${onDisk === path ? "" : `; ${describeConfigSource(source)}`}`);
  }
  return loaded.secrets.redactAll(applyBans((await readWorkflowFile({ path, onDisk }, sources.cwd)).job, loaded));
}

/** Two scripts of one name in one folder are a fault, since either may be meant. Paths below `cwd` are taken from it. */
export async function readWorkflowFiles(files: readonly WorkflowFile[], cwd?: string): Promise<ReadWorkflow[]> {
  const read = await Promise.all(files.map((file) => readWorkflowFile(file, cwd)));
  const firstPaths = new Map<string, string>();
  return read.map((one) => {
    const { name, path } = one.job;
    const first = getOrInsert(firstPaths, join(path, "..", name), () => path);
    if (first === path) return one;
    const clash: Diagnostic = {
      path,
      line: 1,
      severity: "error",
      code: "workflow",
      message: `${first} is named ${name} too`,
    };
    return { ...one, job: { ...one.job, problem: formatDiagnostic(clash) }, diagnostics: [...one.diagnostics, clash] };
  });
}

/** A script that gives no name is known by its file's. */
async function readWorkflowFile({ path: absolute, onDisk, plugin }: WorkflowFile, cwd?: string): Promise<ReadWorkflow> {
  const { parseScript } = await import("./core/script.ts");
  const path = (cwd && within(cwd, absolute)) || absolute;
  let parsed: ReturnType<typeof parseScript>;
  try {
    // JavaScript ends a line at a lone carriage return, but the interpreter counts only line feeds.
    parsed = parseScript(readText(onDisk, path).replace(/\r(?!\n)/g, "\n"), path);
  } catch (error) {
    parsed = { agentTypes: [], diagnostics: [toDiagnostic(error, "workflow")] };
  }
  const { script, guessedName, agentTypes, diagnostics } = parsed;
  const name = script?.name ?? guessedName ?? basename(path, ".js");
  const job = {
    kind: "workflow",
    name: plugin ? `${plugin}:${name}` : name,
    description: [script?.description, script?.whenToUse].filter(Boolean).join(" "),
    path,
    source: script?.source ?? "",
    ...!script && { problem: diagnostics.filter(isError).map(formatDiagnostic).join("\n") },
  };
  return { job, agentTypes, diagnostics };
}

/**
 * A switch in any layer turns workflows off, so that no file can undo another's. A deny rule against a workflow holds
 * however it is started, by another script too.
 */
function applyBans(job: NamedJob, { layers, providerEnv, config }: LoadedConfig): NamedJob {
  const [place] = [
    ...layers.flatMap(({ settings, origin }) => settings.disableWorkflows ? origin(["disableWorkflows"]) : []),
    ...layers.flatMap(({ settings, origin }) => settings.enableWorkflows === false ? origin(["enableWorkflows"]) : []),
    ...isOn(providerEnv.CLAUDE_CODE_DISABLE_WORKFLOWS) ? ["CLAUDE_CODE_DISABLE_WORKFLOWS"] : [],
  ];
  if (place) return { ...job, problem: `${place}: workflows are switched off` };
  const { deny } = config.policy;
  const rule = wholeToolRule(deny, "Workflow") ??
    rulesWithSpecifier(deny, ["Workflow"]).find(({ specifier }) => listsName(specifier, job.name));
  return rule ? { ...job, problem: `${job.path}: ${byRule("deny", rule).reason}` } : job;
}
