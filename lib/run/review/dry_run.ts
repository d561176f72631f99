import { factsOf } from "../../core/models/prices.ts";
import { planOf, type ReviewPlan } from "../../core/review/plan.ts";
import { preflight } from "../../core/runs/preflight.ts";
import { loadConfig } from "../../host/config/load.ts";
import { reportDiagnostics } from "../checks.ts";
import { type RunContext, warn } from "../context.ts";
import { prepareReview, type ReviewRequest } from "./job.ts";
import { setupOf } from "./run.ts";

/** Works out what a review would send. It needs no key, runs no hook and stores no session. */
export async function planReview(request: ReviewRequest, context: RunContext): Promise<ReviewPlan> {
  const { sources, options } = setupOf(request);
  const jobFor = await prepareReview({ ...request, sources, options, isDryRun: true }, context);
  const hasBudget = options.maxBudgetUsd !== undefined;
  const loaded = await loadConfig(sources, context.env, { kind: "review", hasBudget });
  try {
    reportDiagnostics(loaded.diagnostics, context);
    const { config, root, home } = loaded;
    const job = await jobFor(loaded);
    preflight({ job, options, config, earlier: [], sources });
    const plan = planOf(job, { config, options, sources, root, home, cwd: root });
    for (const model of new Set(Object.values(plan.review.models))) {
      if (factsOf(config.models.prices, model)) continue;
      warn(context, `${model} has no price, so its cost is a guess; add it to deputy.prices`);
    }
    return plan;
  } finally {
    loaded.project.dispose();
  }
}
