// This folder holds the pure side of a review. diff.ts parses the change, parts.ts cuts it to fit a prompt,
// verdict.ts merges the reviewers' verdicts, and merge.ts joins the results of shards.

import type { Finding, Severity } from "./verdict.ts";

/** A file whose change no reviewer sees, and why. */
export interface Skipped {
  file: string;
  reason: string;
}

/** One of several CI jobs that share a review: `--shard 2/3`. */
export interface Shard {
  index: number;
  total: number;
}

export interface ReviewJob {
  kind: "review";
  reviewers: string[];
  failOn: Severity;
  /** This shard's share of the diff. `index` counts from 1 over the whole diff. */
  parts: { index: number; diff: string }[];
  totalParts: number;
  shard: Shard;
  /** Identifies the whole diff, so that shards of different changes are never merged. */
  digest: string;
  skipped: Skipped[];
  /** The last line that the diff shows of each file, for a patch whose files are not in the workspace. */
  extents: Record<string, number>;
  /** The merge base. */
  base?: string;
  context?: string;
}

/** The `review` of a result. */
export interface ReviewSummary {
  reviewers: string[];
  fail_on: Severity;
  digest: string;
  shard: Shard;
  parts: number[];
  total_parts: number;
  skipped: Skipped[];
  /** The reviewers that answered `approve: false`. */
  rejected_by: string[];
  /** Those of every reviewer that completed, also when another did not. */
  findings: Finding[];
}
