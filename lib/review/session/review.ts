import type { ReviewJob, ReviewSummary } from "../core/job.ts";
import { definitionNamed } from "../../core/agents/named.ts";
import type { JobEnding } from "../../session/result.ts";
import { settleFindings, type SettlingRun } from "./findings.ts";
import { explainUnfinished, listGaps, runReadings } from "./readings.ts";

/** Has the reviewers judge the parts. There is no main model, so nothing can skip a reviewer or soften a verdict. */
export async function review(run: SettlingRun, job: ReviewJob): Promise<JobEnding> {
  const outcomes = await runReadings(run, job);

  const { verdict, ...settled } = await settleFindings(run, job, outcomes);

  const summary: ReviewSummary = {
    reviewers: [...new Set(job.reviewers.map((name) => definitionNamed(name, "--reviewers", run.start.config).name))],
    fail_on: job.failOn,
    ...job.head && { base: job.base, head: job.head },
    digest: job.digest,
    split: job.split,
    shard: job.shard,
    parts: job.ownParts ?? [...new Set(job.parts.map(({ index }) => index))],
    total_parts: job.totalParts,
    skipped: job.skipped,
    not_needed: job.notNeeded,
    ...settled,
    ...listGaps(outcomes, !verdict.approve),
  };
  const failure = explainUnfinished(outcomes);
  if (failure) return { ending: { status: "failed", text: "", failure }, extraFields: { review: summary } };
  const ending = { status: "completed", text: JSON.stringify(verdict), output: { value: verdict } } as const;
  return { ending, isBlocked: !verdict.approve, extraFields: { review: summary } };
}
