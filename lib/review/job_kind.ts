/** What the engine knows of a review. Any run whose settings have `deputy.review` loads this, so the rest is lazy. */
import type { ReviewEffects } from "./core/effects.ts";
import type { Performers } from "../core/runs/effects.ts";
import { migrateJob } from "./core/migrate_job.ts";
import { listReviewRoutes } from "./core/routes.ts";
import { REVIEW } from "./core/settings.ts";
import type { ReviewJob } from "./core/job.ts";
import type { JobKind } from "../run/job_kind.ts";

export const REVIEW_JOB: JobKind<ReviewJob> = {
  root: "coordinator",
  tools: "read",
  judgesChange: true,
  settings: REVIEW,
  listRoutes: listReviewRoutes,
  listAgentTypes: ({ reviewers }) => reviewers,
  listNames: ({ base, head }) => [base, head],
  migrate: migrateJob,
  perform: async (run, job) => (await run.effects.load(() => import("./session/review.ts"))).review(run, job),
  equipHost(job, cwd, loaded) {
    const env = loaded.toolEnv;
    const effects: Performers<ReviewEffects> = {
      countLines: async (request) => ({ lines: await (await import("./git/lines.ts")).countLines(request, cwd, env) }),
      anchorLines: async (request) => (await import("./git/anchors.ts")).anchorLines(request, cwd, loaded),
    };
    const listReadable = async (): Promise<(path: string) => boolean> =>
      (await import("./git/tracked.ts")).listReviewable(cwd, Object.keys(job.extents), env);
    return { effects, listReadable };
  },
};
