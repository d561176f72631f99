/** Decides which findings count. Only findings block, so this is also the verdict. */
import * as v from "npm:valibot@1.6.0";
import { tell } from "../briefs/wording.ts";
import { compareText } from "../../../core/data.ts";
import { blocks, type FailOn, findingKey, rank, type Severity } from "../verdict.ts";
import { inFixedOrder, mergeFindings } from "./duplicates.ts";
import { isInDiff, type ShownFiles } from "../diff/shown.ts";
import type { TrackedFinding } from "../pushes/progress.ts";
import {
  type Finding,
  type Reported,
  REVIEW_FINDING,
  type ReviewFinding,
  SET_ASIDE,
  type SetAside,
  type Waiver,
} from "./findings.ts";

/** The reviewer of deputy's own findings. */
export const OWN_REVIEWER = "deputy";

export interface Settled {
  /** The open ones. */
  findings: ReviewFinding[];
  set_aside: SetAside[];
}

/** `waivers` are those that have not expired. A fixed finding is listed only if it is among `findings`. */
export function settle(findings: readonly TrackedFinding[], waivers: readonly Waiver[], shown: ShownFiles): Settled {
  const byId = new Map(inFixedOrder(waivers).reverse().map((waiver) => [waiver.id, waiver]));
  const sayingTheSame = Map.groupBy(findings.filter(({ status }) => status !== "fixed"), findingKey);
  // Reviewers that say the same are shown as one finding with one id, so its waiver covers them all.
  const findWaiver = (finding: TrackedFinding): Waiver | undefined =>
    byId.get(finding.id) ?? sayingTheSame.get(findingKey(finding))
      ?.filter((other) => other.reviewer !== finding.reviewer && rank(other) <= rank(finding))
      // As for one reviewer, a note alone does not carry a waiver to a line that was edited.
      .filter(({ anchor, title }) => anchor === finding.anchor || (title && title === finding.title))
      .map(({ id }) => byId.get(id)).find(Boolean);

  const open: ReviewFinding[] = [];
  const setAside: SetAside[] = [];
  for (const tracked of findings) {
    const { status, reason } = tracked;
    const finding = toReviewFinding(tracked, shown);
    const waiver = status !== "fixed" && findWaiver(tracked);
    if (waiver) {
      setAside.push({
        ...finding,
        status: "waived",
        by: waiver.by,
        reason: waiver.reason,
        ...waiver.expires && { expires: waiver.expires },
      });
    } else if (status) setAside.push({ ...finding, status, ...reason !== undefined && { reason } });
    else open.push(finding);
  }
  return joinSettled([{ findings: open, set_aside: setAside }]);
}

/** Makes one finding of those that say the same. What one holds open stays open, whatever another made of it. */
export function joinSettled(all: readonly Settled[]): Settled {
  const findings = mergeFindings(all.flatMap(({ findings }) => findings));
  const [keys, ids] = [new Set(findings.map(findingKey)), new Set(findings.map(({ id }) => id))];
  const left = all.flatMap(({ set_aside }) => set_aside)
    .filter((one) => one.status === "fixed" || one.status === "waived" ? !ids.has(one.id) : !keys.has(findingKey(one)));
  const byStatus = Map.groupBy(left, ({ status }) => status);
  return {
    findings,
    set_aside: SET_ASIDE.entries.status.options.flatMap((status) => mergeFindings(byStatus.get(status) ?? [])),
  };
}

function toReviewFinding({ preexisting: _, ...finding }: TrackedFinding, shown: ShownFiles): ReviewFinding {
  const inDiff = finding.status !== "fixed" && { in_diff: isInDiff(finding, shown) };
  return v.parse(REVIEW_FINDING, { ...finding, reviewers: [finding.reviewer], ...inDiff });
}

/** The reviewers that have an open finding which blocks. */
export function listBlockingReviewers(findings: readonly ReviewFinding[], failOn: FailOn): string[] {
  return [...new Set(findings.filter((one) => blocks(one, failOn)).flatMap(({ reviewers = [] }) => reviewers))].sort(
    compareText,
  );
}

/** The finding that stands for an `approve: false` which came with nothing that blocks. */
export function makeRejection({ file, line }: Pick<Finding, "file" | "line">, severity: Severity): Reported {
  return { file, line, severity, title: tell("rejectionTitle"), note: tell("rejectionNote") };
}
