import { join } from "node:path";
import { projectDirs } from "../host/config/config_dirs.ts";
import { WAIVER_FILE } from "./core/findings/waivers.ts";
import { exists } from "../host/files.ts";
import type { ProjectFiles } from "../host/config/project_files.ts";
import type { Diagnostic } from "../core/documents/diagnostic.ts";
import { parseWaivers } from "./core/findings/waiver_file.ts";
import { expiryWarning, isExpired } from "./core/findings/waivers.ts";
import { readText } from "../host/files.ts";

const MAX_WAIVER_FILE_BYTES = 2 ** 20;

/** Reads the waivers in the file at `path`, which its errors call `name`. */
export function readWaiverFile(path: string, name: string): ReturnType<typeof parseWaivers> {
  return parseWaivers(readText(path, name, MAX_WAIVER_FILE_BYTES), name);
}

/** The file's errors, and a warning for each waiver that has expired. */
export function lintWaiverFile(path: string, name: string): Diagnostic[] {
  const { listed, errors } = readWaiverFile(path, name);
  const expired = listed.filter(({ waiver }) => isExpired(waiver, Date.now()));
  return errors.concat(expired.map(({ waiver, line }) => ({
    path: name,
    line,
    severity: "warning",
    code: "waivers",
    message: expiryWarning(waiver),
    fix: "remove it, or give it a later date",
  })));
}

/** The project's waiver files, as paths in the checkout. */
export function findWaiverFiles(root: string, cwd: string, project: ProjectFiles): string[] {
  return projectDirs(root, cwd).map((dir) => join(dir, WAIVER_FILE)).filter((file) => exists(project.onDisk(file)));
}
