import * as v from "npm:valibot@1.6.0";
import { BadInput } from "../bad_input.ts";
import type { Document } from "../data.ts";
import { EXIT, type Result } from "../events.ts";
import { fields, readShape, wholeNumber } from "../shape.ts";
import type { ReviewSummary } from "./job.ts";
import { mergeVerdicts, SEVERITIES, type Severity } from "./verdict.ts";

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
  >
  & { review: ReviewSummary };

const SHARD_RESULT = fields(v.object({
  type: v.literal("result"),
  is_error: v.boolean(),
  errors: v.optional(v.array(v.string()), []),
  scripted: v.optional(v.boolean()),
  total_cost_usd: v.number(),
  structured_output: v.optional(v.object({ approve: v.boolean() })),
  review: v.object({
    reviewers: v.array(v.string()),
    fail_on: v.picklist(SEVERITIES),
    digest: v.string(),
    shard: v.object({ index: wholeNumber(1), total: v.pipe(wholeNumber(1), v.maxValue(10_000)) }),
    parts: v.array(wholeNumber(1)),
    total_parts: wholeNumber(0),
    skipped: v.array(v.object({ file: v.string(), reason: v.string() })),
    rejected_by: v.array(v.string()),
    findings: v.array(
      v.object({ file: v.string(), line: wholeNumber(1), severity: v.picklist(SEVERITIES), note: v.string() }),
    ),
  }),
}));

/** Joins the results of a review's shards. `absent` says which files gave none. It passes only if every part was reviewed. */
export function mergeShards(
  documents: readonly Document[],
  absent: readonly string[],
  failOn?: Severity,
): ReviewResult {
  const shards = documents.map((document) => ({ path: document.path, ...readShape(SHARD_RESULT, document) }));
  const first = shards[0]?.review;
  for (const { path, review } of shards) {
    const setUp = (one: typeof review): string =>
      JSON.stringify([one.shard.total, one.fail_on, one.reviewers.toSorted()]);
    if (review.digest !== first!.digest) {
      throw new BadInput(`${path} is the review of another change than ${shards[0]!.path}`);
    }
    if (setUp(review) !== setUp(first!)) {
      throw new BadInput(`${path} was run with other --shard, --fail-on or --reviewers than ${shards[0]!.path}`);
    }
  }
  const total = first?.shard.total ?? 0;
  const missing = Array.from({ length: total }, (_, i) => i + 1).filter((index) =>
    !shards.some(({ review }) => review.shard.index === index)
  );
  const parts = [...new Set(shards.flatMap(({ review }) => review.parts))].sort((a, b) => a - b);
  const errors = [
    ...absent,
    ...missing.map((index) => `shard ${index}/${total} is missing`),
    ...shards.filter((shard) => shard.is_error || !shard.structured_output).map(({ path, errors }) =>
      `${path} did not complete: ${errors.join("; ")}`
    ),
    ...!missing.length && parts.length !== (first?.total_parts ?? 0)
      ? ["the shards do not cover every part of the diff"]
      : [],
  ];
  const fail_on = failOn ?? first?.fail_on ?? "important";
  const verdict = mergeVerdicts(
    shards.map(({ review }) => ({ approve: !review.rejected_by.length, findings: review.findings })),
    fail_on,
  );
  const review: ReviewSummary = {
    ...{ reviewers: [], digest: "", total_parts: 0, skipped: [], ...first },
    ...{ fail_on, shard: { index: 1, total: 1 }, parts, findings: verdict.findings },
    rejected_by: [...new Set(shards.flatMap((shard) => shard.review.rejected_by))].sort(),
  };
  const outcome = errors.length
    ? { subtype: "error_during_execution" as const, is_error: true, exit_code: EXIT.untrusted, errors }
    : {
      subtype: "success" as const,
      is_error: false,
      exit_code: verdict.approve ? EXIT.success : EXIT.blocked,
      result: JSON.stringify(verdict),
      structured_output: verdict,
    };
  const total_cost_usd = Math.round(shards.reduce((sum, shard) => sum + shard.total_cost_usd, 0) * 1e9) / 1e9;
  return {
    type: "result",
    ...outcome,
    ...shards.some((shard) => shard.scripted) && { scripted: true },
    total_cost_usd,
    review,
  };
}
