// This folder holds the pure side of a review. docs/architecture.md says what each of its folders decides.

import type { TaskGuideline } from "../../core/instructions/guideline.ts";
import type { ReviewFinding, SetAside, Waiver } from "./findings/findings.ts";
import type { FileNews } from "./pushes/news.ts";
import type { Push } from "./pushes/plan.ts";
import type { Progress } from "./pushes/progress.ts";
import type { ShownFile } from "./diff/shown.ts";
import type { FailOn } from "./verdict.ts";

/** A file whose change no reviewer sees, and why. */
export interface Skipped {
  file: string;
  reason: string;
}

/** Stands among the unreviewed files when the forge did not give the comments. */
export const UNREAD_COMMENTS = "the pull request's comments";

/** One of several CI jobs that share a review: `--shard 2/3`. */
export interface Shard {
  index: number;
  total: number;
}

/** The only shard of a review that is not shared. */
export const WHOLE: Shard = { index: 1, total: 1 };

/** The index of the shard that gets the item at `position`, when all are dealt out in turn. */
export function shardAt(position: number, { total }: Shard): number {
  return position % total + 1;
}

export function dealtTo<Item>(shard: Shard, items: readonly Item[]): Item[] {
  return items.filter((_, i) => shardAt(i, shard) === shard.index);
}

/** What one or more reviewers are given of one part. Reviewers that need different files of it get an entry each. */
export interface Part {
  /** Counts from 1 over the whole diff. */
  index: number;
  /** Empty, with no `files`, when its reviewers have nothing new to read and must still judge the change. */
  diff: string;
  reviewers: string[];
  files: string[];
  /** For each of `files`, the bytes of its diff. */
  sizes: number[];
  /** The keys by which `Progress` knows its pieces. */
  pieces: string[];
  /** Where a finding about the part as a whole is put. */
  firstChange: { file: string; line: number };
  /** `diff` with its hunks widened to their functions, if any is. */
  widened?: string;
  /** The paths of those of the job's guidelines that apply to `files`. */
  guidelines?: string[];
}

/** A person's decision that one commit passes, whatever a review would say. */
export interface Override {
  by: string;
  reason: string;
}

/** What someone wrote in the thread of the finding `id`. */
export interface FindingReply {
  id: string;
  by: string;
  text: string;
}

/** A row of the brief's list of files. One whose diff was never read has no counts. */
export interface ChangedFile {
  file: string;
  oldPath?: string;
  added?: number;
  removed?: number;
  /** Why no reviewer sees it. */
  skipped?: string;
}

export interface ReviewJob {
  kind: "review";
  reviewers: string[];
  failOn: FailOn;
  /** What is to be sent of this shard's share of the diff. */
  parts: Part[];
  totalParts: number;
  /** The indexes of this shard's parts, also of those with nothing to send. */
  ownParts: number[];
  shard: Shard;
  /** Identifies the whole diff, so that shards of different changes are never merged. */
  digest: string;
  /** Identifies where the diff was cut into parts. */
  split?: string;
  skipped: Skipped[];
  /** What could not be read, and keeps the review from passing. */
  unreadable: Skipped[];
  /** The reviewers whose `paths` match no file of the whole change. */
  notNeeded?: string[];
  /** The last line that the diff shows of each file, for a patch whose files are not in the workspace. */
  extents: Record<string, number>;
  /** Each renamed file's new name, by its old one. */
  renames?: Record<string, string>;
  /** The merge base. */
  base?: string;
  /** The commit under review. */
  head?: string;
  context?: string;
  /** The messages of the change's commits, oldest first. */
  commits?: string[];
  changed?: ChangedFile[];
  guidelines?: TaskGuideline[];
  waivers: Waiver[];
  /** The ids of the findings with an unexpired waiver. */
  waived: string[];
  override?: Override;
  refused: string[];
  replies: FindingReply[];
  /** Why the pull request's comments could not be read. They may hold a block, so the review cannot pass. */
  commentsProblem?: string;
  /** What holds of the last review. */
  push: Push;
  /** What is new since then, each with the reviewers who are told. */
  news: (FileNews & { reviewers: string[] })[];
  /** The lines that the whole diff shows, without their text. */
  shown: ShownFile[];
  /** Whether the verifier tries to refute each blocking finding. */
  verify?: boolean;
}

/** The `review` of a result. */
export interface ReviewSummary {
  reviewers: string[];
  fail_on: FailOn;
  digest: string;
  split?: string;
  shard: Shard;
  parts: number[];
  total_parts: number;
  skipped: Skipped[];
  /** The reviewers that have an open finding which blocks. */
  rejected_by: string[];
  /** The open findings of every reviewer that completed, also when another did not. */
  findings: ReviewFinding[];
  set_aside?: SetAside[];
  /** Set when a person has passed this commit. */
  override?: Override;
  /** Why each command in the pull request's comments that does not count was refused. */
  refused?: string[];
  /** The commits that were compared. A patch has neither. */
  base?: string;
  head?: string;
  /** The reviewers whose `paths` match no changed file. */
  not_needed?: string[];
  /** The files that some reviewer did not finish. */
  unreviewed?: string[];
  /** Whether the review is unfinished only for passing causes, with nothing blocked so far. */
  retryable?: boolean;
  least_cost_usd?: number;
  /** For the `--previous` of the next run. */
  progress?: Progress;
}

/** The `review` of a run that has not read its change. It hands `progress` on. */
export function emptySummary(
  { reviewers, fail_on, shard, progress }: Pick<ReviewSummary, "reviewers" | "fail_on" | "shard" | "progress">,
): ReviewSummary {
  const nothing = { digest: "", parts: [], total_parts: 0, skipped: [], rejected_by: [], findings: [] };
  return { reviewers, fail_on, shard, ...nothing, progress };
}
