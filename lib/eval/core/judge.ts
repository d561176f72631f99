import * as v from "npm:valibot@1.6.0";
import { bundled } from "../../core/definitions/bundled.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import { toWireSchema } from "../../review/core/findings/answer.ts";
import type { ReviewFinding } from "../../review/core/findings/findings.ts";
import { defuse } from "../../core/text/defuse.ts";
import { JUDGE_PROMPT, judgeTask } from "./judge_wording.ts";
import type { Defect } from "./suite.ts";

/** The judge's answer about one defect. */
export const JUDGE_ANSWER = v.object({ caught: v.boolean(), reason: v.string() });
export type JudgeAnswer = v.InferOutput<typeof JUDGE_ANSWER>;

export const JUDGEMENT_SCHEMA = toWireSchema(v.strictObject({ caught: v.boolean(), reason: v.string() }));

/** A project cannot replace it, so that a change to the project's agents never changes how they are measured. */
export const JUDGE: Definition = bundled("eval-judge", [], {
  description: "Decides whether a review's findings describe a known defect.",
  body: JUDGE_PROMPT,
});

/** The judge's first message. */
export function judgeBrief(defect: Defect, findings: readonly ReviewFinding[]): string {
  const claims = findings.map(({ file, line, end_line, title, note }) => ({ file, line, end_line, title, note }));
  const asData = (value: unknown): string => defuse(JSON.stringify(value, null, 2)).text;
  return judgeTask(asData(defect), asData(claims));
}
