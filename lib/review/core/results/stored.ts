// The shape of what a result's `review` holds, for the commands that read a result back.

import * as v from "npm:valibot@1.6.0";
import { wholeNumber } from "../../../core/documents/shape.ts";
import { REVIEW_FINDING, SET_ASIDE } from "../findings/findings.ts";
import { makeRejection } from "../findings/settle.ts";
import type { ReviewSummary } from "../job.ts";
import { STORED_PROGRESS } from "../pushes/migrate.ts";
import { blocks, SEVERITIES } from "../verdict.ts";

const TEXT = v.optional(v.string());
const NAMES = v.array(v.string());
const MAX_SHARDS = 10_000;

/** A result of version 0.1 has none of the optional keys. */
export const SUMMARY = v.object({
  reviewers: NAMES,
  fail_on: v.picklist([...SEVERITIES, "none"]),
  base: TEXT,
  head: TEXT,
  digest: v.string(),
  split: TEXT,
  shard: v.object({ index: wholeNumber(1), total: v.pipe(wholeNumber(1), v.maxValue(MAX_SHARDS)) }),
  parts: v.array(wholeNumber(1)),
  total_parts: wholeNumber(0),
  skipped: v.array(v.object({ file: v.string(), reason: v.string() })),
  not_needed: v.optional(NAMES),
  rejected_by: NAMES,
  findings: v.array(REVIEW_FINDING),
  set_aside: v.optional(v.array(SET_ASIDE)),
  unreviewed: v.optional(NAMES),
  retryable: v.optional(v.boolean()),
  override: v.optional(v.object({ by: v.string(), reason: v.string() })),
  refused: v.optional(NAMES),
  progress: v.optional(STORED_PROGRESS),
});

/** Until 0.2, a reviewer could block with no finding. Such a result is given one, which has no id and no place. */
export function migrateSummary(review: ReviewSummary): ReviewSummary {
  const { fail_on, findings, rejected_by } = review;
  if (fail_on === "none") return review;
  const blocking = findings.filter((one) => blocks(one, fail_on));
  // A finding of 0.1 does not name its reviewers.
  const bare = rejected_by.filter((name) => !blocking.some(({ reviewers }) => reviewers?.includes(name) ?? true));
  return {
    ...review,
    findings: [
      ...findings,
      ...bare.map((name) => ({ ...makeRejection({ file: ".", line: 1 }, fail_on), reviewers: [name] })),
    ],
  };
}
