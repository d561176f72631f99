import type { LoadedConfig } from "../host/config/load.ts";
import type { RunContext } from "../run/context.ts";
import { type RunRequest, startRun } from "../run/start.ts";
import type { AnyResult } from "./core/result.ts";
import { REVIEW_JOB } from "./job_kind.ts";
import type { ReviewJob } from "./core/job.ts";
import { makeReviewJob, type ReviewRequest } from "./make_job.ts";

/** Where a review's session is kept. */
export type ReviewSession = Pick<RunRequest, "record" | "sessionId" | "persists" | "extend">;

/** Reviews a change, in a session of its own. */
export async function runReview(
  request: ReviewRequest & ReviewSession,
  context: RunContext,
): Promise<AnyResult> {
  const { record, sessionId, persists, extend } = request;
  const job = (loaded: LoadedConfig, context: RunContext): Promise<ReviewJob> =>
    makeReviewJob(request, loaded, context);
  return await startRun(
    { kind: REVIEW_JOB, job, ...makeReviewSetup(request), record, sessionId, persists, extend },
    context,
  );
}

/** No setting may widen a reviewer's mode. */
export function makeReviewSetup(
  { base, sources, options, use = { kind: "change", base } }: ReviewRequest,
): Required<Pick<RunRequest, "sources" | "options" | "use">> {
  return { sources, use, options: { ...options, permissionMode: "dontAsk" } };
}
