import { messageOf } from "../../core/bad_input.ts";
import type { ReviewResult } from "../../core/review/merge.ts";
import { blocks } from "../../core/review/verdict.ts";
import { writeOutput } from "../../host/files.ts";
import type { Io } from "../io.ts";
import { dollars, plural, safeJson } from "../text.ts";
import { renderCiReport } from "./render.ts";
import type { CiReport, Format } from "./ci_report.ts";

export function reviewStatus({ is_error, exit_code }: ReviewResult): string {
  return is_error ? "did not complete" : exit_code ? "blocked" : "passed";
}

export function ciReportOf(result: ReviewResult): CiReport {
  const { review, is_error, errors = [], total_cost_usd, scripted } = result;
  const annotations = review.findings.map((finding) => (
    { ...finding, rule: finding.severity, message: finding.note, blocks: blocks(finding, review.fail_on) }
  ));
  const blocking = annotations.filter((annotation) => annotation.blocks).length;
  const { index, total } = review.shard;
  const shard = total > 1 ? ` (shard ${index}/${total})` : "";
  const effort = [
    plural(review.reviewers.length, "reviewer"),
    plural(review.parts.length, "part"),
    dollars(total_cost_usd),
  ];
  const work = review.parts.length
    ? `${plural(annotations.length, "finding")}, ${blocking} blocking; ${effort.join(", ")}`
    : is_error
    ? "no part was reviewed"
    : "nothing to review";
  return {
    command: "review",
    headline: `Review ${reviewStatus(result)}${shard}: ${work}${scripted ? " (scripted model)" : ""}.`,
    annotations,
    rejections: blocking ? [] : review.rejected_by.map((type) => `reviewer ${type} did not approve`),
    errors,
    skipped: review.skipped,
  };
}

export function renderReview(result: ReviewResult, format: Format): string {
  return format === "json" ? safeJson(result) : renderCiReport(ciReportOf(result), format);
}

export function appendJobSummary(result: ReviewResult, { env, err }: Io): void {
  try {
    if (env.GITHUB_STEP_SUMMARY) {
      writeOutput(env.GITHUB_STEP_SUMMARY, `${renderReview(result, "markdown")}\n`, { append: true });
    }
  } catch (error) {
    err(`deputy: warning: ${messageOf(error)}\n`);
  }
}
