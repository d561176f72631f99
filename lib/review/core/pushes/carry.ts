import { compareText } from "../../../core/data.ts";
import type { FileChange } from "../diff/diff.ts";
import type { KnownLines } from "../findings/ids.ts";
import { dealtTo, type Shard, shardAt } from "../job.ts";
import type { Piece } from "../parts/parts.ts";
import { isOwn, type Progress, type ReviewerProgress, type Statement } from "./progress.ts";
import { digestOf, fingerprintsOf, pieceKeys, Push } from "./push.ts";

/** The review that is about to begin. */
export interface CurrentReview {
  /** Every file of the change that has a diff, sent or not. */
  files: readonly FileChange[];
  /** The paths of those that have none. */
  unread: readonly string[];
  /** The parts of all shards. */
  parts: readonly (readonly Piece[])[];
  shard: Shard;
  /** `setup` is whatever, apart from the change and its guidelines, decides what the reviewer says. */
  reviewers: readonly { name: string; setup: unknown }[];
  guidelinesOf(file: FileChange): unknown;
  /** Today's lines of a file, in the version that a finding at `line` would speak of. */
  linesOf(path: string, line: number): KnownLines;
  pullRequest?: string;
  /** Whether the verifier is on. If not, its earlier rulings do not count. */
  verify?: boolean;
}

export interface CarriedOver {
  /** How far the review is before anything is sent. */
  progress: Progress;
  keyOf(piece: Piece): string;
  /** Whether a reviewer that covers the piece has to read it. */
  needs(reviewer: string, piece: Piece): boolean;
}

/** Decides what of the last review still holds, and so what is sent again. */
export function carryOver(current: CurrentReview, before?: Progress): CarriedOver {
  const { parts, shard } = current;
  const files = [...fingerprintsOf(current.files), ...current.unread.map((path) => ({ path, digest: "", starts: [] }))];
  const keys = pieceKeys(parts.flat(), files, current.guidelinesOf);
  const keyOf = (piece: Piece): string => keys.get(piece)!;
  const ownParts = dealtTo(shard, parts);
  const reviewers = reviewersNow(current, before, changeDigest(keys), new Set(ownParts.flat().map(keyOf)));

  const unchanged = reviewers.filter((now) =>
    before?.reviewers.some((was) => was.name === now.name && was.setup === now.setup && was.change === now.change)
  ).map(({ name }) => name);
  const dueIfChanged = <One extends Statement>(one: One): One =>
    unchanged.includes(one.reviewer) ? one : { ...one, due: true };
  const push = new Push(before?.files ?? [], files, current.linesOf, reviewers.map(({ name }) => name));
  const assign = assignerOf(current, before);
  const findings = (before?.findings ?? []).map(dueIfChanged)
    .map((one) => one.status === "refuted" && !current.verify ? { ...one, status: undefined, reason: undefined } : one)
    // A fixed finding is reported until the next push.
    .filter(({ status, due }) => status !== "fixed" || !due)
    .flatMap((finding) => finding.status === "fixed" ? finding : push.follow(finding) ?? [])
    .flatMap((finding) => assign(finding, [finding.file], "first"));
  const rejections = (before?.rejections ?? []).map(dueIfChanged)
    .map((one) => ({ ...one, files: one.files.map((path) => push.successorOf(path)?.path ?? path) }))
    .flatMap((rejection) => assign(rejection, rejection.files, "each"));

  const finished = new Map(reviewers.map(({ name, finished }) => {
    const rejected = new Set(rejections.filter((one) => one.due && isOwn(one, [name])).flatMap((one) => one.files));
    const again = new Set(
      ownParts.filter((part) => part.some(({ file }) => rejected.has(file.path))).flat().map(keyOf),
    );
    return [name, new Set(finished.filter((key) => !again.has(key)))];
  }));
  const isRerun = digestOf(before?.files.map(({ digest }) => digest)) === digestOf(files.map(({ digest }) => digest));
  const leaks = before?.leaks?.filter(({ fixed }) => !fixed || isRerun);
  return {
    progress: {
      format: 1,
      shard,
      pull_request: current.pullRequest,
      files,
      reviewers,
      findings,
      rejections,
      ...leaks && { leaks },
    },
    keyOf,
    needs: (reviewer, piece) => !finished.get(reviewer)?.has(keyOf(piece)),
  };
}

function changeDigest(keys: ReadonlyMap<Piece, string>): string {
  return digestOf([...keys.values()].sort(compareText));
}

/** A reviewer that no longer takes part keeps its entry, as its findings wait for its return. */
function reviewersNow(
  { reviewers }: CurrentReview,
  before: Progress | undefined,
  change: string,
  ownKeys: ReadonlySet<string>,
): ReviewerProgress[] {
  const entries = new Map(before?.reviewers.map((one) => [one.name, one]));
  for (const { name, setup: given } of reviewers) {
    const setup = digestOf(given);
    const was = entries.get(name);
    entries.set(name, { name, setup, change, finished: was?.setup === setup ? was.finished : [] });
  }
  return [...entries.values()].map((one) => ({
    ...one,
    change,
    finished: one.finished.filter((key) => ownKeys.has(key)),
  }));
}

type Assign = <One extends Statement>(one: One, files: readonly string[], owners: "first" | "each") => One[];

/**
 * Says which shard answers for a statement: the first, or each, that holds one of its files. A shard that is given its
 * own last result keeps what it had, as no other shard may know of that, even when the number of shards has changed.
 */
function assignerOf({ parts, shard }: CurrentReview, previous: Progress | undefined): Assign {
  if (shard.total > 1 && previous?.shard.index === shard.index && previous.shard.total > 1) {
    return (one) => one.shard === undefined ? [one] : [];
  }
  const paths = parts.map((part) => new Set(part.map(({ file }) => file.path)));
  return (one, files, owners) => {
    const holders = paths.flatMap((part, i) => files.some((file) => part.has(file)) ? shardAt(i, shard) : []);
    const owner = owners === "each" && holders.includes(shard.index) ? shard.index : holders[0] ?? 1;
    return [{ ...one, shard: owner === shard.index ? undefined : owner }];
  };
}
