import { basename, dirname, join } from "node:path";
import { exists, namesIn, readLoosely, tryStat } from "../../host/files.ts";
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
    if (isPropertyFile(path)) return [{ path, project: findTestedProject(folder, cwd) }];
    return tryStat(path)?.isDirectory ? findPropertyFiles(path, cwd) : [];
  });
}

/** A property that is never found would pass unseen, so a file of a similar name counts if it reads like one. */
function isPropertyFile(path: string): boolean {
  if (/^properties\.ya?ml$/.test(basename(path))) return true;
  const isSimilar = /^[^.].*\.ya?ml$/i.test(basename(path)) && /prop/i.test(basename(dirname(path)) + basename(path));
  return isSimilar && !!tryStat(path)?.isFile && /^[ -]+(never|always|dispatch):/m.test(readLoosely(path));
}
