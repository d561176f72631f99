import { dirname, join } from "node:path";
import { within } from "../../core/permissions/paths.ts";
import { exists, namesIn, repositoryRoot, statOf } from "../../host/files.ts";
import { RECORDING } from "./cases.ts";

export interface PropertyFile {
  path: string;
  /** The folder whose agents and settings it is about. */
  project: string;
}

/** The properties files in a folder and below it. Those in a golden case are that case's own data. */
export function findPropertyFiles(folder: string, cwd: string): PropertyFile[] {
  if (["case.yaml", RECORDING].some((name) => exists(join(folder, name)))) return [];
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (/^properties\.ya?ml$/.test(name)) return [{ path, project: projectOf(folder, cwd) }];
    return statOf(path)?.isDirectory ? findPropertyFiles(path, cwd) : [];
  });
}

/** The nearest folder that has a `.claude`, or else the top of the repository or the current directory. */
function projectOf(folder: string, cwd: string): string {
  const top = repositoryRoot(folder) ?? (within(cwd, folder) ? cwd : dirname(folder));
  let project = folder;
  while (within(top, project) && !exists(join(project, ".claude"))) project = dirname(project);
  return project;
}
