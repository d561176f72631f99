import type { Job, JobRules } from "../core/runs/job.ts";
import type { RunningAgent } from "./agent.ts";
import type { JobEnding } from "./result.ts";
import type { Run } from "./run.ts";

/** A kind of job, as far as a session needs it. */
export interface SessionJob<J extends Job = Job> extends JobRules<J> {
  /** Does the job. It must be deterministic. `context` is what the `SessionStart` hooks printed, and `root` is agent 0. */
  perform(run: Run, job: J, context: string[], root: RunningAgent): Promise<JobEnding>;
}
