import { getErrorMessage } from "../core/bad_input.ts";
import type { ReviewResult } from "../review/core/results/merge.ts";
import { writeOutput } from "../host/files.ts";
import { renderReview } from "../review/formats/review.ts";
import type { Io } from "./io.ts";
import { warn } from "./text.ts";

export function appendJobSummary(result: ReviewResult, io: Io): void {
  appendSummary(() => renderReview(result, "markdown"), io);
}

/** Adds Markdown to the job's summary, on a runner that has one. */
export function appendSummary(markdown: () => string, io: Io): void {
  const path = io.env.GITHUB_STEP_SUMMARY;
  try {
    if (path) writeOutput(path, `${markdown()}\n`, { append: true });
  } catch (error) {
    warn(io, getErrorMessage(error));
  }
}
