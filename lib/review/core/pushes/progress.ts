// What one review of a pull request leaves for the next, as `review.progress`. previous.ts reads it, carry.ts decides
// from it what is sent again, and advance.ts adds what the reviewers then say.

import { distinct } from "../../../core/data.ts";
import type { Reported } from "../findings/findings.ts";
import { type Shard, WHOLE } from "../job.ts";

export interface Progress {
  format: 1;
  /** The share of the review that it answers for. */
  shard: Shard;
  /** Its number, where the CI job tells it. */
  pull_request?: string;
  /** Every file of the change, also those that are skipped or in other shards. */
  files: Fingerprint[];
  reviewers: ReviewerProgress[];
  findings: KeptFinding[];
  rejections: Rejection[];
  /** Every shard finds them all. */
  leaks?: KeptLeak[];
}

/** A finding of deputy's own: a secret of the environment in an added line. */
export interface KeptLeak extends Pick<KeptFinding, "id" | "file" | "line" | "note"> {
  fixed?: boolean;
}

/** Enough of a file's diff to know it again. */
export interface Fingerprint {
  path: string;
  /** Its path in the base, if it was renamed. */
  old_path?: string;
  /** Of the diff, line numbers aside. */
  digest: string;
  /** Of its hunks alone, which a renaming leaves as they are. */
  content?: string;
  /** The first new line of each hunk. */
  starts: number[];
}

export interface ReviewerProgress {
  name: string;
  /** A digest of its definition, its model and the threshold. */
  setup: string;
  /** A digest of the whole change and its guidelines. */
  change: string;
  /** The keys of the pieces that it has read to a verdict under `setup`. */
  finished: string[];
}

/** Something that a reviewer said, and that holds until it says otherwise. */
export interface Statement {
  reviewer: string;
  /** Something has changed since, and the reviewer has yet to judge it again. */
  due?: boolean;
  /** Set when another shard answers for it. This copy is for a merge that lacks that shard. */
  shard?: number;
}

/** One reviewer's finding. Waivers are applied anew in each run, so a waived one is kept like an open one. */
export interface KeptFinding extends Reported, Statement {
  id: string;
  /** The `lineDigest` of its line. */
  anchor?: string;
  /** Its file was no part of the change when it was found, so that file cannot leave the change. */
  outside?: boolean;
  /** It came with `approve: false`, which stands as long as it blocks. */
  rejects?: boolean;
  status?: "refuted" | "fixed";
  /** Why it was refuted. */
  reason?: string;
}

/** An `approve: false` that came with no blocking finding. */
export interface Rejection extends Statement {
  /** What the reviewer was reading. */
  files: string[];
}

/** Whether it counts, unless it is waived. */
export function isOpen({ status, preexisting }: KeptFinding): boolean {
  return !status && !preexisting;
}

/** Whether this run answers for it: it is not another shard's, and its reviewer takes part. */
export function isOwn({ shard, reviewer }: Statement, reviewers: readonly string[]): boolean {
  return shard === undefined && reviewers.includes(reviewer);
}

/** The progress of a whole review, from that of the shards that gave a result. */
export function mergeProgress(all: readonly Progress[]): Progress | undefined {
  if (!all.length) return undefined;
  const present = new Set(all.map(({ shard }) => shard.index));
  const joined = <One extends Statement>(statements: One[]): One[] =>
    distinct(
      statements.filter(({ shard }) => shard === undefined || !present.has(shard))
        .map((one) => ({ ...one, shard: undefined })),
    );
  const reviewers = new Map<string, ReviewerProgress>();
  for (const one of all.flatMap((progress) => progress.reviewers)) {
    const known = reviewers.get(one.name) ?? one;
    // What a shard read with another model, say, is read again.
    const finished = [...new Set([...known.finished, ...one.setup === known.setup ? one.finished : []])];
    reviewers.set(one.name, { ...known, finished });
  }
  // Runners may hold different secrets. The first to name a leak has the newest word on it.
  const leaks = all.flatMap((one) => one.leaks ?? [])
    .filter(({ id }, i, list) => list.findIndex((other) => other.id === id) === i);
  return {
    ...all[0]!,
    shard: WHOLE,
    reviewers: [...reviewers.values()],
    findings: joined(all.flatMap(({ findings }) => findings)),
    rejections: joined(all.flatMap(({ rejections }) => rejections)),
    ...leaks.length > 0 && { leaks },
  };
}

/** What is safe to take from a file that the change may have written: all that blocks, and nothing that passes. */
export function withoutPasses(progress: Progress): Progress {
  return {
    ...progress,
    reviewers: progress.reviewers.map((one) => ({ ...one, finished: [] })),
    findings: progress.findings.filter(isOpen),
    leaks: progress.leaks?.filter(({ fixed }) => !fixed),
  };
}
