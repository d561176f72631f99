/** Decides, from the last review, which reviewers are asked about which files. */
import { rank } from "../verdict.ts";
import { tell } from "../briefs/wording.ts";
import { OWN_REVIEWER } from "../findings/settle.ts";
import { makeOutline } from "./outline.ts";
import {
  type FileState,
  isOpen,
  type Progress,
  type ReviewerState,
  toClosingKey,
  type TrackedFinding,
} from "./progress.ts";
import { isOnChangedLine, type ShownFiles } from "../diff/shown.ts";
import type { FileChange } from "../diff/diff.ts";
import { dealtTo, type Shard, shardAt } from "../job.ts";
import { digestSet, digestView, type KeyedPiece } from "./digests.ts";
import { type CurrentFiles, type EarlierFindings, type FollowedFinding, followFindings } from "./follow.ts";

/** A result keeps this many fixed findings, so that one comes back if its fix is taken back. */
const MAX_FIXED_FINDINGS = 500;

/** The review that is about to begin. */
export interface CurrentReview extends CurrentFiles {
  /** The parts of all shards. */
  parts: readonly KeyedPiece[][];
  shard: Shard;
  /** The digests of the files that are not sent. A fix may lie in one of them. */
  excluded: readonly string[];
  /** `setup` is a digest of whatever, apart from the change and its guidelines, decides what the reviewer says. */
  reviewers: readonly { name: string; setup: string; covers(file: Pick<FileChange, "path" | "oldPath">): boolean }[];
  waived: ReadonlySet<string>;
  /** The lines that the whole diff shows. */
  shown: ShownFiles;
  /** What deputy has found by itself in this run. */
  ownFindings: readonly TrackedFinding[];
  /** Whether the verifier is on. If not, its earlier rulings do not count. */
  verify: boolean;
  pullRequest?: string;
}

/** What a run needs in order to bring `progress` up to date. */
export interface Push {
  /** How far the review is before anything is sent, with the findings at today's lines. */
  progress: Progress;
  /** Its `files`, once every reviewer has finished. */
  files: FileState[];
  /** Each reviewer's view of this change, and its `last` once it has finished. */
  views: { name: string; view: string; last: NonNullable<ReviewerState["last"]> }[];
}

export interface PushPlan extends Push {
  /** The pieces that each reviewer has yet to read. */
  needs(reviewer: string, piece: KeyedPiece): boolean;
  /** The reviewers that have no piece to read here, and must still be asked about this change. */
  toQuestion: string[];
}

/** What one reviewer has read of this change, and what it has not. */
interface Reading {
  name: string;
  setup: string;
  /** Its state after the last review, if its set-up has not changed since. */
  was?: ReviewerState;
  /** The pieces that it covers, in all shards. */
  pieces: KeyedPiece[];
  unread: Set<KeyedPiece>;
  hasFiles: boolean;
  last: NonNullable<ReviewerState["last"]>;
  view: string;
}

/** `before` is from `--previous`, and `posted` from deputy's comments on the pull request. */
export function planPush(current: CurrentReview, before?: Progress, posted?: EarlierFindings): PushPlan {
  const { parts, shard } = current;
  const change = digestSet([...parts.flat().map(({ key }) => key), ...current.excluded]);
  const ownPieces = new Set(dealtTo(shard, parts).flat());
  const readings = listReadings(current, change, before);
  const views = readings.map(({ name, view, last }) => ({ name, view, last }));
  const findings = assignToShards(carryFindings(current, views, change, before, posted), current, before);

  const states = readings.map(({ name, setup, was, pieces, unread }): ReviewerState => {
    const finished = pieces.filter((piece) => ownPieces.has(piece) && !unread.has(piece)).map(({ key }) => key);
    return { name, setup, finished, last: was?.last };
  });
  // A reviewer that is away is told no news, so what it has read holds only until the change moves on.
  const absent =
    before?.reviewers.filter(({ name, last }) =>
      last?.change === change && !readings.some((one) => one.name === name)
    ) ?? [];
  const outlines = [...new Set(findings.map(({ file }) => file))]
    .map((path) => ({ path, outline: makeOutline(current.readLines(path)) }));
  return {
    progress: {
      format: 2,
      shard,
      pull_request: current.pullRequest,
      files: before?.files ?? [],
      reviewers: [...states, ...absent],
      findings,
      outlines: outlines.filter(({ outline }) => outline),
    },
    files: [...current.files],
    views: [...views, { name: OWN_REVIEWER, view: change, last: { change, files: change } }],
    needs: (name, piece) => !!readings.find((one) => one.name === name)?.unread.has(piece),
    toQuestion: listToQuestion(readings, findings, ownPieces, current, before),
  };
}

function listReadings({ reviewers, parts }: CurrentReview, change: string, before?: Progress): Reading[] {
  return reviewers.map(({ name, setup, covers }) => {
    const was = before?.reviewers.find((one) => one.name === name && one.setup === setup);
    const pieces = parts.flat().filter(({ file }) => covers(file));
    const finished = new Set(was?.finished);
    const last = { change, files: digestSet(pieces.map(({ key }) => key)) };
    const unread = new Set(pieces.filter(({ key }) => !finished.has(key)));
    const hasFiles = pieces.length > 0 || hadFiles(covers, before);
    return { name, setup, was, pieces, hasFiles, unread, last, view: digestView(setup, change) };
  });
}

/** See `PushPlan.toQuestion`. `ownPieces` are this shard's. */
function listToQuestion(
  readings: readonly Reading[],
  findings: readonly TrackedFinding[],
  ownPieces: ReadonlySet<KeyedPiece>,
  { files, shard, waived }: CurrentReview,
  before?: Progress,
): string[] {
  const digests = new Map(before?.files.map(({ path, digest }) => [path, digest]));
  const edited = new Set(files.filter(({ path, digest }) => digests.get(path) !== digest).map(({ path }) => path));
  return readings.filter(({ name, was, pieces, hasFiles, unread, last, view }) => {
    if ([...unread].some((piece) => ownPieces.has(piece))) return false;
    const own = findings.filter(({ reviewer, shard }) => reviewer === name && shard === undefined);
    if (own.some((one) => isOpen(one) && !one.stood_at.includes(view) && !waived.has(one.id))) return true;
    // A fix can be taken back in any file.
    const hasFixes = own.some(({ status }) => status === "fixed");
    const isConcerned = was?.last?.files !== last.files || (hasFixes && was.last.change !== last.change);
    // One shard's result does not say what the others have read, but each of them reads its files that changed.
    const isAskedHere = before && before.shard.total > 1 && pieces.length
      ? pieces.some((piece) => ownPieces.has(piece)) && (hasFixes || !pieces.some(({ file }) => edited.has(file.path)))
      : shard.index === 1 && !unread.size;
    return hasFiles && isConcerned && isAskedHere;
  }).map(({ name }) => name);
}

/** Whether a reviewer covers a file of the last change. If that has left, others may have relied on it. */
export function hadFiles(covers: CurrentReview["reviewers"][number]["covers"], before?: Progress): boolean {
  return !!before?.files.some(({ path, old_path }) => covers({ path, oldPath: old_path ?? path }));
}

/** The earlier findings as they stand before any reviewer is asked, and deputy's own. */
function carryFindings(
  current: CurrentReview,
  views: readonly { name: string; view: string }[],
  change: string,
  before?: Progress,
  posted?: EarlierFindings,
): TrackedFinding[] {
  const viewByReviewer = new Map(views.map(({ name, view }) => [name, view]));
  const foundAgain = new Set(current.ownFindings.map(({ id }) => id));
  const carry = ({ finding, isIntact }: FollowedFinding): TrackedFinding[] => {
    const { status, reason: _, fixed_at: __, ...open } = finding;
    if (finding.reviewer === OWN_REVIEWER) {
      if (foundAgain.has(finding.id)) return [];
      // A leak needs no second look while its line is there, so a runner that lacks the secret cannot pass it.
      const hasItsText = (): boolean =>
        current.readLines(finding.file).some(([line, digest]) => line === finding.line && digest === finding.anchor);
      const isStillThere = finding.note === tell("secretLeaked") && isOnChangedLine(finding, current.shown) &&
        (finding.anchor ? hasItsText() : isIntact);
      return [status || isStillThere ? finding : { ...finding, status: "fixed", fixed_at: change }];
    }
    // A force-push back to a blocked change is blocked again.
    if (status === "fixed") {
      return [finding.stood_at.includes(viewByReviewer.get(finding.reviewer) ?? "") ? open : finding];
    }
    if (status === "refuted" && !current.verify) return [open];
    // One that was set aside for what its line said goes with that line.
    return !status || isIntact ? [finding] : [];
  };
  const [saved = [], commented = []] = [before, posted].map((earlier) =>
    earlier && followFindings(earlier, current).flatMap(carry)
  );
  const all = joinSources(saved, commented, viewByReviewer);
  const fixed = all.filter(({ status }) => status === "fixed");
  return [
    ...all.filter(({ status }) => status !== "fixed"),
    ...fixed.slice(-MAX_FIXED_FINDINGS),
    ...current.ownFindings,
  ];
}

/** The cache or the comments may be the older. A finding that either holds open is open, unless it was fixed just now. */
function joinSources(
  saved: readonly TrackedFinding[],
  commented: readonly TrackedFinding[],
  views: ReadonlyMap<string, string>,
): TrackedFinding[] {
  const groups = Map.groupBy(saved, toClosingKey);
  for (const [key, posted] of Map.groupBy(commented, toClosingKey)) {
    const own = groups.get(key) ?? [];
    const stood = [...new Set([...own, ...posted].flatMap(({ stood_at }) => stood_at))];
    const isFixedNow = own.some(({ reviewer, fixed_at }) =>
      fixed_at && fixed_at === views.get(reviewer) && !stood.includes(fixed_at)
    );
    const gravest = Math.min(...own.filter(isOpen).map(rank));
    const added = own.length ? posted.filter((one) => isOpen(one) && !isFixedNow && rank(one) < gravest) : posted;
    const kept = added.length ? own.filter(isOpen) : own;
    groups.set(key, [...kept, ...added].map((one) => ({ ...one, stood_at: stood })));
  }
  return [...groups.values()].flat();
}

/**
 * Says which shard asks about each finding: the first that holds its file, or else shard 1. A shard that is given its
 * own last result keeps what it had, as no other shard may know of that.
 */
function assignToShards(
  findings: readonly TrackedFinding[],
  { parts, shard }: CurrentReview,
  before?: Progress,
): TrackedFinding[] {
  const holders = new Map(
    parts.flatMap((part, i) => part.map(({ file }) => [file.path, shardAt(i, shard)] as const)).reverse(),
  );
  const isOwnResult = shard.total > 1 && before?.shard.index === shard.index && before.shard.total > 1;
  const had = new Set(isOwnResult ? before.findings.filter((one) => one.shard === undefined).map(toClosingKey) : []);
  return findings.map(({ shard: _, ...finding }) => {
    const holder = holders.get(finding.file) ?? 1;
    const isKept = holder === shard.index || finding.reviewer === OWN_REVIEWER || had.has(toClosingKey(finding));
    return isKept ? finding : { ...finding, shard: holder };
  });
}
