import { type Reported, withSoundRange } from "../core/findings/findings.ts";

import { findingId, unknownAnchor } from "../core/findings/ids.ts";

import type { ReviewEffects } from "../core/effects.ts";

import { distinct } from "../../core/data.ts";

import { refute } from "./verify.ts";

import { blocks, type FailOn, findingKey } from "../core/verdict.ts";

import { findView, listShownFindings, type PartVerdict, type SentPush, updateProgress } from "../core/pushes/update.ts";

import { indexShown, isOnChangedLine, type ShownFiles } from "../core/diff/shown.ts";

import { expiryWarning, isExpired, typoWarnings } from "../core/findings/waivers.ts";

import { isDecidedHere, isOpen, type Progress, type TrackedFinding } from "../core/pushes/progress.ts";

import { makeRejection, settle, type Settled } from "../core/findings/settle.ts";

import type { ReviewJob } from "../core/job.ts";

import type { Answer } from "../core/findings/answer.ts";

import type { Run } from "../../session/run.ts";

import type { Reading, ReadingOutcome, ReviewRun } from "./reviewer.ts";

export type SettlingRun = ReviewRun & Pick<Run, "reporter">;

type Finished = Reading & { value: Answer };

/** Adds the verdicts to the progress, has what newly blocks verified if the job asks for that, and applies the waivers. */
export async function settleFindings(
  run: SettlingRun,
  job: ReviewJob,
  outcomes: readonly ReadingOutcome[],
): Promise<Settled & { progress: Progress }> {
  const waivers = job.waivers.filter((waiver) => {
    const hasExpired = isExpired(waiver, run.start.startedAt);
    if (hasExpired) run.reporter.warn(expiryWarning(waiver));
    return !hasExpired;
  });
  const push = { ...job.push, parts: job.parts, waived: new Set(waivers.map(({ id }) => id)) };
  const shown = indexShown(job.shown);
  const { verdicts, outlines } = await readVerdicts(run, job, push, shown, outcomes.filter((one) => "value" in one));
  // Under an override nobody was asked, so nobody has finished.
  const progress = job.override ? push.progress : updateProgress(push, verdicts);
  const list = (findings: readonly TrackedFinding[]): Settled => {
    const own = findings.filter((one) => isDecidedHere(one, job.reviewers));
    return settle(
      own.filter((one) => one.status !== "fixed" || one.fixed_at === findView(push, one.reviewer)),
      waivers,
      shown,
    );
  };

  // A finding that an earlier push left open is not verified, so that running again cannot turn a block into a pass.
  const standing = push.progress.findings.filter((one) => isOpen(one) && blocks(one, job.failOn));
  const old = new Set(standing.flatMap((one) => [one.id, findingKey(one)]));
  const doubted = job.verify
    ? list(progress.findings).findings.filter((one) =>
      blocks(one, job.failOn) && !old.has(one.id ?? "") && !old.has(findingKey(one))
    )
    : [];
  const refuted = doubted.length ? await refute(run, doubted, outcomes) : new Map<string, string>();
  const findings = progress.findings.map((one): TrackedFinding => {
    const reason = refuted.size && isOpen(one) ? refuted.get(findingKey(one)) : undefined;
    return reason === undefined ? one : { ...one, status: "refuted", reason };
  });

  const settled = list(findings);
  for (const warning of typoWarnings(waivers, settled.findings)) run.reporter.warn(warning);
  const allOutlines = distinct(
    [...progress.outlines, ...outlines.filter(({ outline }) => outline)],
    ({ path }) => path,
  );
  return { ...settled, progress: { ...progress, findings, outlines: allOutlines } };
}

/** Gives each reported finding the id of its line. */
async function readVerdicts(
  { effects, tree: { main } }: ReviewRun,
  job: ReviewJob,
  push: SentPush,
  shown: ShownFiles,
  finished: readonly Finished[],
): Promise<{ verdicts: PartVerdict[]; outlines: Progress["outlines"] }> {
  const answers = finished.map((one) => ({ ...one, reports: listReports(job.failOn, push, one) }));
  const places = answers.flatMap(({ reports }) => reports).map(({ file, line }) => ({ file, line }));
  const files = new Set(places.map(({ file }) => file));
  const request = { places, shown: job.shown.filter(({ path }) => files.has(path)), base: job.base };
  const outcome = places.length ? await effects.added<ReviewEffects>(main)("anchorLines", request) : undefined;
  const { anchors, outlines } = outcome && "anchors" in outcome ? outcome : { anchors: [], outlines: [] };
  let next = 0;
  const verdicts = answers.map(({ definition: { name: reviewer }, part, value, reports }) => {
    const findings = reports.map(({ preexisting, ...report }): TrackedFinding => {
      const { code, ...anchor } = anchors[next++] ?? { ...unknownAnchor(report.line), code: undefined };
      return {
        ...withSoundRange(report),
        id: findingId(reviewer, report.file, anchor),
        reviewer,
        ...code && { code },
        ...anchor.digest && { anchor: anchor.digest },
        // The change may have talked the reviewer into this claim, so it is checked as far as the diff allows.
        ...preexisting && job.shown.length > 0 && !isOnChangedLine(report, shown) && { status: "preexisting" },
        stood_at: [],
      };
    });
    return { reviewer, part, findings, fixed: value.fixed ?? [] };
  });
  return { verdicts, outlines };
}

/** Only findings block. So an `approve: false` that no blocking finding accounts for is given one. */
function listReports(failOn: FailOn, push: SentPush, { definition: { name }, part, value }: Finished): Reported[] {
  const { approve, findings, fixed = [] } = value;
  if (approve || failOn === "none" || findings.some((one) => blocks(one, failOn))) return findings;
  const staysOpen = (one: TrackedFinding): boolean =>
    isOpen(one) && !push.waived.has(one.id) && (!fixed.includes(one.id) || one.stood_at.includes(findView(push, name)));
  const isAccountedFor = listShownFindings(push, part, name).some((one) => staysOpen(one) && blocks(one, failOn));
  return isAccountedFor ? findings : [...findings, makeRejection(part.firstChange, failOn)];
}
