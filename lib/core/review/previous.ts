import * as v from "npm:valibot@1.6.0";
import { BadInput } from "../bad_input.ts";
import { parseJson } from "../documents/json.ts";
import { fields, readShape, wholeNumber } from "../documents/shape.ts";
import { EXIT } from "../runs/events.ts";
import type { ReviewResult } from "./merge.ts";
import type { Progress } from "./progress.ts";
import { resultIn } from "./result_file.ts";
import { SEVERITIES } from "./verdict.ts";

const TEXT = v.optional(v.string());
const FLAG = v.optional(v.boolean());
const STATEMENT = { reviewer: v.string(), due: FLAG, shard: v.optional(wholeNumber(1)) };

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
    id: v.string(),
    file: v.string(),
    line: wholeNumber(1),
    severity: v.picklist(SEVERITIES),
    note: v.string(),
    title: TEXT,
    end_line: v.optional(wholeNumber(1)),
    suggestion: TEXT,
    preexisting: FLAG,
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

const RESULT = fields(v.object({ type: v.literal("result"), review: v.object({ progress: v.optional(PROGRESS) }) }));

/** The progress in a review's JSON result. Throws `BadInput` if it has none that can be used. */
export function parsePrevious(text: string, path: string): Progress {
  if (!text.trim()) throw new BadInput(`${path} is empty`);
  const { progress } = readShape(RESULT, resultIn(parseJson(text, path))).review;
  if (!progress) throw new BadInput(`${path} does not say what was reviewed`);
  return progress;
}

/** The result of a review that has not ended. It passes nothing, and hands `progress` on. */
export function resultKeeping(progress: Progress): ReviewResult {
  const nothing = { digest: "", parts: [], total_parts: 0, skipped: [], rejected_by: [], findings: [] };
  const reviewers = progress.reviewers.map(({ name }) => name);
  return {
    type: "result",
    subtype: "error_during_execution",
    is_error: true,
    exit_code: EXIT.untrusted,
    errors: ["the review ended without a result"],
    total_cost_usd: 0,
    review: { reviewers, fail_on: "important", shard: progress.shard, ...nothing, progress },
  };
}
