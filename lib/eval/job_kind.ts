import { judge } from "./session/judge.ts";

import type { JobKind } from "../run/job_kind.ts";

/** One judge for each brief says whether a review's findings describe a known defect. */
export interface JudgeJob {
  kind: "judge";
  briefs: string[];
}

export const JUDGE_JOB: JobKind<JudgeJob> = {
  root: "coordinator",
  tools: "none",
  modelFlag: "--judge",
  listRoutes: (_, main) => [main],
  perform: async (run, { briefs }) => ({ ending: await judge(run, briefs) }),
};
