import { NANOS_PER_USD } from "../../core/models/usage.ts";
import { EXIT } from "../../core/runs/events.ts";
import { definitionNamed } from "../../core/agents/named.ts";
import { listReviewers } from "./briefs/brief.ts";
import { estimateLeastCost, listFileSizes, overCap, resolveReviewerRoute, type ReviewSetup } from "./cost.ts";
import { explainUnreadable } from "./coverage.ts";
import type { ReviewJob, ReviewSummary } from "./job.ts";

/** What a dry run prints. It has no verdict and no findings, so that nothing can take it for a review's result. */
export interface ReviewPlan {
  type: "dry_run";
  exit_code: number;
  errors?: string[];
  review:
    & Pick<ReviewSummary, "reviewers" | "fail_on" | "shard" | "parts" | "total_parts" | "skipped" | "base" | "head">
    & {
      not_needed: string[];
      /** By reviewer. */
      models: Record<string, string>;
      /** The files that are still to be sent, largest first, with the size of their diffs. */
      files: { file: string; bytes: number }[];
      /** Which reviewers get which files of a part. */
      shares: { part: number; reviewers: string[]; files: string[] }[];
      guidelines: string[];
      least_cost_usd: number;
    };
}

export function makeReviewPlan(job: ReviewJob, setup: ReviewSetup): ReviewPlan {
  const leastCost = estimateLeastCost(job, setup);
  const failure = explainUnreadable(job.unreadable) ?? overCap(job, leastCost, setup);
  const resolveModel = (name: string): string =>
    resolveReviewerRoute(definitionNamed(name, "--reviewers", setup.config), setup).model;
  const guided = job.parts.filter((part) => listReviewers(part, setup).some(({ omitClaudeMd }) => !omitClaudeMd));
  const wanted = new Set(guided.flatMap(({ guidelines = [] }) => guidelines));
  const guidelines = guided.length && setup.config.features.childInstructions ? job.guidelines ?? [] : [];
  return {
    type: "dry_run",
    exit_code: failure?.exitCode ?? EXIT.success,
    ...failure && { errors: [failure.message] },
    review: {
      reviewers: job.reviewers,
      not_needed: job.notNeeded ?? [],
      models: Object.fromEntries(job.reviewers.map((name) => [name, resolveModel(name)])),
      fail_on: job.failOn,
      base: job.base,
      head: job.head,
      shard: job.shard,
      parts: job.ownParts,
      total_parts: job.totalParts,
      files: listFileSizes(job),
      skipped: job.skipped,
      shares: job.parts.map(({ index, reviewers, files }) => (
        { part: index, reviewers, files: [...new Set(files)] }
      )),
      guidelines: guidelines.filter(({ path, atStart }) => atStart || wanted.has(path)).map(({ path }) => path),
      least_cost_usd: leastCost / NANOS_PER_USD,
    },
  };
}
