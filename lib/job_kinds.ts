import type { JobKinds } from "./run/job_kind.ts";

/** The kinds of job that the features add to the engine's own, by the name that a journal stores. */
export const JOB_KINDS: JobKinds = {
  review: async () => (await import("./review/job_kind.ts")).REVIEW_JOB,
  judge: async () => (await import("./eval/job_kind.ts")).JUDGE_JOB,
  workflow: async () => (await import("./workflow/job_kind.ts")).WORKFLOW_JOB,
};
