import { join } from "node:path";
import { exists, namesIn, tryStat } from "../../host/files.ts";
import { RECORDING } from "./cases.ts";
import { findTestedProject } from "./project.ts";
import { closest } from "../../core/text/spelling.ts";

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
    if (isPropertyFile(name)) return [{ path, project: findTestedProject(folder, cwd) }];
    return tryStat(path)?.isDirectory ? findPropertyFiles(path, cwd) : [];
  });
}

/** `properties.yaml`, and what was surely meant as one. A property that is never found would pass unseen. */
function isPropertyFile(name: string): boolean {
  const [, stem] = /^([^.].*)\.ya?ml$/i.exec(name) ?? [];
  return !!stem && (/propert(y|ies)/i.test(stem) || !!closest(stem, ["properties"]));
}
