import type { ReviewJob, ReviewSummary } from "./job.ts";

import type { Job } from "../../core/runs/job.ts";

import type { ReviewResult } from "./results/merge.ts";

import type { Result } from "../../core/runs/events.ts";

/** The result of any run. That of a review has `review`. */
export type AnyResult = Result & { review?: ReviewSummary };

/** Whether a run's result is that of a review. */
export function isReviewResult(result: AnyResult): result is Result & ReviewResult {
  return result.review !== undefined;
}

export function isReviewJob(job: Job): job is ReviewJob {
  return job.kind === "review";
}
