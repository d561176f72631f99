import type { ReviewEffects } from "../core/effects.ts";
import { earlierEvidence, progressAfter, withKnownIds } from "../core/pushes/advance.ts";
import { followLeaks } from "../core/pushes/earlier_leaks.ts";
import { type ReviewFinding, withSoundRange } from "../core/findings/findings.ts";
import { findingId, unknownAnchor } from "../core/findings/ids.ts";
import type { ReviewJob, ReviewSummary } from "../core/job.ts";
import { type Evidence, findingsToVerify, type Judgement, settle, type Settled } from "../core/findings/settle.ts";
import { expiryWarning, isExpired, typoWarnings } from "../core/findings/waivers.ts";
import type { Run } from "../../session/run.ts";
import type { ReadingOutcome, ReviewRun } from "./reviewer.ts";
import { refute } from "./verify.ts";

export type SettlingRun = ReviewRun & Pick<Run, "reporter">;

/** Gives the findings their ids, applies the waivers, and has what still blocks verified if the job asks for that. */
export async function settleFindings(
  run: SettlingRun,
  job: ReviewJob,
  outcomes: readonly ReadingOutcome[],
): Promise<Settled & Pick<ReviewSummary, "progress">> {
  const finished = outcomes.flatMap((one) => "value" in one ? one : []);
  const judgements = finished.map(({ definition, value }) => ({ reviewer: definition.name, ...value }));
  const answers = (await withIds(run, job, judgements)).map((answer) => withKnownIds(job, answer));
  const waivers = (job.waivers ?? []).filter((waiver) => {
    const hasExpired = isExpired(waiver, run.start.startedAt);
    if (hasExpired) run.reporter.warn(expiryWarning(waiver));
    return !hasExpired;
  });
  const replies = answers.map((answer, i) => ({ ...answer, part: finished[i]!.part, fixed: finished[i]!.value.fixed }));
  const earlier = earlierEvidence(job, replies);
  const leaks = followLeaks(job.progress?.leaks ?? [], job.ownFindings ?? [], job.shown ?? []);
  const evidence: Evidence = {
    ...earlier,
    failOn: job.failOn,
    shown: job.shown,
    answers,
    own: leaks.open,
    fixed: [...earlier.fixed, ...leaks.fixed],
    waivers,
  };

  const doubted = job.verify ? findingsToVerify(evidence) : [];
  const refutations = [...earlier.refutations, ...doubted.length ? await refute(run, doubted, outcomes) : []];
  const progress = progressAfter(job, replies, refutations);
  if (progress && leaks.kept.length) progress.leaks = leaks.kept;
  const settled = settle({ ...evidence, refutations });
  for (const warning of typoWarnings(waivers, settled.findings)) run.reporter.warn(warning);
  return { ...settled, ...progress && { progress } };
}

async function withIds(
  { effects, tree: { main } }: ReviewRun,
  { shown = [], base }: ReviewJob,
  judgements: readonly Judgement[],
): Promise<readonly Judgement[]> {
  const all = judgements.flatMap(({ findings }) => findings);
  if (!all.length) return judgements;
  const files = new Set(all.map(({ file }) => file));
  const outcome = await effects.added<ReviewEffects>(main)("anchorLines", {
    places: all.map(({ file, line }) => ({ file, line })),
    shown: shown.filter(({ path }) => files.has(path)),
    base,
  });
  const anchors = new Map(all.map((one, i) => [one, "anchors" in outcome ? outcome.anchors[i] : undefined]));
  const identified = (reviewer: string, finding: ReviewFinding): ReviewFinding => ({
    ...withSoundRange(finding),
    id: findingId(reviewer, finding.file, anchors.get(finding) ?? unknownAnchor(finding.line)),
  });
  return judgements.map((one) => ({ ...one, findings: one.findings.map((each) => identified(one.reviewer, each)) }));
}
