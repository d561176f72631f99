import { distinct } from "../../../core/data.ts";
import { mergeFindings } from "../findings/duplicates.ts";
import type { ReviewFinding, SetAside } from "../findings/findings.ts";
import { type ReviewSummary, WHOLE } from "../job.ts";
import { mergeProgress, type Progress } from "../pushes/progress.ts";
import { blocks, type FailOn, findingKey } from "../verdict.ts";

/** The `review` of a whole change, from those of its shards in their order. */
export function joinSummaries(reviews: readonly ReviewSummary[], failOn: FailOn): ReviewSummary {
  const [first] = reviews;
  const findings = mergeFindings(reviews.flatMap(({ findings }) => findings));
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
    rejected_by: distinct(reviews.flatMap((review) => rejectionsAt(review, failOn))).sort(),
    findings,
    ...has("set_aside") && { set_aside: joinSetAside(reviews.flatMap(({ set_aside = [] }) => set_aside), findings) },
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
  const dueIfChanged = (one: Progress): Progress =>
    one.reviewers[0]?.change === first.reviewers[0]?.change ? one : {
      ...one,
      findings: one.findings.map((finding) => ({ ...finding, due: true })),
      rejections: one.rejections.map((rejection) => ({ ...rejection, due: true })),
    };
  return mergeProgress([...fresh, ...older.filter(isAbsent).map(dueIfChanged)]);
}

/**
 * A shard has already dropped the rejections that lapsed at its own threshold. At a stricter one more can lapse, but
 * only a shard of one part tells which findings a rejection came with.
 */
function rejectionsAt(review: ReviewSummary, failOn: FailOn): string[] {
  const { rejected_by, parts, findings, set_aside = [], fail_on } = review;
  return rejected_by.filter((name) => {
    const isBlocking = (one: ReviewFinding): boolean => !!one.reviewers?.includes(name) && blocks(one, failOn);
    const excused = set_aside.filter((one) => one.status !== "fixed" && isBlocking(one));
    const isNewlyExcused = excused.length > 0 && !excused.some((one) => blocks(one, fail_on));
    return parts.length > 1 || !isNewlyExcused || findings.some(isBlocking);
  });
}

/** What one shard holds open stays open, whatever another made of it. */
function joinSetAside(all: readonly SetAside[], open: readonly ReviewFinding[]): SetAside[] {
  const [keys, ids] = [new Set(open.map(findingKey)), new Set(open.map(({ id }) => id))];
  const left = all.filter((one) => one.status === "fixed" ? !ids.has(one.id) : !keys.has(findingKey(one)));
  const fixed = left.filter(({ status }) => status === "fixed");
  const excused = left.filter(({ status }) => status !== "fixed");
  return [...mergeFindings(excused), ...mergeFindings(fixed)] as SetAside[];
}
