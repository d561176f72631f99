/** What in a configuration stops a review from starting. `lint` and the review of a change to it both ask here. */
import { refuseUnsupportedHooks } from "../core/agents/hook_limits.ts";
import { definitionNamed } from "../core/agents/named.ts";
import { mainProfile } from "../core/agents/profile.ts";
import { findMissingSkills } from "../core/agents/skills.ts";
import { BadInput } from "../core/bad_input.ts";
import { type Diagnostic, isError, toDiagnostic } from "../core/documents/diagnostic.ts";
import type { Options } from "../core/runs/options.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { assignReviewers } from "./core/parts/reviewer_paths.ts";
import { resolveReviewPolicy, type ReviewChoices } from "./core/policy.ts";
import { listReviewRoutes } from "./core/routes.ts";
import { readReviewSettings } from "./core/settings.ts";
import { byGlob } from "./exclusions.ts";
import { REVIEW_JOB } from "./job_kind.ts";
import { findWaiverFiles, lintWaiverFile } from "./waiver_files.ts";

export type GateChoices = ReviewChoices & { options?: Options };

/** The errors and warnings of a loaded configuration. With a review's `options`, also what forbids that very run. */
export async function findConfigFaults(
  loaded: LoadedConfig,
  { options, ...choices }: GateChoices = {},
): Promise<Diagnostic[]> {
  const { config, layers, root, project, sources } = loaded;
  const faults = [...loaded.diagnostics, ...await loaded.instructions.lateFaults()];
  const check = (step: () => unknown): void => {
    try {
      step();
    } catch (error) {
      faults.push(...toFaults(error));
    }
  };
  const { reviewers: { value: reviewers, origin }, exclude, verify } = resolveReviewPolicy(
    choices,
    readReviewSettings(layers),
  );
  for (const name of reviewers) {
    check(() => {
      const definition = definitionNamed(name, origin, config);
      faults.push(...findMissingSkills(definition, config, "error"));
      assignReviewers([definition], definition);
    });
  }
  for (const glob of exclude) check(() => byGlob(glob));
  for (const file of findWaiverFiles(root, sources.cwd, project)) {
    check(() => faults.push(...lintWaiverFile(project.onDisk(file), file)));
  }
  if (options && !faults.some(isError)) {
    const main = mainProfile(undefined, options, config).route;
    check(() => refuseUnsupportedHooks(config, REVIEW_JOB, reviewers));
    check(() => listReviewRoutes({ job: { reviewers, verify, parts: [] }, config, sources }, main));
  }
  return faults;
}

/** A `BadInput` as a diagnostic. One that names no line has what precedes its colon as its path, such as a flag. */
export function toFaults(error: unknown): Diagnostic[] {
  if (!(error instanceof BadInput)) throw error;
  return error.message.split("\n").map((line) =>
    toDiagnostic(new BadInput(/^[^:]+:\d+: /.test(line) ? line : placeAtFirstLine(line)), "settings")
  );
}

function placeAtFirstLine(message: string): string {
  return /^[^:]+: /.test(message) ? message.replace(": ", ":1: ") : `settings:1: ${message}`;
}
