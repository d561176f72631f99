import type { NamedJob } from "../core/runs/config.ts";
import type { Job, JobRules } from "../core/runs/job.ts";
import type { RunningAgent } from "./agent.ts";
import type { JobEnding } from "./result.ts";
import type { Run } from "./run.ts";

/** A kind of job, as far as a session needs it. */
export interface SessionJob<J extends Job = Job> extends JobRules<J> {
  /** Does the job. It must be deterministic. `context` is what the `SessionStart` hooks printed, and `root` is agent 0. */
  perform(run: Run, job: J, context: string[], root: RunningAgent): Promise<JobEnding>;
  /** For a kind that has named jobs: does one of them inside another job's session. */
  performNamed?(run: Run, call: NamedJobCall): Promise<JobEnding>;
}

export interface NamedJobCall {
  job: NamedJob;
  args: unknown;
  /** The parent of the job's agents. */
  caller: RunningAgent;
  /** The tool call that it answers. Without one, the job's ending is the run's. */
  callId?: string;
}

export type LoadKind = (name: string) => Promise<SessionJob>;
