/** Adds the reviewers' verdicts on this push to the progress. */
import { distinct } from "../../../core/data.ts";
import { normalizeWords, rank } from "../verdict.ts";
import { makeIdentifier, overlap } from "./identity.ts";
import { isOpen, type Progress, toClosingKey, type TrackedFinding } from "./progress.ts";
import type { Push } from "./plan.ts";
import type { Part } from "../job.ts";

/** A finding remembers this many of the views at which it stood. */
const MAX_VIEWS = 50;

/** Who is sent what of a part. */
export type SentPart = Pick<Part, "reviewers" | "files" | "pieces">;

/** A push, with what its reviewers are sent. */
export interface SentPush extends Push {
  parts: readonly SentPart[];
  waived: ReadonlySet<string>;
}

/** One reviewer's verdict on one part. */
export interface PartVerdict {
  reviewer: string;
  part: SentPart;
  /** Each has the id that its line gives it. */
  findings: readonly TrackedFinding[];
  fixed: readonly string[];
}

export function findView({ views }: Pick<Push, "views">, reviewer: string): string {
  return views.find(({ name }) => name === reviewer)?.view ?? "";
}

/**
 * The earlier findings that a reviewer is shown with a part. A finding goes with its file. If that is not sent, its fix
 * may be anywhere, and it goes with every part.
 */
export function listShownFindings(
  { progress, parts }: Pick<SentPush, "progress" | "parts">,
  part: SentPart,
  reviewer: string,
): TrackedFinding[] {
  const own = progress.findings.filter((one) =>
    one.reviewer === reviewer && one.shard === undefined && (isOpen(one) || one.status === "fixed")
  );
  if (!own.length) return [];
  const sent = new Set(listParts(reviewer, parts).flatMap(({ files }) => files));
  const here = new Set(part.files);
  return own.filter(({ file }) => here.has(file) || !sent.has(file));
}

function listParts(reviewer: string, parts: readonly SentPart[]): SentPart[] {
  return parts.filter(({ reviewers }) => reviewers.includes(reviewer));
}

export function updateProgress(push: SentPush, verdicts: readonly PartVerdict[]): Progress {
  const { progress, parts } = push;
  const byReviewer = Map.groupBy(verdicts, ({ reviewer }) => reviewer);
  const hasFinished = (name: string): boolean => (byReviewer.get(name)?.length ?? 0) === listParts(name, parts).length;
  const reviewers = progress.reviewers.map((state) => {
    const read = byReviewer.get(state.name)?.flatMap(({ part }) => part.pieces) ?? [];
    const last = hasFinished(state.name) && push.views.find(({ name }) => name === state.name)?.last;
    return { ...state, finished: [...new Set([...state.finished, ...read])], last: last || state.last };
  });
  const isComplete = reviewers.every(({ name }) => hasFinished(name));
  return {
    ...progress,
    files: isComplete ? push.files : progress.files,
    reviewers,
    findings: updateFindings(push, verdicts),
  };
}

function updateFindings(push: SentPush, verdicts: readonly PartVerdict[]): TrackedFinding[] {
  const { progress: { findings: known }, waived } = push;
  const identify = makeIdentifier(known, waived);
  const reports = verdicts.flatMap(({ findings }) => findings).map((one) => ({ ...one, id: identify(one) }));
  const [reportsByKey, knownByKey] = [Map.groupBy(reports, toClosingKey), Map.groupBy(known, toClosingKey)];
  const { calledFixed, unanswered, shown } = readAnswers(push, verdicts);
  const withView = (views: readonly string[], reviewer: string): string[] =>
    [...new Set([...views, findView(push, reviewer)])].slice(-MAX_VIEWS);

  const toWords = (one: TrackedFinding): string => `${toClosingKey(one)} ${normalizeWords(one.title ?? one.note)}`;
  const knownWords = new Set(known.map(toWords));
  // Rewordings do not pile up. But a report does not replace a graver finding, or the neighbour of the one it repeats.
  const takesPlace = (report: TrackedFinding, finding: TrackedFinding): boolean =>
    isOpen(report) && rank(report) <= rank(finding) && overlap(report, finding) &&
    (toWords(report) === toWords(finding) || !knownWords.has(toWords(report)));

  const earlier = known.flatMap((finding): TrackedFinding[] => {
    const [key, view] = [toClosingKey(finding), findView(push, finding.reviewer)];
    const repeats = reportsByKey.get(key) ?? [];
    // It was closed or set aside for what the code was then, so a new report of it is judged on its own.
    if (!isOpen(finding)) return repeats.length ? [] : [finding];
    if (repeats.some((one) => takesPlace(one, finding))) return [];
    if (calledFixed.has(finding) && !repeats.length && !finding.stood_at.includes(view)) {
      return [{ ...finding, status: "fixed", fixed_at: view }];
    }
    const hasStood = repeats.length > 0 || (shown.has(finding) && !unanswered.has(finding) && !waived.has(finding.id));
    return [hasStood ? { ...finding, stood_at: withView(finding.stood_at, finding.reviewer) } : finding];
  });
  const fresh = reports.map((report) => {
    const views = knownByKey.get(toClosingKey(report))?.[0]?.stood_at ?? [];
    return { ...report, stood_at: isOpen(report) ? withView(views, report.reviewer) : [] };
  });
  return [...earlier, ...distinct(fresh)];
}

/** Which earlier findings were shown, which were called fixed, and which were shown with a part that has no verdict. */
function readAnswers(
  push: SentPush,
  verdicts: readonly PartVerdict[],
): Record<"shown" | "calledFixed" | "unanswered", Set<TrackedFinding>> {
  const [shown, calledFixed, unanswered] = [
    new Set<TrackedFinding>(),
    new Set<TrackedFinding>(),
    new Set<TrackedFinding>(),
  ];
  const byPart = Map.groupBy(verdicts, ({ part }) => part);
  for (const part of push.parts) {
    for (const reviewer of part.reviewers) {
      const verdict = byPart.get(part)?.find((one) => one.reviewer === reviewer);
      const fixed = new Set(verdict?.fixed);
      for (const finding of listShownFindings(push, part, reviewer)) {
        shown.add(finding);
        if (!verdict) unanswered.add(finding);
        if (fixed.has(finding.id)) calledFixed.add(finding);
      }
    }
  }
  return { shown, calledFixed, unanswered };
}
