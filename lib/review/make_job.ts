import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import type { FileChange } from "./core/diff/diff.ts";
import { isChanged, isOnNewSide, splitAtHunks } from "./core/diff/hunk.ts";
import { listRenames } from "./core/findings/placing.ts";
import { partsOfShard, type Share, shareOut } from "./core/parts/routing.ts";
import { readCurrentLines } from "./git/anchors.ts";
import { findOwnFindings } from "./leaks.ts";
import { hadFiles, planPush } from "./core/pushes/plan.ts";
import type { KnownLines } from "./core/findings/ids.ts";
import { describeFiles, findNews } from "./core/pushes/news.ts";
import { indexShown, shownFile } from "./core/diff/shown.ts";
import { joinPieces, type Piece, splitIntoParts } from "./core/parts/parts.ts";
import { addKeys, digestFiles, type KeyedPiece } from "./core/pushes/digests.ts";
import { OWN_REVIEWER } from "./core/findings/settle.ts";
import { isExpired } from "./core/findings/waivers.ts";
import { readWaivers } from "./waivers.ts";
import { readExclusions } from "./exclusions.ts";
import { sortChange } from "./core/coverage.ts";
import { withBriefing } from "./briefing.ts";
import { findWithheld, readChange } from "./change.ts";
import { type AssignedReviewer, assignReviewers } from "./core/parts/reviewer_paths.ts";
import { definitionNamed } from "../core/agents/named.ts";
import { readReviewSettings } from "./core/settings.ts";
import type { Definition } from "../core/definitions/definition.ts";
import type { Change } from "./git/change.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { type RunContext, warn } from "../run/context.ts";
import {
  digestGuidelines,
  digestSetup,
  findPullRequestNumber,
  type PreviousResult,
  readPostedFindings,
  readTrustedProgress,
} from "./previous.ts";
import type { PullRequestRange } from "./range.ts";
import type { RunRequest } from "../run/start.ts";
import { DEFAULT_REVIEWER, resolveReviewPolicy, type ReviewChoices, type ReviewPolicy } from "./core/policy.ts";
import type { Waiver } from "./core/findings/findings.ts";
import { type FindingReply, type Override, type Part, type ReviewJob, type Shard, WHOLE } from "./core/job.ts";
import { isOpen, type TrackedFinding } from "./core/pushes/progress.ts";
import { digestText } from "../core/text/digest.ts";

/** What the pull request's comments add to a review. */
export interface ReviewDiscussion {
  /** The findings in deputy's own comments, and the commit whose lines they have. */
  posted?: { findings: TrackedFinding[]; head?: string };
  /** Why the comments could not be read. */
  problem?: string;
  replies: FindingReply[];
  /** What people have commanded, given whether the policy lets the change's author waive. */
  judgeCommands(selfWaive: boolean): { waivers: Waiver[]; override?: Override; refused: string[] };
}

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
  discussion?: ReviewDiscussion;
  /** With `--pr`, the commits that the checkout must match. */
  range?: PullRequestRange;
  /** Files that this run writes, which are no part of the change. */
  ownOutputs?: string[];
  /** False: an empty change passes. */
  expectChanges?: boolean;
  /** The job will only be planned, so it needs nothing that serves to settle findings. */
  isDryRun?: boolean;
}

/** What a job is made from. */
export interface JobInputs {
  request: ReviewRequest;
  context: RunContext;
  loaded: LoadedConfig;
  change: Pick<Change, "files" | "undiffed"> & Partial<Change>;
  policy: ReviewPolicy;
  /** All who may take part, each once. The job calls them by their definitions' names. */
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
  const find = (name: string): Definition => definitionNamed(name, origin, loaded.config, request.sources.configRef);
  const chosen = [...new Set(names.map(find))];
  const assigned = assignReviewers(chosen, find(DEFAULT_REVIEWER));
  const reviewers = assigned.map(({ definition }) => definition);
  const change = await readChange(request, findWithheld(loaded, reviewers), context);
  const inputs = { request, context, loaded, change, policy, reviewers };
  return await assembleJob(inputs, assigned, chosen);
}

async function assembleJob(
  inputs: JobInputs,
  assigned: readonly AssignedReviewer[],
  chosen: readonly Definition[],
): Promise<ReviewJob> {
  const { request, context, loaded, change, policy } = inputs;
  const { shard = WHOLE, discussion } = request;
  const { sent, excluded, skipped, unreadable } = sortChange(
    change.files,
    change.undiffed,
    await readExclusions(inputs),
  );

  const { waivers: commented = [], override, refused = [] } = discussion?.judgeCommands(policy.selfWaive) ?? {};
  for (const refusal of refused) warn(context, refusal);
  const waivers = [...await readWaivers(inputs), ...commented];
  const waived = waivers.filter((waiver) => !isExpired(waiver, Date.now())).map(({ id }) => id);

  const [before, posted] = [await readTrustedProgress(inputs), await readPostedFindings(inputs)];
  const withFindings = new Set(
    [before, posted].flatMap((one) => one?.findings.filter(isOpen) ?? []).map(({ reviewer }) => reviewer),
  );
  const reviewers = assigned.filter(({ definition, covers }) =>
    chosen.includes(definition) || sent.some(covers) || hadFiles(covers, before) || withFindings.has(definition.name)
  );
  const names = reviewers.map(({ definition }) => definition.name);
  for (const name of [...withFindings].filter((name) => name !== OWN_REVIEWER && !names.includes(name))) {
    warn(context, `--previous: the open findings of ${name} do not count, as it is not among this run's reviewers`);
  }

  // The split does not depend on the reviewers, so that all shards agree on it.
  const digests = digestFiles(sent);
  const pieces = splitIntoParts(sent);
  const parts = addKeys(pieces, digests, await digestGuidelines(sent, inputs));
  const hasHistory = !!(before || posted);
  const shown = request.isDryRun && !hasHistory ? [] : change.files.map(shownFile);
  const shownFiles = indexShown(shown);
  const files = describeFiles(sent, digests, loaded.secrets.redact);
  const lines = new Map<string, KnownLines>();
  const { needs, toQuestion, ...push } = planPush(
    {
      files,
      parts,
      shard,
      excluded: [...digestFiles(excluded).values()],
      reviewers: reviewers.map(({ definition, covers }) => ({
        name: definition.name,
        setup: digestSetup(definition, inputs),
        covers,
      })),
      waived: new Set(waived),
      shown: shownFiles,
      ownFindings: request.isDryRun ? [] : await findOwnFindings(inputs),
      verify: policy.verify,
      pullRequest: findPullRequestNumber(context.env),
      readLines(path): KnownLines {
        const known = lines.get(path) ?? readCurrentLines(path, loaded.root, shownFiles.get(path) ?? []);
        lines.set(path, known);
        return known;
      },
    },
    before,
    posted,
  );

  const own = partsOfShard(parts, shard);
  const shares = own.flatMap((part) => shareOut(part, names, needs));
  const questions = toQuestion.length ? [{ index: own[0]?.index ?? 1, pieces: [], reviewers: toQuestion }] : [];
  const asked = override ? [] : [...shares, ...questions];
  const job: ReviewJob = {
    kind: "review",
    reviewers: names,
    failOn: policy.failOn,
    shard,
    digest: digestChange(parts),
    split: digestSplit(parts),
    skipped,
    unreadable,
    notNeeded: reviewers.filter(({ definition, covers }) => definition.paths?.length && !sent.some(covers)).map((
      { definition },
    ) => definition.name),
    extents: listExtents([...sent, ...excluded]),
    waivers,
    waived,
    override,
    refused,
    replies: discussion?.replies ?? [],
    commentsProblem: discussion?.problem,
    push,
    news: (before?.files.length ? findNews(before.files, files, sent) : []).map((news) => ({
      ...news,
      reviewers: reviewers.filter(({ covers }) => covers({ path: news.file, oldPath: news.file })).map((
        { definition },
      ) => definition.name),
    })),
    verify: policy.verify,
    renames: listRenames(change.files),
    shown,
    base: change.base,
    head: change.head,
    totalParts: parts.length,
    ownParts: own.map(({ index }) => index),
    parts: asked.map((share) => toPart(share, inputs)),
    context: request.context,
  };
  return await withBriefing(job, asked, inputs);
}

/** A share as the job stores it. */
function toPart(share: Share<KeyedPiece>, inputs: JobInputs): Part {
  const { index, pieces, reviewers } = share;
  return {
    index,
    reviewers,
    files: pieces.map(({ file }) => file.path),
    sizes: pieces.map(({ text }) => Buffer.byteLength(text)),
    pieces: pieces.map(({ key }) => key),
    firstChange: findFirstChange(pieces[0] ?? { file: inputs.change.files[0] }),
    diff: joinPieces(pieces),
  };
}

/** A long file is cut into pieces, so its first change is looked for in the piece's own text. */
function findFirstChange({ file, text }: Partial<Piece>): Part["firstChange"] {
  const hunks = text ? splitAtHunks(text).filter((one) => typeof one !== "string") : file?.hunks ?? [];
  const lines = hunks[0]?.lines ?? [];
  const lastLine = lines.findLast(isOnNewSide)?.newLine ?? 1;
  return { file: file?.path ?? ".", line: Math.min(lines.find(isChanged)?.newLine ?? 1, lastLine) };
}

function digestChange(parts: readonly Piece[][]): string {
  return parts.reduce((hash, part) => hash.update(joinPieces(part)), createHash("sha256")).digest("hex").slice(0, 16);
}

/** The digest fixes the order of the parts' text, so their lengths fix the cuts. */
function digestSplit(parts: readonly Piece[][]): string {
  return digestText(parts.map((part) => joinPieces(part).length).join(), 8);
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
