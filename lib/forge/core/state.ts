/** The findings that deputy's comments carry from one run to the next. They can keep a block, and never supply a pass. */
import { distinct } from "../../core/data.ts";
import { OWN_REVIEWER } from "../../review/core/findings/settle.ts";
import type { ReviewSummary } from "../../review/core/job.ts";
import { isOpen, toClosingKey, type TrackedFinding } from "../../review/core/pushes/progress.ts";
import { blocks, type FailOn, rank } from "../../review/core/verdict.ts";
import { encodeFindings, fitsMarker, type MarkedComment, type PostedFinding } from "./markers.ts";

/** The lengths to which a finding's texts are cut, each in turn, until all findings fit. */
const TEXT_LIMITS = [1000, 300, 100];

/** What the comments hold together. They may disagree, and then a finding that any holds open is open. */
export function readState(comments: readonly MarkedComment[]): PostedFinding[] {
  // A summary is written by every run, so its copy of a finding is the newest.
  const inThreads = (comment: MarkedComment): number => Number(comment.marker === "finding");
  const copies = comments.toReversed().sort((a, b) => inThreads(a) - inThreads(b))
    .flatMap(({ findings }) => [...Map.groupBy(findings, toClosingKey)]);
  return [...Map.groupBy(copies, ([key]) => key).values()].flatMap((group) =>
    joinCopies(group.map(([, findings]) => findings))
  );
}

/** Each copy lists the findings that are closed together. The first of the gravest copies is kept. */
function joinCopies(copies: readonly PostedFinding[][]): PostedFinding[] {
  const stood_at = [...new Set(copies.flat().flatMap((one) => one.stood_at))];
  const kept = copies.reduce((best, copy) => findGravest(copy) < findGravest(best) ? copy : best);
  return kept.map((one) => ({ ...one, stood_at }));
}

/** The rank of the gravest open finding. Infinity if none is open. */
function findGravest(findings: readonly TrackedFinding[]): number {
  return Math.min(...findings.filter(isOpen).map(rank));
}

/**
 * The state after `review`. An open finding of `earlier` goes only if the review holds it too, or closed it. So a run
 * that failed, or that never read the comments, loses nothing.
 */
export function updateState(earlier: readonly PostedFinding[], review: ReviewSummary): PostedFinding[] {
  const current = listTrackedFindings(review)
    .filter((one) => fitsMarker(one.id) && (isOpen(one) || one.status === "fixed"))
    .map((one) => ({ ...one, commit: review.head }));
  const groups = Map.groupBy<string, PostedFinding>(current, toClosingKey);
  for (const [key, before] of Map.groupBy(earlier, toClosingKey)) {
    const now = groups.get(key) ?? [];
    const stood = new Set(before.flatMap(({ stood_at }) => stood_at));
    const isClosed = now.some(({ status, fixed_at = "" }) => status === "fixed" && !stood.has(fixed_at));
    groups.set(key, joinCopies(now.length ? [now, isClosed ? before.map(asFixed) : before] : [before]));
  }
  return [...groups.values()].flat();
}

function asFixed(finding: PostedFinding): PostedFinding {
  return { ...finding, status: "fixed" };
}

function listTrackedFindings(
  { digest, progress, findings, set_aside = [], reviewers }: ReviewSummary,
): TrackedFinding[] {
  // A run that has not read its change only hands on the progress of an earlier one.
  if (!digest) return [];
  if (progress) return progress.findings;
  const listed = [
    ...findings,
    ...set_aside.flatMap(({ status, ...one }) =>
      status === "fixed" ? [{ ...one, status }] : status === "waived" ? [one] : []
    ),
  ];
  return listed.flatMap(({ id, reviewers: names = reviewers, ...finding }) =>
    id ? names.map((reviewer) => ({ ...finding, id, reviewer, stood_at: [] })) : []
  );
}

/**
 * Deals `findings` out to markers, of `room` characters each. Texts are cut short first. Then the fixed and the mildest
 * are left out. Only findings that block get further markers.
 */
export function fitState(findings: readonly PostedFinding[], failOn: FailOn, room: number): PostedFinding[][] {
  const measure = (one: PostedFinding): number => encodeFindings([one]).length + one.id.length + 1;
  let fitted = findings.toSorted((a, b) => Number(!isOpen(a)) - Number(!isOpen(b)) || rank(a) - rank(b));
  for (const limit of TEXT_LIMITS) {
    if (fitted.reduce((size, one) => size + measure(one), 0) > room) fitted = fitted.map((one) => shorten(one, limit));
  }
  const pages: PostedFinding[][] = [[]];
  let left = room;
  for (const finding of distinct(fitted)) {
    const size = measure(finding);
    if (size > left) {
      if (!isOpen(finding) || !blocks(finding, failOn)) continue;
      pages.push([]);
      left = room;
    }
    pages.at(-1)?.push(finding);
    left -= size;
  }
  return pages;
}

function shorten({ suggestion: _, ...finding }: PostedFinding, limit: number): PostedFinding {
  const cut = (text: string): string => text.length > limit ? `${text.slice(0, limit - 1).toWellFormed()}…` : text;
  const { note, title, code, reviewer } = finding;
  // deputy knows its own findings by their notes.
  return {
    ...finding,
    note: reviewer === OWN_REVIEWER ? note : cut(note),
    title: title && cut(title),
    code: code && cut(code),
  };
}
