import type { JobEnding } from "./result.ts";

import type { Run } from "./run.ts";

import type { Job, JobRules } from "../core/runs/job.ts";

/** A kind of job, as far as a session needs it. */
export interface SessionJob<J extends Job = Job> extends JobRules<J> {
  /** Does the job. It must be deterministic. `context` is what the `SessionStart` hooks had to say. */
  perform(run: Run, job: J, context: string[]): Promise<JobEnding>;
}
