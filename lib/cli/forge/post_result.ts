import { BadInput } from "../../core/bad_input.ts";
import { MAX_TEXT_CHARS } from "../../forge/core/comments.ts";
import type { Target } from "../../forge/target.ts";
import type { ReviewResult } from "../../review/core/results/merge.ts";
import { publish } from "../../forge/publish.ts";
import type { Annotation } from "../../review/formats/ci_report.ts";
import { markdown } from "../../review/formats/markdown.ts";
import { makeCiReport } from "../../review/formats/review.ts";
import type { Io } from "../io.ts";
import { warn } from "../text.ts";
import { withForge } from "./connect.ts";

/** Posts the result of a review of the commit `reviewed`. Throws `BadInput` unless that is the pull request's. */
export function postResult(result: ReviewResult, reviewed: string, target: Target, io: Io): Promise<void> {
  return withForge(target, io, async (forge) => {
    const { head } = await forge.pullRequest();
    const hasLines = reviewed === head;
    const isTrialMerge = reviewed === target.range.trialMerge && head === target.range.jobHead;
    if (!hasLines && !isTrialMerge) {
      throw new BadInput(
        `the result is for commit ${reviewed}, but the head of pull request ${target.number} is ${head}`,
      );
    }
    if (!hasLines) warn(io, `a trial merge was reviewed, so only the summary is posted; check out ${head} instead`);
    const report = (inThreads: ReadonlySet<string>): string => renderSummaryReport(result, inThreads);
    await publish(forge, { review: result.review, head, hasLines, report }, (text) => warn(io, text));
  });
}

/** A thread has its finding's suggestion. When room is short, the findings that have threads are left to them too. */
function renderSummaryReport(result: ReviewResult, inThreads: ReadonlySet<string>): string {
  const report = makeCiReport(result);
  const hasThread = ({ id = "", setAside }: Annotation): boolean => !setAside && inThreads.has(id);
  const annotations = report.annotations.map((one) => hasThread(one) ? { ...one, suggestion: undefined } : one);
  const whole = markdown({ ...report, annotations });
  if (whole.length <= MAX_TEXT_CHARS) return whole;
  const notes = [...report.notes ?? [], "the findings that have a comment on their line are not listed here"];
  return markdown({ ...report, notes, annotations: annotations.filter((one) => !hasThread(one)) });
}
