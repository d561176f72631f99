import { compareText } from "../../../core/data.ts";
import { inFixedOrder, mergeFindings } from "./duplicates.ts";
import type { ReviewFinding, SetAside, Waiver } from "./findings.ts";
import { isInDiff, isOnChangedLine, type ShownFile } from "../diff/shown.ts";
import { blocks, type FailOn, findingKey, mergeVerdicts, rank, type Verdict } from "../verdict.ts";

/** One reviewer's answer on one part, with an id for each finding. A finding with no `reviewers` is that reviewer's. */
export interface Judgement {
  reviewer: string;
  approve: boolean;
  findings: readonly ReviewFinding[];
}

/** Why the verifier holds a finding to be wrong. It names the finding without a line, which may have moved. */
export type Refutation = Pick<SetAside, "id" | "note" | "reason">;

/** All that bears on a review's verdict. The order within each list makes no difference. */
export interface Evidence {
  failOn: FailOn;
  /** Without it, as in a job of version 0.1, no finding can be shown to be older than the change. */
  shown?: readonly ShownFile[];
  answers: readonly Judgement[];
  /** What still stands of an earlier push's answers, at today's lines. */
  carried?: readonly Judgement[];
  /** The findings of an earlier push that are now closed. */
  fixed?: readonly ReviewFinding[];
  /** What deputy found by itself. Only a waiver sets it aside. */
  own?: readonly ReviewFinding[];
  /** Those that have not expired. */
  waivers?: readonly Waiver[];
  /** The waived ids, when the waivers themselves are not to be applied. */
  keepApart?: readonly string[];
  refutations?: readonly Refutation[];
}

export interface Settled {
  /** The open ones. */
  findings: ReviewFinding[];
  set_aside: SetAside[];
  /** The reviewers whose `approve: false` has not lapsed. */
  rejected_by: string[];
  verdict: Verdict;
}

/** The reviewer of deputy's own findings. */
export const OWN_REVIEWER = "deputy";

/** Decides which findings count, and whether the gate passes. */
export function settle(evidence: Evidence): Settled {
  const { failOn, shown, answers, carried = [], fixed = [], own = [] } = evidence;
  const fresh = answers.flatMap(listFindings);
  const known = new Set(carried.flatMap(listFindings).map(findingKey));
  // A finding that is said again word for word is no rewording of another on its line.
  const reworded = fresh.filter((one) => !excuseFor(one, evidence) && !known.has(findingKey(one)));
  const earlier = carried.flatMap(listFindings).filter((old) => !reworded.some((one) => restates(one, old)));
  const all = mergeAroundWaivers(
    [...fresh, ...earlier, ...listFindings({ reviewer: OWN_REVIEWER, findings: own })],
    evidence,
  );

  const findings: ReviewFinding[] = [];
  const set_aside: SetAside[] = [];
  for (const merged of all) {
    const excuse = excuseFor(merged, evidence);
    const { preexisting: _, ...finding } = { ...merged, ...shown && { in_diff: isInDiff(merged, shown) } };
    if (excuse) set_aside.push({ ...finding, ...excuse });
    else findings.push(finding);
  }
  // A merged finding is waived or refuted under its first reviewer's id, and that counts for the others too.
  const excused = new Set(set_aside.map(findingKey));
  // A finding that is reported again has not been fixed, whatever else the answer says.
  const closed = mergeFindings(fixed).filter(({ id }) => !all.some((one) => one.id === id));
  set_aside.push(...closed.map((one): SetAside => ({ ...one, status: "fixed" })));

  const open = new Set(findings.map(findingKey));
  const isSetAside = (one: ReviewFinding): boolean =>
    (excused.has(findingKey(one)) || !!excuseFor(one, evidence)) && !open.has(findingKey(one));
  const hasLapsed = (judgement: Judgement): boolean => {
    const blocking = listFindings(judgement).filter((one) => blocks(one, failOn));
    return blocking.length > 0 && blocking.every(isSetAside);
  };
  const rejections = [...answers, ...carried].filter((one) => !one.approve && !hasLapsed(one));
  const rejected_by = [...new Set(rejections.map(({ reviewer }) => reviewer))].sort(compareText);
  const verdict = mergeVerdicts([{ approve: failOn === "none" || !rejected_by.length, findings }], failOn);
  return { findings, set_aside, rejected_by, verdict };
}

/**
 * The open blocking findings that are new in this run. One that an earlier push left open closes only when it is fixed,
 * so that running again cannot turn a block into a pass.
 */
export function findingsToVerify(evidence: Evidence): ReviewFinding[] {
  const { failOn, carried = [], own = [] } = evidence;
  const standing = [...carried.flatMap(listFindings), ...own]
    .filter((one) => blocks(one, failOn) && !excuseFor(one, evidence));
  return settle(evidence).findings.filter((one) =>
    blocks(one, failOn) && !standing.some((old) => old.id === one.id || findingKey(old) === findingKey(one))
  );
}

function listFindings({ reviewer, findings }: Omit<Judgement, "approve">): ReviewFinding[] {
  return findings.map((one) => ({ ...one, reviewers: one.reviewers ?? [reviewer] }));
}

/** Whether `fresh` takes the place of `old`, so that rewordings do not pile up from push to push. */
function restates(fresh: ReviewFinding, old: ReviewFinding): boolean {
  return fresh.id === old.id && rank(fresh) <= rank(old) && findingKey(fresh) !== findingKey(old);
}

/**
 * A reviewer that repeats its waived finding under another id speaks of an edited line. Merging the two would hand the
 * waiver on.
 */
function mergeAroundWaivers(
  findings: readonly ReviewFinding[],
  { waivers = [], keepApart = waivers.map(({ id }) => id) }: Evidence,
): ReviewFinding[] {
  const waived = findings.filter(({ id = "" }) => keepApart.includes(id));
  const isRenewed = (one: ReviewFinding): boolean =>
    !waived.includes(one) &&
    waived.some((old) =>
      findingKey(old) === findingKey(one) && old.reviewers?.some((name) => one.reviewers?.includes(name))
    );
  return [...mergeFindings(findings.filter((one) => !isRenewed(one))), ...mergeFindings(findings.filter(isRenewed))]
    .sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}

/** Why a finding does not count, if it does not. */
function excuseFor(
  finding: ReviewFinding,
  { shown, own = [], waivers = [], refutations = [] }: Evidence,
): Omit<SetAside, keyof ReviewFinding> | undefined {
  const [waiver] = inFixedOrder(waivers.filter(({ id }) => id === finding.id));
  if (waiver) {
    const { by, reason, expires } = waiver;
    return { status: "waived", by, reason, ...expires && { expires } };
  }
  if (own.some((one) => findingKey(one) === findingKey(finding))) return undefined;
  // The change may have talked the reviewer into this claim, so it is checked as far as the diff allows.
  if (finding.preexisting && shown && !isOnChangedLine(finding, shown)) return { status: "preexisting" };
  const [refutation] = inFixedOrder(
    refutations.filter(({ id, note }) => id === finding.id && findingKey({ ...finding, note }) === findingKey(finding)),
  );
  return refutation && { status: "refuted", reason: refutation.reason };
}
