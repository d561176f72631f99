import { join } from "node:path";
import { exists, namesIn, tryStat } from "../../host/files.ts";
import { RECORDING } from "./cases.ts";
import { findTestedProject } from "./project.ts";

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
    if (/^properties\.ya?ml$/.test(name)) return [{ path, project: findTestedProject(folder, cwd) }];
    return tryStat(path)?.isDirectory ? findPropertyFiles(path, cwd) : [];
  });
}
