/**
 * This folder carries a review from one push to the next. `Progress` is what a review leaves behind, as
 * `review.progress`. `plan.ts` decides from it whom to ask about what, and `update.ts` adds what they answer.
 *
 * One rule closes a finding: its reviewer saw a change at which the finding had not yet stood, and listed it as fixed.
 */
import * as v from "npm:valibot@1.6.0";
import { WHOLE } from "../job.ts";
import { distinct } from "../../../core/data.ts";
import { OWN_REVIEWER } from "../findings/settle.ts";
import { wholeNumber } from "../../../core/documents/shape.ts";
import { REPORTED } from "../findings/findings.ts";

const TEXT = v.optional(v.string());
const TEXTS = v.array(v.string());

/** One reviewer's finding. Waivers are applied anew in each run, so a waived one is kept like an open one. */
export const TRACKED_FINDING = v.object({
  ...REPORTED.entries,
  id: v.string(),
  reviewer: v.string(),
  code: TEXT,
  /** The `lineDigest` of its line when it was reported. */
  anchor: TEXT,
  /** Absent while it is open. */
  status: v.optional(v.picklist(["preexisting", "refuted", "fixed"])),
  /** Why it was refuted. */
  reason: TEXT,
  /** The views at which it was reported, or was shown and not called fixed. At each of these it is open for good. */
  stood_at: TEXTS,
  /** The view at which it was called fixed. */
  fixed_at: TEXT,
  /** Set when another shard asks about it. This copy is for a merge that lacks that shard. */
  shard: v.optional(wholeNumber(1)),
});

/** What one file of the change looked like. */
const FILE_STATE = v.object({
  path: v.string(),
  /** Its path in the base, if it was renamed. */
  old_path: TEXT,
  /** Of its diff, line numbers aside. */
  digest: v.string(),
  /** The lines that the change adds and removes, with their signs, deflated. Left out past a limit on their size. */
  edits: TEXT,
});

const REVIEWER_STATE = v.object({
  name: v.string(),
  /** A digest of its definition, its model and the threshold. */
  setup: v.string(),
  /** The keys of the pieces that it has read to a verdict under `setup`. */
  finished: TEXTS,
  /** When it last gave every verdict that it was asked for: digests of the whole change, and of its own files. */
  last: v.optional(v.object({ change: v.string(), files: v.string() })),
});

export const PROGRESS = v.object({
  format: v.literal(2),
  shard: v.object({ index: wholeNumber(1), total: wholeNumber(1) }),
  /** Its number, where the CI job tells it. */
  pull_request: TEXT,
  /** Every file of the last change that all reviewers finished, also those of other shards. */
  files: v.array(FILE_STATE),
  reviewers: v.array(REVIEWER_STATE),
  findings: v.array(TRACKED_FINDING),
  /** The outline of each file that has a finding, by which its lines are followed. */
  outlines: v.array(v.object({ path: v.string(), outline: v.string() })),
});

export type TrackedFinding = v.InferOutput<typeof TRACKED_FINDING>;
export type FileState = v.InferOutput<typeof FILE_STATE>;
export type ReviewerState = v.InferOutput<typeof REVIEWER_STATE>;
export type Progress = v.InferOutput<typeof PROGRESS>;

/** Whether it counts, unless it is waived. */
export function isOpen({ status }: TrackedFinding): boolean {
  return !status;
}

/** Whether this run decides on it: it is not another shard's, and it is deputy's own or its reviewer takes part. */
export function isDecidedHere({ shard, reviewer }: TrackedFinding, reviewers: readonly string[]): boolean {
  return shard === undefined && (reviewer === OWN_REVIEWER || reviewers.includes(reviewer));
}

/** Findings with the same key are closed together. */
export function toClosingKey({ reviewer, id }: Pick<TrackedFinding, "reviewer" | "id">): string {
  return `${id} ${reviewer}`;
}

/** The progress of a whole review, from that of the shards that gave a result. */
export function mergeProgress(all: readonly Progress[]): Progress | undefined {
  const [first] = all;
  if (!first) return undefined;
  const present = new Set(all.map(({ shard }) => shard.index));
  const decided = all.flatMap(({ findings }) =>
    findings.filter(({ shard }) => shard === undefined || !present.has(shard))
  );
  const stillOpen = new Set(decided.filter(isOpen).map(toClosingKey));
  const findings = decided.filter((one) => one.status !== "fixed" || !stillOpen.has(toClosingKey(one)))
    .map(({ shard: _, ...one }) => one);

  const states = Map.groupBy(all.flatMap(({ reviewers }) => reviewers), ({ name }) => name);
  const reviewers = [...states.values()].flatMap(([state, ...others]): ReviewerState[] => {
    if (!state) return [];
    // What a shard read with another model, say, is read again.
    const alike = others.filter(({ setup }) => setup === state.setup);
    const isWhole = present.size === first.shard.total && alike.length === all.length - 1 &&
      alike.every(({ last }) => JSON.stringify(last) === JSON.stringify(state.last));
    const finished = [...new Set([state, ...alike].flatMap(({ finished }) => finished))];
    return [{ name: state.name, setup: state.setup, finished, ...isWhole && { last: state.last } }];
  });
  const outlines = distinct(all.toReversed().flatMap(({ outlines }) => outlines), ({ path }) => path);
  return { ...first, shard: WHOLE, reviewers, findings: distinct(findings), outlines };
}

/** What is safe to take from a file that the change may have written: all that blocks, and nothing that passes. */
export function withoutPasses(progress: Progress): Progress {
  return {
    ...progress,
    reviewers: progress.reviewers.map(({ name, setup }) => ({ name, setup, finished: [] })),
    findings: progress.findings.filter(isOpen),
  };
}
