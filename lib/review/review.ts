import type { LoadedConfig } from "../host/config/load.ts";
import { BadInput } from "../core/bad_input.ts";
import type { Options } from "../core/runs/options.ts";
import type { ConfigUse } from "../host/config/source.ts";
import { DEFAULT_REVIEWER } from "./core/policy.ts";
import { checkRange } from "./range.ts";
import { type RunContext, warn } from "../run/context.ts";
import { type RunRequest, startRun } from "../run/start.ts";
import type { AnyResult } from "./core/result.ts";
import { REVIEW_JOB } from "./job_kind.ts";
import type { ReviewJob } from "./core/job.ts";
import { makeReviewJob, type ReviewRequest } from "./make_job.ts";

/** Where a review's session is kept. */
export type ReviewSession = Pick<RunRequest, "record" | "sessionId" | "persists" | "extend">;

/** Reviews a change, in a session of its own. */
export function runReview(given: ReviewRequest & ReviewSession, context: RunContext): Promise<AnyResult> {
  const { record, sessionId, persists, extend } = given;
  return withCheckedRequest(given, context, (request) => {
    const { sources, options, use } = request;
    const job = (loaded: LoadedConfig, context: RunContext): Promise<ReviewJob> =>
      makeReviewJob(request, loaded, context);
    return startRun({ kind: REVIEW_JOB, job, sources, options, use, record, sessionId, persists, extend }, context);
  });
}

/**
 * Checks the range, and gives `work` the request with its base. If the base's configuration stops `work` and the change
 * mends it, `work` starts again without the project's.
 */
export async function withCheckedRequest<Value>(
  given: ReviewRequest,
  context: RunContext,
  work: (request: ReviewRequest & { use: ConfigUse }) => Promise<Value>,
): Promise<Value> {
  const base = await checkRange(given, context.env);
  const { use = { kind: "change", base: base?.ref, reason: base?.reason } } = given;
  // No setting may widen a reviewer's mode.
  const options: Options = { ...given.options, permissionMode: "dontAsk" };
  const request = { ...given, base: base?.ref, use, options };
  try {
    return await work(request);
  } catch (error) {
    if (!(error instanceof BadInput) || use.kind !== "change") throw error;
    const { mendsConfig } = await import("./changed_config.ts");
    if (!await mendsConfig(request, context).catch(() => false)) throw error;
    const reason = "the base's is broken, and this change mends it";
    warn(context, `no project configuration is loaded (${reason}), so the bundled ${DEFAULT_REVIEWER} judges it`);
    return await work({
      ...request,
      reviewers: [DEFAULT_REVIEWER],
      sources: { ...request.sources, configRef: undefined },
      use: { kind: "no-project", reason },
    });
  }
}
