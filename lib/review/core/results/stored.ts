// The shape of what a result's `review` holds, for the commands that read a result back.

import * as v from "npm:valibot@1.6.0";
import { wholeNumber } from "../../../core/documents/shape.ts";
import { REPORTED, REVIEW_FINDING, SET_ASIDE } from "../findings/findings.ts";
import type { Progress } from "../pushes/progress.ts";
import { SEVERITIES } from "../verdict.ts";

const TEXT = v.optional(v.string());
const NAMES = v.array(v.string());
const FLAG = v.optional(v.boolean());
const STATEMENT = { reviewer: v.string(), due: FLAG, shard: v.optional(wholeNumber(1)) };
const MAX_SHARDS = 10_000;

export const PROGRESS: v.GenericSchema<unknown, Progress> = v.object({
  format: v.literal(1),
  shard: v.object({ index: wholeNumber(1), total: wholeNumber(1) }),
  pull_request: TEXT,
  files: v.array(
    v.object({ path: v.string(), old_path: TEXT, digest: v.string(), content: TEXT, starts: v.array(wholeNumber(0)) }),
  ),
  reviewers: v.array(
    v.object({ name: v.string(), setup: v.string(), change: v.string(), finished: v.array(v.string()) }),
  ),
  findings: v.array(v.object({
    ...STATEMENT,
    ...REPORTED.entries,
    id: v.string(),
    anchor: TEXT,
    outside: FLAG,
    rejects: FLAG,
    status: v.optional(v.picklist(["refuted", "fixed"])),
    reason: TEXT,
  })),
  rejections: v.array(v.object({ ...STATEMENT, files: v.array(v.string()) })),
  leaks: v.optional(
    v.array(v.object({ id: v.string(), file: v.string(), line: wholeNumber(1), note: v.string(), fixed: FLAG })),
  ),
});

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
  progress: v.optional(PROGRESS),
});
