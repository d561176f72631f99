import { distinct } from "../../../core/data.ts";
import { joinSettled, listBlockingReviewers } from "../findings/settle.ts";
import { type ReviewSummary, WHOLE } from "../job.ts";
import { mergeProgress, type Progress } from "../pushes/progress.ts";
import type { FailOn } from "../verdict.ts";

/** The `review` of a whole change, from those of its shards in their order. */
export function joinSummaries(reviews: readonly ReviewSummary[], failOn: FailOn): ReviewSummary {
  const [first] = reviews;
  const { findings, set_aside } = joinSettled(reviews.map(({ findings, set_aside = [] }) => ({ findings, set_aside })));
  const has = (key: keyof ReviewSummary): boolean => reviews.some((review) => review[key] !== undefined);
  return {
    reviewers: first?.reviewers ?? [],
    fail_on: failOn,
    ...has("head") && { base: first?.base, head: first?.head },
    digest: first?.digest ?? "",
    ...has("split") && { split: first?.split },
    shard: WHOLE,
    parts: distinct(reviews.flatMap(({ parts }) => parts)).sort((a, b) => a - b),
    total_parts: first?.total_parts ?? 0,
    skipped: distinct(reviews.flatMap(({ skipped }) => skipped)),
    ...has("not_needed") &&
      { not_needed: first?.not_needed?.filter((name) => reviews.every((one) => one.not_needed?.includes(name))) },
    rejected_by: listBlockingReviewers(findings, failOn),
    findings,
    ...has("set_aside") && { set_aside },
    ...reviews.every(({ override }) => override) && first && { override: first.override },
    ...has("refused") && { refused: distinct(reviews.flatMap(({ refused = [] }) => refused)) },
    ...has("unreviewed") && { unreviewed: distinct(reviews.flatMap(({ unreviewed = [] }) => unreviewed)) },
  };
}

/**
 * The progress of a whole review. A shard that `stopped` before it began hands on what it was given. Where that is its own
 * last result, no other shard knows of those findings.
 */
export function joinProgress(begun: readonly ReviewSummary[], stopped: readonly ReviewSummary[]): Progress | undefined {
  const fresh = begun.flatMap(({ progress }) => progress ?? []);
  const older = stopped.flatMap(({ progress }) => progress ?? []);
  const [first] = fresh;
  if (!first) return mergeProgress(older);
  const isAbsent = ({ shard }: Progress): boolean =>
    shard.total === first.shard.total && !fresh.some((one) => one.shard.index === shard.index);
  return mergeProgress([...fresh, ...older.filter(isAbsent)]);
}
