import * as v from "npm:valibot@1.6.0";
import { basename, dirname, join, relative } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { within } from "../../core/permissions/paths.ts";
import { STRING_TABLE } from "../../core/definitions/mcp_servers.ts";
import { fields, readShape } from "../../core/documents/shape.ts";
import { parseYaml } from "../../core/documents/yaml.ts";
import { exists, namesIn, readText, tryStat, writeOutput } from "../../host/files.ts";
import { openJournal } from "../../run/journals.ts";
import type { Io } from "../io.ts";
import { findTestedProject } from "./project.ts";

const ARGS = v.pipe(
  v.array(v.pipe(v.union([v.string(), v.number()]), v.transform(String))),
  v.nonEmpty("must not be empty"),
);
const INSIDE = v.pipe(
  v.string(),
  v.check((path) => within("/p", join("/p", path)) !== undefined, "must be a path inside the project"),
);
const PLAN = fields(v.strictObject({
  args: ARGS,
  env: v.optional(STRING_TABLE, {}),
  git: v.optional(v.boolean(), false),
  include: v.optional(v.array(INSIDE)),
  later: v.optional(v.array(fields(v.strictObject({ args: ARGS, script: v.optional(v.string()) }))), []),
}));

/** A `case.yaml`. */
export type Plan = v.InferOutput<typeof PLAN>;

export interface GoldenCase {
  name: string;
  dir: string;
  /** The folder whose agents and settings are under test. */
  project: string;
  /** Absent for a case that is a recording. */
  plan?: Plan;
}

export const RECORDING = "recording.jsonl";
const PARTS = ["script.yaml", "expected.txt", "workspace"];

/** The cases in a folder and below it, by name. */
export function findCases(folder: string, cwd: string): GoldenCase[] {
  const walk = (dir: string): GoldenCase[] => {
    const found = { name: relative(folder, dir) || basename(dir), dir, project: projectOfCase(dir, cwd) };
    const path = join(dir, "case.yaml");
    if (exists(path)) return [{ ...found, plan: readShape(PLAN, parseYaml(readText(path), path)) }];
    if (exists(join(dir, RECORDING))) return [found];
    if (PARTS.some((part) => exists(join(dir, part)))) {
      throw new BadInput(`${dir} looks like a golden case, but has no case.yaml`);
    }
    return namesIn(dir).map((name) => join(dir, name)).filter((inner) => tryStat(inner)?.isDirectory).flatMap(walk);
  };
  return walk(folder);
}

/** A `.claude` in the case's own folder does not count. */
function projectOfCase(dir: string, cwd: string): string {
  return findTestedProject(dir, cwd, dirname(dir));
}

export function caseFromRecording(reference: string, folder: string, io: Io): GoldenCase {
  const { path } = openJournal(reference, io.cwd, io.env);
  const name = basename(reference).replace(/\.jsonl$/, "");
  const dir = join(folder, name);
  if (exists(dir)) throw new BadInput(`${dir} exists; rename the recording, or remove that case`);
  writeOutput(join(dir, RECORDING), "");
  Deno.copyFileSync(path, join(dir, RECORDING));
  return { name, dir, project: projectOfCase(dir, io.cwd) };
}
