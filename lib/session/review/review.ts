import type { ReviewJob, ReviewSummary } from "../../core/review/job.ts";
import { mergeVerdicts } from "../../core/review/verdict.ts";
import { definitionNamed } from "../../core/runs/preflight.ts";
import type { JobEnding } from "../result.ts";
import { failureOf, runReadings } from "./readings.ts";
import type { ReviewRun } from "./reviewer.ts";

/** Has the reviewers judge the parts. There is no main model, so nothing can skip a reviewer or soften a verdict. */
export async function review(run: ReviewRun, job: ReviewJob): Promise<JobEnding> {
  const outcomes = await runReadings(run, job);

  const answers = outcomes.flatMap((one) => "value" in one ? { reviewer: one.definition.name, ...one.value } : []);
  const verdict = mergeVerdicts(answers, job.failOn);

  const summary: ReviewSummary = {
    reviewers: [...new Set(job.reviewers.map((name) => definitionNamed(name, "--reviewers", run.start.config).name))],
    fail_on: job.failOn,
    digest: job.digest,
    shard: job.shard,
    parts: job.ownParts ?? [...new Set(job.parts.map(({ index }) => index))],
    total_parts: job.totalParts,
    skipped: job.skipped,
    rejected_by: [...new Set(answers.filter(({ approve }) => !approve).map(({ reviewer }) => reviewer))],
    findings: verdict.findings,
  };
  const failure = failureOf(outcomes);
  if (failure) return { ending: { status: "failed", text: "", failure }, extraFields: { review: summary } };
  const ending = { status: "completed", text: JSON.stringify(verdict), output: { value: verdict } } as const;
  return { ending, isBlocked: !verdict.approve, extraFields: { review: summary } };
}
