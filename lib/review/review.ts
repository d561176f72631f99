import type { Result } from "../core/runs/events.ts";
import type { ConfigUse } from "../host/config/source.ts";
import type { RunContext } from "../run/context.ts";
import { type RunRequest, startRun } from "../run/start.ts";
import { makeReviewJob, type ReviewRequest } from "./make_job.ts";

/** Where a review's session is kept. */
export type ReviewSession = Pick<RunRequest, "record" | "sessionId" | "persists" | "extend">;

/** Reviews a change, in a session of its own. */
export async function runReview(request: ReviewRequest & ReviewSession, context: RunContext): Promise<Result> {
  const { record, sessionId, persists, extend } = request;
  const job: RunRequest["job"] = (loaded, context) => makeReviewJob(request, loaded, context);
  return await startRun({ job, ...setupOf(request), record, sessionId, persists, extend }, context);
}

/** No setting may widen a reviewer's mode. Only an eval reviews outside the checkout that configures it. */
export function setupOf(
  { base, sources, options }: ReviewRequest,
): Required<Pick<RunRequest, "sources" | "options" | "use">> {
  const use: ConfigUse = sources.checkout ? { kind: "eval" } : { kind: "review", base };
  return { sources, use, options: { ...options, permissionMode: "dontAsk" } };
}
