import { dirname, join, resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { parseYaml } from "../../core/documents/yaml.ts";
import { type Case, readSuite } from "../../eval/core/suite.ts";
import { readText, realPath, tryStat, writeOutput } from "../../host/files.ts";
import type { Io } from "../io.ts";

export interface SuiteFile {
  path: string;
  /** The folder that the suite's paths are relative to. */
  dir: string;
  cases: Case[];
}

const MAX_SUITE_BYTES = 4 * 2 ** 20;

export function readSuiteFile(file: string, io: Io, name = file): SuiteFile {
  const given = resolve(io.cwd, file);
  const document = parseYaml(readText(given, name, MAX_SUITE_BYTES), name, "failsafe");
  if (!document.value) throw new BadInput(`${name}:1: the suite is empty; it needs a list of cases`);
  const cases = readSuite(document);
  // A pipe, such as <(deputy eval --mine), lies in no folder.
  if (!tryStat(given)?.isFile) return { path: given, dir: io.cwd, cases };
  const path = realPath(given);
  return { path, dir: dirname(path), cases };
}

/** Writes the bundled suite into the folder `dir`. */
export async function unpackBundledSuite(dir: string, io: Io): Promise<SuiteFile> {
  const { BUNDLED_FILES } = await import("../../eval/bundled_files.ts");
  for (const [path, text] of Object.entries(BUNDLED_FILES)) writeOutput(join(dir, path), text);
  return readSuiteFile(join(dir, "suite.yaml"), io, "the bundled suite");
}
