import { listReviewers } from "../core/briefs/brief.ts";
import { tell } from "../core/briefs/wording.ts";
import { estimateLeastCost, overCap } from "../core/cost.ts";
import { explainUnreadable } from "../core/coverage.ts";
import type { ReviewJob, ReviewSummary, Skipped } from "../core/job.ts";
import { EXIT } from "../../core/runs/events.ts";
import { executionFailure } from "../../core/runs/failure.ts";
import type { Failure } from "../../core/runs/history.ts";
import { type Reading, type ReadingOutcome, type ReviewRun, runReviewer } from "./reviewer.ts";

declare module "../../core/runs/terminal_reason.ts" {
  interface JobTerminalReasons {
    reviewer_incomplete: "review";
  }
}

/** Has each part read by its reviewers. Under a cap, one part at a time, so that the money buys finished parts. */
export async function runReadings(run: ReviewRun, job: ReviewJob): Promise<ReadingOutcome[]> {
  const { start, tree, scheduler } = run;
  // Ids follow from the job alone, so that a resumed review finds its reviewers.
  const pairs = job.parts.flatMap((part) => listReviewers(part, start).map((definition) => ({ part, definition })));
  const readings = pairs.map((pair, i): Reading => ({ id: `${tree.main.id}.${i + 1}`, ...pair }));
  tree.main.update({ spawned: readings.length });
  const cap = start.options.maxBudgetUsd;
  if (cap === undefined) return await Promise.all(readings.map((reading) => runReviewer(run, job, reading)));

  const hasBegun = ({ id }: Reading): boolean => !!tree.get(id);
  const refusal = !readings.some(hasBegun) && overCap(job, estimateLeastCost(job, start), start);
  if (refusal) scheduler.halt(refusal);
  const read = async (reading: Reading): Promise<ReadingOutcome> => {
    const failure = scheduler.halted;
    return failure && !hasBegun(reading) ? { ...reading, failure } : await runReviewer(run, job, reading);
  };
  const outcomes: ReadingOutcome[] = [];
  for (const index of new Set(job.parts.map((part) => part.index))) {
    outcomes.push(...await Promise.all(readings.filter(({ part }) => part.index === index).map(read)));
  }
  return outcomes;
}

/** What a result says of the work that is left. `isBlocked` is the verdict of the reviewers that finished. */
export function listGaps(
  outcomes: readonly ReadingOutcome[],
  unreadable: readonly Skipped[],
  isBlocked: boolean,
): Pick<ReviewSummary, "unreviewed" | "retryable"> {
  const missing = outcomes.flatMap((one) => "failure" in one ? one : []);
  if (!missing.length && !unreadable.length) return {};
  return {
    unreviewed: [...new Set([...missing.flatMap(({ part }) => part.files), ...unreadable.map(({ file }) => file)])],
    retryable: !isBlocked && !unreadable.length &&
      missing.every(({ failure }) => failure.exitCode === EXIT.providerPassing),
  };
}

/** Why the review is unfinished, if it is. */
export function explainUnfinished(
  outcomes: readonly ReadingOutcome[],
  unreadable: readonly Skipped[],
): Failure | undefined {
  const missing = outcomes.flatMap((one) => "failure" in one ? one : []);
  if (unreadable.length) return explainUnreadable(unreadable);
  if (!missing.length) return undefined;
  const lines = missing.map(({ definition, failure }) =>
    tell("reviewerIncomplete", { type: definition.name, reason: failure.message })
  );
  const cause = missing.length < outcomes.length
    ? undefined
    : findProviderFailure(missing.map(({ failure }) => failure));
  return { ...cause ?? executionFailure("reviewer_incomplete", ""), message: [...new Set(lines)].join("\n") };
}

/** When the provider failed every reviewer, the exit code says whether to try again. */
function findProviderFailure(causes: readonly Failure[]): Failure | undefined {
  if (!causes.every((cause) => cause.terminalReason === "api_error")) return undefined;
  return causes.find((cause) => cause.exitCode === EXIT.providerFatal) ?? causes[0];
}
