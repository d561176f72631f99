import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import type { Definition } from "../core/definitions/definition.ts";
import { matchReviewers } from "./core/parts/coverage.ts";
import type { FileChange } from "./core/diff/diff.ts";
import type { Waiver } from "./core/findings/findings.ts";
import { type Part, type ReviewJob, type Shard, WHOLE } from "./core/job.ts";
import { listRenames } from "./core/findings/placing.ts";
import { joinPieces, MAX_PART_BYTES, type Piece, splitIntoParts } from "./core/parts/parts.ts";
import { resolveReviewPolicy, type ReviewChoices, type ReviewPolicy } from "./core/policy.ts";
import { withQuestions } from "./core/pushes/questions.ts";
import { partsOfShard, type Share, shareOut } from "./core/parts/routing.ts";
import { shownFile } from "./core/diff/shown.ts";
import { isExpired } from "./core/findings/waivers.ts";
import { definitionNamed } from "../core/agents/named.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { readReviewSettings } from "./core/settings.ts";
import type { Change } from "./git/change.ts";
import type { RunContext } from "../run/context.ts";
import type { RunRequest } from "../run/start.ts";
import { findWithheld, readChange } from "./change.ts";
import { leakedSecrets } from "./leaks.ts";
import { widenedDiff, widenedShare, withBriefing } from "./briefing.ts";
import { carryOverTo, type PreviousResult } from "./previous.ts";
import { selectFiles } from "./select.ts";
import { readWaivers } from "./waivers.ts";

/** What to review, and how. It holds the contents of the files that flags name, so it needs no command line. */
export interface ReviewRequest extends ReviewChoices, Pick<RunRequest, "sources" | "options" | "use"> {
  base?: string;
  /** A patch to review in place of the work tree. */
  patch?: { text: string; name: string };
  context?: string;
  shard?: Shard;
  previous?: PreviousResult;
  /** Further lists of waivers, each with the name that messages give it. */
  waiverFiles?: { path: string; name: string }[];
  /** The waivers in the pull request's comments, given whether the policy lets its author waive. */
  commentWaivers?(selfWaive: boolean): { waivers: Waiver[]; warnings: string[] };
  /** Files that this run writes, which are no part of the change. */
  ownOutputs?: string[];
  /** An empty change is an error. */
  expectChanges?: boolean;
  /** The job will only be planned, so it needs nothing that serves to settle findings. */
  isDryRun?: boolean;
}

/** What a job is made from. */
export interface JobInputs {
  request: ReviewRequest;
  context: RunContext;
  loaded: LoadedConfig;
  change: Pick<Change, "files" | "skipped"> & Partial<Change>;
  policy: ReviewPolicy;
  /** Each once, in the order given. The job calls them by their definitions' names. */
  reviewers: Definition[];
}

/** Reads the change, and makes a job of it. */
export async function makeReviewJob(
  given: ReviewRequest,
  loaded: LoadedConfig,
  context: RunContext,
): Promise<ReviewJob> {
  const request = { ...given, sources: loaded.sources };
  const policy = resolveReviewPolicy(request, readReviewSettings(loaded.layers));
  const { value: names, origin } = policy.reviewers;
  const named = names.map((name) => definitionNamed(name, origin, loaded.config, request.sources.configRef));
  const reviewers = [...new Set(named)];
  const change = await readChange(request, findWithheld(loaded, reviewers), context);
  return withQuestions(await assembleJob({ request, context, loaded, change, policy, reviewers }));
}

async function assembleJob(inputs: JobInputs): Promise<ReviewJob> {
  const { request, change, policy } = inputs;
  const { shard = WHOLE } = request;
  const reviewers = inputs.reviewers.map(({ name }) => name);

  // The split does not depend on the reviewers, so that all shards agree on it.
  const { reviewed, skipped } = await selectFiles(inputs);
  const parts = splitIntoParts(reviewed, MAX_PART_BYTES, (file) => widenedDiff(file, inputs));
  const own = partsOfShard(parts, shard);

  // Who is sent what.
  const { covers, uncovered, notNeeded } = matchReviewers(inputs.reviewers, reviewed);
  const carried = await carryOverTo(parts, shard, inputs);
  const needs = (reviewer: string, piece: Piece): boolean =>
    covers(reviewer, piece.file) && carried.needs(reviewer, piece);
  const shares = own.flatMap((part) => shareOut(part, reviewers, needs));
  const waivers = await readWaivers(inputs);

  return await withBriefing({
    kind: "review",
    reviewers,
    failOn: policy.failOn,
    shard,
    digest: digestChange(parts),
    split: digestSplit(parts),
    skipped: [...skipped, ...uncovered, ...change.skipped],
    notNeeded,
    extents: listExtents(change.files),
    waivers,
    waived: waivers.filter((waiver) => !isExpired(waiver, Date.now())).map(({ id }) => id),
    progress: carried.progress,
    verify: policy.verify,
    renames: listRenames(change.files),
    ...!request.isDryRun && { shown: change.files.map(shownFile), ownFindings: await leakedSecrets(inputs) },
    base: change.base,
    head: change.head,
    totalParts: parts.length,
    ownParts: own.map(({ index }) => index),
    parts: shares.map((share) => ({ ...toPart(share, inputs), pieces: share.pieces.map(carried.keyOf) })),
    context: request.context,
  }, inputs);
}

/** A share as the job stores it. */
function toPart(share: Share, inputs: JobInputs): Part {
  const { index, pieces, reviewers } = share;
  return {
    index,
    reviewers,
    files: pieces.map(({ file }) => file.path),
    sizes: pieces.map(({ text }) => Buffer.byteLength(text)),
    diff: joinPieces(pieces),
    widened: widenedShare(share, inputs),
  };
}

function digestChange(parts: readonly Piece[][]): string {
  return parts.reduce((hash, part) => hash.update(joinPieces(part)), createHash("sha256")).digest("hex").slice(0, 16);
}

/** The digest fixes the order of the parts' text, so their lengths fix the cuts. */
function digestSplit(parts: readonly Piece[][]): string {
  return createHash("sha256").update(parts.map((part) => joinPieces(part).length).join()).digest("hex").slice(0, 8);
}

/** Without git, only the patch tells of the old side; with it, this covers submodules and links. */
function listExtents(files: readonly FileChange[]): Record<string, number> {
  const extents = new Map<string, number>();
  for (const { path, oldPath, extent } of files) {
    // A series of patches names a file more than once.
    for (const name of [oldPath, path]) extents.set(name, Math.max(extent, extents.get(name) ?? 0));
  }
  return Object.fromEntries(extents);
}
