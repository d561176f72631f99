import type { ReviewJob } from "../../core/review/job.ts";
import { EXIT } from "../../core/runs/events.ts";
import { executionFailure } from "../../core/runs/failure.ts";
import type { Failure } from "../../core/runs/history.ts";
import { definitionNamed } from "../../core/runs/preflight.ts";
import { say } from "../../core/text/wording.ts";
import { type ReadingOutcome, type ReviewRun, runReviewer } from "./reviewer.ts";

/** Has each part read by its reviewers. */
export function runReadings(run: ReviewRun, job: ReviewJob): Promise<ReadingOutcome[]> {
  const { start, tree: { main } } = run;
  const pairs = job.parts.flatMap((part) => {
    const named = (part.reviewers ?? job.reviewers).map((name) => definitionNamed(name, "--reviewers", start.config));
    return [...new Set(named)].map((definition) => ({ part, definition }));
  });
  main.update({ spawned: pairs.length });
  // Ids follow from the job alone, so that a resumed review finds its reviewers.
  return Promise.all(pairs.map((pair, i) => runReviewer(run, job, { id: `${main.id}.${i + 1}`, ...pair })));
}

/** Why the review is unfinished, if it is. */
export function failureOf(outcomes: readonly ReadingOutcome[]): Failure | undefined {
  const missing = outcomes.flatMap((one) => "failure" in one ? one : []);
  if (!missing.length) return undefined;
  const lines = missing.map(({ id, part, definition, failure }) =>
    say("reviewerIncomplete", { id, part: part.index, type: definition.name, reason: failure.message })
  );
  const cause = missing.length < outcomes.length ? undefined : providerFailureOf(missing.map(({ failure }) => failure));
  return { ...cause ?? executionFailure("reviewer_incomplete", ""), message: lines.join("\n") };
}

/** When the provider failed every reviewer, the exit code says whether to try again. */
function providerFailureOf(causes: readonly Failure[]): Failure | undefined {
  if (!causes.every((cause) => cause.terminalReason === "api_error")) return undefined;
  return causes.find((cause) => cause.exitCode === EXIT.providerFatal) ?? causes[0];
}
