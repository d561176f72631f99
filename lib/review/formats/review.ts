import { describeReused, dollars, plural, safeJson } from "../../core/text/plain.ts";
import type { ReviewFinding } from "../core/findings/findings.ts";
import { type ReviewSummary, UNREAD_COMMENTS } from "../core/job.ts";
import type { ReviewResult } from "../core/results/merge.ts";
import { blocks } from "../core/verdict.ts";
import { renderCiReport } from "./render.ts";
import { SET_ASIDE_ORDER } from "./entries.ts";
import type { Annotation, CiReport, Format } from "./ci_report.ts";

export function reviewStatus({ is_error, exit_code, review }: ReviewResult): string {
  if (review.override && !exit_code) return "passed";
  return is_error ? "did not complete" : exit_code ? "blocked" : "passed";
}

export function makeCiReport(result: ReviewResult): CiReport {
  const { review, errors = [] } = result;
  const { override, refused } = review;
  const isOverridden = !!override && !result.exit_code;
  const open = review.findings.map((finding) =>
    toAnnotation(finding, !isOverridden && blocks(finding, review.fail_on))
  );
  const setAside = (review.set_aside ?? []).map(({ status, by, reason, expires, ...finding }) => (
    { ...toAnnotation(finding, false), setAside: { status, by, reason, expires } }
  ));
  const blocking = open.filter((annotation) => annotation.blocks).length;
  return {
    command: "review",
    headline: writeHeadline(result, blocking),
    annotations: [...open, ...setAside],
    override: isOverridden ? override : undefined,
    refused,
    errors: isOverridden ? [] : errors,
    skipped: review.skipped,
    unreviewed: review.unreviewed?.map((file) => ({
      file,
      reason: file === UNREAD_COMMENTS ? "they could not be read from the forge" : "it was not read to a verdict",
    })),
    notes: [
      ...isOverridden ? errors : [],
      ...(review.not_needed ?? []).map((type) => `reviewer ${type} was not needed: no changed file matches its paths`),
      ...review.retryable ? ["the review failed for a temporary cause, so it is worth a retry"] : [],
    ],
  };
}

export function toAnnotation(finding: ReviewFinding, blocks: boolean): Annotation {
  const { file, line, end_line = line, severity, note, id, title, code, suggestion, reviewers } = finding;
  return {
    file,
    line,
    endLine: end_line > line ? end_line : undefined,
    severity,
    rule: severity,
    message: note,
    blocks,
    id,
    title,
    code,
    suggestion: suggestion?.replace(/\r?\n$/, ""),
    reviewers,
  };
}

function writeHeadline(result: ReviewResult, blocking: number): string {
  const { review, is_error, total_cost_usd, reused, scripted } = result;
  const { index, total } = review.shard;
  const shard = total > 1 ? ` (shard ${index}/${total})` : "";
  const manner = review.override && !result.exit_code
    ? " (overridden)"
    : review.fail_on === "none"
    ? " (advisory)"
    : "";
  const setAside = setAsideCounts(review);
  const counts = [plural(review.findings.length, "finding"), `${blocking} blocking`, ...setAside];
  const effort = [
    plural(review.reviewers.length, "reviewer"),
    dollars(total_cost_usd),
    ...reused ? [describeReused(reused)] : [],
  ];
  const work = review.parts.length || review.findings.length || setAside.length
    ? `${counts.join(", ")}; ${effort.join(", ")}`
    : is_error || review.override
    ? "nothing was reviewed"
    : "nothing to review";
  return `Review ${reviewStatus(result)}${manner}${shard}: ${work}${scripted ? " (scripted model)" : ""}.`;
}

/** Such as `2 waived` and `1 fixed`. */
export function setAsideCounts({ set_aside = [] }: ReviewSummary): string[] {
  return SET_ASIDE_ORDER.flatMap((status) => {
    const count = set_aside.filter((finding) => finding.status === status).length;
    return count ? `${count} ${status}` : [];
  });
}

/** Only the `text` format has colour, and only what goes straight to a terminal should ask for it. */
export function renderReview(result: ReviewResult, format: Format, hasColour = false): string {
  return format === "json" ? safeJson(result) : renderCiReport(makeCiReport(result), format, hasColour);
}
