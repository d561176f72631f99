import * as v from "npm:valibot@1.6.0";
import { BadInput } from "../../../core/bad_input.ts";
import { parseJson } from "../../../core/documents/json.ts";
import { fields, readShape } from "../../../core/documents/shape.ts";
import { EXIT } from "../../../core/runs/events.ts";
import { emptySummary } from "../job.ts";
import type { ReviewResult } from "../results/merge.ts";
import { STORED_PROGRESS } from "./migrate.ts";
import { unpackEdits } from "./news.ts";
import type { Progress } from "./progress.ts";
import { resultIn } from "../results/result_file.ts";

const RESULT = fields(
  v.object({ type: v.literal("result"), review: v.object({ progress: v.optional(STORED_PROGRESS) }) }),
);

/** The progress in a review's JSON result. Throws `BadInput` if it has none that can be used. */
export function parsePrevious(text: string, path: string): Progress {
  if (!text.trim()) throw new BadInput(`${path} is empty`);
  const { progress } = readShape(RESULT, resultIn(parseJson(text, path))).review;
  if (!progress) throw new BadInput(`${path} does not say what was reviewed`);
  for (const { edits } of progress.files) if (edits) unpackEdits(edits, path);
  return progress;
}

/** The result of a review that has not ended. It passes nothing, and hands `progress` on. */
export function resultKeeping(progress: Progress): ReviewResult {
  const reviewers = progress.reviewers.map(({ name }) => name);
  return {
    type: "result",
    subtype: "error_during_execution",
    is_error: true,
    exit_code: EXIT.untrusted,
    errors: ["the review ended without a result"],
    total_cost_usd: 0,
    review: emptySummary({ reviewers, fail_on: "important", shard: progress.shard, progress }),
  };
}
