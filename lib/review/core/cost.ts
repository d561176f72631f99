// What a review costs at the least: its first messages, with no tool call and no output.

import { Buffer } from "node:buffer";
import { mainProfile } from "../../core/agents/profile.ts";
import { compareText, distinct } from "../../core/data.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import { ratesFor } from "../../core/models/prices.ts";
import { childRoute, findRouteFacts, type Route } from "../../core/models/route.ts";
import { type Nanos, NANOS_PER_USD, priceTokens, usdDigits } from "../../core/models/usage.ts";
import { limitFailure } from "../../core/runs/failure.ts";
import type { Failure } from "../../core/runs/history.ts";
import { mainDefinition } from "../../core/agents/named.ts";
import type { Start } from "../../core/runs/start.ts";
import { oneLine } from "../../core/text/plain.ts";
import { listReviewers, type Workspace, writeBrief } from "./briefs/brief.ts";
import { tell } from "./briefs/wording.ts";
import type { Part, ReviewJob } from "./job.ts";

export type ReviewSetup = Workspace & Pick<Start, "options" | "sources">;

const BYTES_PER_TOKEN = 4;
const LARGEST_FILES_NAMED = 5;

export function resolveReviewerRoute({ model, effort }: Definition, setup: ReviewSetup): Route {
  const main = mainProfile(mainDefinition(setup), setup.options, setup.config);
  return childRoute(model, effort, main.route, setup.config.models);
}

export function estimateLeastCost(job: ReviewJob, setup: ReviewSetup): Nanos {
  return job.parts.reduce((sum, part) => sum + leastCostOfPart(job, part, setup), 0);
}

function leastCostOfPart(job: ReviewJob, part: Part, setup: ReviewSetup): Nanos {
  const caches = new Set<string>();
  let cost = 0;
  for (const definition of listReviewers(part, setup)) {
    const { shared, own, isCached } = writeBrief(job, part, definition, setup);
    const route = resolveReviewerRoute(definition, setup);
    const rates = ratesFor(findRouteFacts(route, setup.config.models), estimateTokens(shared + own));
    const cache = JSON.stringify([route.provider, route.model]);
    const sharedRate = isCached && caches.has(cache) ? rates.cacheRead : rates.input;
    caches.add(cache);
    cost += priceTokens(estimateTokens(shared), sharedRate) + priceTokens(estimateTokens(own), rates.input);
  }
  return cost;
}

function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** The files that are to be sent, largest first, with the bytes of their diffs. */
export function listFileSizes({ parts }: ReviewJob): { file: string; bytes: number }[] {
  const pieces = parts.flatMap(({ index, files, sizes }) =>
    files.map((file, i) => ({ index, file, bytes: sizes[i] ?? 0 }))
  );
  const totals = new Map<string, number>();
  // A piece is in the job once for each group of reviewers that gets it.
  for (const { file, bytes } of distinct(pieces)) totals.set(file, (totals.get(file) ?? 0) + bytes);
  return [...totals].map(([file, bytes]) => ({ file, bytes }))
    .sort((a, b) => b.bytes - a.bytes || compareText(a.file, b.file));
}

/** Why the review is not worth beginning, if its least cost passes the cap. Under `--reuse` it may cost nothing. */
export function overCap(job: ReviewJob, leastCost: Nanos, { options, sources }: ReviewSetup): Failure | undefined {
  const cap = options.maxBudgetUsd;
  if (cap === undefined || sources.reuse || leastCost <= cap * NANOS_PER_USD) return undefined;
  const files = listFileSizes(job).slice(0, LARGEST_FILES_NAMED)
    .map(({ file, bytes }) => `${oneLine(file)} (${Math.ceil(bytes / 1000)} KB)`).join(", ");
  const message = tell("reviewOverCap", { cap, least: usdDigits(leastCost), files });
  return limitFailure("error_max_budget_usd", "budget_exhausted", message);
}
