/** Finds the named job, such as a workflow, that a prompt, a tool call or a script means. */
import { resolve } from "node:path";
import { say } from "../text/wording.ts";
import { oneLine } from "../text/plain.ts";
import { BadInput } from "../bad_input.ts";
import { findJobByName } from "../commands/names.ts";
import type { Config, NamedJob } from "../runs/config.ts";

/** `scriptPath` beats `name`, and is taken from `cwd`. */
export function findNamedJob(
  { namedJobs = [] }: Pick<Config, "namedJobs">,
  { name, scriptPath }: { name?: unknown; scriptPath?: unknown },
  cwd: string,
): NamedJob | undefined {
  if (!scriptPath) return findJobByName(namedJobs, String(name ?? "").trim());
  return namedJobs.find(({ path }) => resolve(cwd, path) === resolve(cwd, String(scriptPath)));
}

/** Throws `BadInput` if the job's file has a fault. */
export function requireRunnable(job: NamedJob | undefined): void {
  if (job?.problem) throw new BadInput(job.problem);
}

/** The jobs of a kind, as a model reads them. */
export function listNamedJobs({ namedJobs = [] }: Config, kind: string | undefined): string {
  const rows = namedJobs.filter((job) => job.kind === kind && !job.problem)
    .map(({ name, description }) => `- ${name}: ${oneLine(description)}`);
  return rows.join("\n") || say("noTools");
}
