import * as v from "npm:valibot@1.6.0";
import { BadInput } from "../../../core/bad_input.ts";
import { compareText, type Document } from "../../../core/data.ts";
import { EXIT, type Result } from "../../../core/runs/events.ts";
import { NANOS_PER_USD } from "../../../core/models/usage.ts";
import { fields, readShape } from "../../../core/documents/shape.ts";
import type { ReviewSummary } from "../job.ts";
import { joinProgress, joinSummaries } from "./join.ts";
import { resultIn } from "./result_file.ts";
import { migrateSummary, SUMMARY } from "./stored.ts";
import { type FailOn, mergeVerdicts } from "../verdict.ts";

/** What `review` and `merge` both give, and all that the CI formats need. */
export type ReviewResult =
  & Pick<
    Result,
    | "type"
    | "subtype"
    | "is_error"
    | "exit_code"
    | "total_cost_usd"
    | "structured_output"
    | "result"
    | "errors"
    | "scripted"
    | "reused"
  >
  & { review: ReviewSummary };

const SHARD_RESULT = fields(v.object({
  type: v.literal("result"),
  is_error: v.boolean(),
  errors: v.optional(v.array(v.string()), []),
  scripted: v.optional(v.boolean()),
  total_cost_usd: v.number(),
  reused: v.optional(v.object({ requests: v.number(), saved_usd: v.number() })),
  structured_output: v.optional(v.object({ approve: v.boolean() })),
  review: v.pipe(SUMMARY, v.transform(migrateSummary)),
}));

type ShardResult = v.InferOutput<typeof SHARD_RESULT> & { path: string };

/**
 * Joins the results of a review's shards, whatever their order. `absent` says which files gave none. It passes only if
 * every part was reviewed.
 */
export function mergeShards(
  documents: readonly Document[],
  absent: readonly string[],
  failOn?: FailOn,
): ReviewResult {
  const shards = documents.map(readShard)
    .sort((a, b) => a.review.shard.index - b.review.shard.index || compareText(a.path, b.path));
  const begun = shards.filter(hasBegun);
  const [first, ...others] = begun;
  if (first) { for (const shard of others) requireSameReview(shard, first); }
  const reviews = (begun.length ? begun : shards).map(({ review }) => review);
  const review = joinSummaries(reviews, failOn ?? reviews[0]?.fail_on ?? "important");
  const stopped = shards.filter((shard) => !hasBegun(shard));
  const progress = joinProgress(begun.map(({ review }) => review), stopped.map(({ review }) => review));
  if (progress) review.progress = progress;
  const { fail_on, override, findings } = review;
  const verdict = mergeVerdicts([{ approve: true, findings }], override ? "none" : fail_on);
  const gaps = [...absent.toSorted(), ...gapsIn(begun, review)];
  const failed = shards.filter((shard) => shard.is_error || !shard.structured_output);
  const errors = [...gaps, ...failed.map(({ path, errors }) => `${path} did not complete: ${errors.join("; ")}`)];
  if (reviews.some(({ retryable }) => retryable !== undefined)) {
    review.retryable = verdict.approve && !gaps.length && failed.every((shard) => shard.review.retryable);
  }
  const outcome = errors.length && !override
    ? { subtype: "error_during_execution" as const, is_error: true, exit_code: EXIT.untrusted, errors }
    : {
      subtype: "success" as const,
      is_error: false,
      exit_code: verdict.approve ? EXIT.success : EXIT.blocked,
      result: JSON.stringify(verdict),
      structured_output: verdict,
    };
  const reused = shards.flatMap((shard) => shard.reused ?? []);
  return {
    type: "result",
    ...outcome,
    ...shards.some((shard) => shard.scripted) && { scripted: true },
    total_cost_usd: sumDollars(shards.map((shard) => shard.total_cost_usd)),
    ...reused.length > 0 && {
      reused: {
        requests: reused.reduce((sum, { requests }) => sum + requests, 0),
        saved_usd: sumDollars(reused.map(({ saved_usd }) => saved_usd)),
      },
    },
    review,
  };
}

function sumDollars(amounts: readonly number[]): number {
  return amounts.reduce((sum, amount) => sum + Math.round(amount * NANOS_PER_USD), 0) / NANOS_PER_USD;
}

function readShard(document: Document): ShardResult {
  return { path: document.path, ...readShape(SHARD_RESULT, resultIn(document)) };
}

/** A shard that was stopped early names no change, so it is a gap in whichever review it is joined to. */
function hasBegun({ is_error, review }: ShardResult): boolean {
  return !is_error || review.digest !== "";
}

function requireSameReview({ path, review }: ShardResult, first: ShardResult): void {
  if (review.head !== first.review.head) {
    const [own, other] = [review, first.review].map(({ head }) => head ? `commit ${head.slice(0, 12)}` : "no commit");
    throw new BadInput(`${path} has another head than ${first.path}: it names ${own}, and that names ${other}`);
  }
  if (review.digest !== first.review.digest) {
    throw new BadInput(
      `${path} is the review of another change than ${first.path}; ` +
        "shards need the same --exclude and the same files, untracked ones such as another shard's result included",
    );
  }
  if (review.split !== first.review.split || review.total_parts !== first.review.total_parts) {
    throw new BadInput(
      `${path} has the change split another way than ${first.path}; shards need one version of deputy`,
    );
  }
  const optionsKey = (one: ReviewSummary): string =>
    JSON.stringify([one.shard.total, one.fail_on, one.reviewers.toSorted()]);
  if (optionsKey(review) !== optionsKey(first.review)) {
    throw new BadInput(`${path} was run with other --shard, --fail-on or --reviewers than ${first.path}`);
  }
}

/** What the shards lack of a whole review. */
function gapsIn(shards: readonly ShardResult[], merged: ReviewSummary): string[] {
  const total = shards[0]?.review.shard.total ?? 1;
  const present = new Set(shards.map(({ review }) => review.shard.index));
  const missing = Array.from({ length: total }, (_, i) => i + 1).filter((index) => !present.has(index));
  const gaps = shards.length ? missing.map((index) => `shard ${index}/${total} is missing`) : ["no shard has a result"];
  if (!gaps.length && merged.parts.length !== merged.total_parts) {
    gaps.push("the shards do not cover every part of the diff");
  }
  return gaps;
}
