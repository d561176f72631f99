import { quote } from "../core/data.ts";

import { BadInput } from "../core/bad_input.ts";

import { suggestName } from "../core/agents/named.ts";

import { describeConfigSource, type NamedJob } from "../core/runs/config.ts";

import { findNamedJob, requireRunnable } from "../core/agents/named_jobs.ts";

import { readGivenFile } from "./files.ts";

import { WORKFLOW_JOB, type WorkflowJob } from "./job_kind.ts";

import type { LoadedConfig } from "../host/config/load.ts";

import type { Result } from "../core/runs/events.ts";

import type { RunContext } from "../run/context.ts";

import { type RunRequest, startRun } from "../run/start.ts";

export interface WorkflowRequest extends Omit<RunRequest, "kind" | "job"> {
  /** A workflow's name, or the absolute path of a script. */
  script: { name: string } | { path: string };
  args: unknown;
}

/** Starts a run of one workflow. Throws `BadInput` if there is no such script, or if it has a fault. */
export function startWorkflow({ script, args, ...request }: WorkflowRequest, context: RunContext): Promise<Result> {
  const makeJob = async (loaded: LoadedConfig): Promise<WorkflowJob> => {
    const found = "path" in script ? await readGivenFile(script.path, loaded) : requireNamed(script.name, loaded);
    requireRunnable(found);
    return { kind: "workflow", script: "path" in script ? found : found.name, args };
  };
  return startRun({ ...request, kind: WORKFLOW_JOB, job: makeJob, withNamedJobs: true }, context);
}

function requireNamed(name: string, { config, source, sources }: LoadedConfig): NamedJob {
  const found = findNamedJob(config, { name }, sources.cwd);
  if (found) return found;
  const known = config.namedJobs?.map((job) => job.name) ?? [];
  const hint = known.length ? suggestName(name, known) : "none is in .claude/workflows";
  const where = source.kind === "work-tree" ? "" : ` (${describeConfigSource(source)})`;
  throw new BadInput(`there is no workflow ${quote(name)}${where}; ${hint}`);
}
