import { listBlockingReviewers } from "../core/findings/settle.ts";
import { type ReviewJob, type ReviewSummary, UNREAD_COMMENTS } from "../core/job.ts";
import { definitionNamed } from "../../core/agents/named.ts";
import type { JobEnding } from "../../session/result.ts";
import { mergeVerdicts } from "../core/verdict.ts";
import { settleFindings, type SettlingRun } from "./findings.ts";
import { explainUnfinished, listGaps, runReadings } from "./readings.ts";

/** Has the reviewers judge the parts. There is no main model, so nothing can skip a reviewer or soften a verdict. */
export async function review(run: SettlingRun, job: ReviewJob): Promise<JobEnding> {
  const outcomes = await runReadings(run, job);

  const settled = await settleFindings(run, job, outcomes);
  const { override, refused } = job;
  const verdict = mergeVerdicts([{ approve: true, findings: settled.findings }], override ? "none" : job.failOn);
  const mayHideBlock = job.commentsProblem && job.failOn !== "none" && verdict.approve &&
    outcomes.every((one) => "value" in one);
  const comments = mayHideBlock ? [{ file: UNREAD_COMMENTS, reason: job.commentsProblem ?? "" }] : [];
  const unreadable = override ? [] : [...job.unreadable, ...comments];
  const summary: ReviewSummary = {
    reviewers: [...new Set(job.reviewers.map((name) => definitionNamed(name, "--reviewers", run.start.config).name))],
    fail_on: job.failOn,
    ...job.head && { base: job.base, head: job.head },
    digest: job.digest,
    split: job.split,
    shard: job.shard,
    parts: job.ownParts,
    total_parts: job.totalParts,
    skipped: job.skipped,
    not_needed: job.notNeeded,
    rejected_by: listBlockingReviewers(settled.findings, job.failOn),
    ...settled,
    override,
    ...refused.length > 0 && { refused },
    ...listGaps(outcomes, unreadable, !verdict.approve),
  };
  const failure = explainUnfinished(outcomes, unreadable);
  if (failure) return { ending: { status: "failed", text: "", failure }, extraFields: { review: summary } };
  const ending = { status: "completed", text: JSON.stringify(verdict), output: { value: verdict } } as const;
  return { ending, isBlocked: !verdict.approve, extraFields: { review: summary } };
}
