/** A result file for `post`. A fork's job may have written it, so only what is posted is kept, and all of it is checked. */
import * as v from "npm:valibot@1.6.0";
import { BadInput } from "../../core/bad_input.ts";
import type { Document } from "../../core/data.ts";
import { fields, readShape, wholeNumber } from "../../core/documents/shape.ts";
import { REVIEW_FINDING, SET_ASIDE } from "../../review/core/findings/findings.ts";
import type { ReviewResult } from "../../review/core/results/merge.ts";
import { resultIn } from "../../review/core/results/result_file.ts";
import { migrateSummary, SUMMARY } from "../../review/core/results/stored.ts";
import { blocks } from "../../review/core/verdict.ts";
import { EXIT } from "../../core/runs/events.ts";

export const MAX_POSTED_BYTES = 16 * 2 ** 20;
const MAX_FINDINGS = 10_000;

const NAMES = v.array(v.string());
const TOO_MANY = `has more than ${MAX_FINDINGS} entries`;

const RESULT = fields(v.object({
  type: v.literal("result"),
  is_error: v.boolean(),
  exit_code: wholeNumber(0),
  errors: v.optional(NAMES),
  scripted: v.optional(v.literal(true)),
  total_cost_usd: v.pipe(v.number(), v.finite()),
  review: v.object({
    ...SUMMARY.entries,
    findings: v.pipe(v.array(REVIEW_FINDING), v.maxLength(MAX_FINDINGS, TOO_MANY)),
    set_aside: v.optional(v.pipe(v.array(SET_ASIDE), v.maxLength(MAX_FINDINGS, TOO_MANY))),
    head: v.optional(v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/, "must be a commit's full hash"))),
  }),
  structured_output: v.optional(v.object({ approve: v.boolean() })),
}));

export function readResult(document: Document): ReviewResult {
  const { path } = document;
  const { structured_output, review, ...rest } = readShape(RESULT, resultIn(document));
  const result = { ...rest, review: migrateSummary(review) };
  const { shard, findings, fail_on, override, progress } = result.review;
  if (shard.total > 1) {
    throw new BadInput(`${path} is one shard of ${shard.total}; post what deputy merge makes of them`);
  }
  if ((progress?.findings.length ?? 0) > MAX_FINDINGS) {
    throw new BadInput(`${path}: review.progress.findings ${TOO_MANY}`);
  }
  if (result.is_error) return { ...result, subtype: "error_during_execution" };
  if (!structured_output) throw new BadInput(`${path} has no verdict, so it is not the result of a review`);
  const passes = structured_output.approve && (!!override || !findings.some((finding) => blocks(finding, fail_on)));
  return { ...result, subtype: "success", exit_code: passes ? result.exit_code : EXIT.blocked };
}
