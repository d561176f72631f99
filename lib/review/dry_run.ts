import { findModelFacts } from "../core/models/prices.ts";
import { makeReviewPlan, type ReviewPlan } from "./core/plan.ts";
import type { ConfigUse } from "../host/config/source.ts";
import { preflight } from "../core/agents/preflight.ts";
import { type RunContext, warn } from "../run/context.ts";
import { withConfig } from "../run/with_config.ts";
import { REVIEW_JOB } from "./job_kind.ts";
import { makeReviewJob, type ReviewRequest } from "./make_job.ts";
import { withCheckedRequest } from "./review.ts";

/** Works out what a review would send. It needs no key, runs no hook and stores no session. */
export function planReview(request: ReviewRequest, context: RunContext): Promise<ReviewPlan> {
  return withCheckedRequest(request, context, (checked) => makePlan(checked, context));
}

async function makePlan(request: ReviewRequest & { use: ConfigUse }, given: RunContext): Promise<ReviewPlan> {
  const { options, sources, use } = request;
  return await withConfig({ sources, use, job: { kind: REVIEW_JOB, options } }, given, async (loaded, context) => {
    const { config, sources, root, home } = loaded;
    const job = await makeReviewJob({ ...request, isDryRun: true }, loaded, context);
    preflight({ job, options, config, earlier: [], sources }, REVIEW_JOB);
    const plan = makeReviewPlan(job, { config, options, sources, root, home, cwd: root });
    for (const model of new Set(Object.values(plan.review.models))) {
      if (findModelFacts(config.models.prices, model)) continue;
      warn(context, `${model} has no price, so its cost is a guess; add it to deputy.prices`);
    }
    return loaded.secrets.redactAll(plan);
  });
}
