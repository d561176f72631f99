/**
 * A finding is described once, by the schemas here. Its types, the JSON Schema that reviewers answer in, and the checks
 * of stored results all come from them. A new field that reviewers fill in is one more entry in `REPORTED`.
 */
import * as v from "npm:valibot@1.6.0";
import { tell } from "../briefs/wording.ts";
import { SEVERITIES } from "../verdict.ts";

export const LINE = v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(1, "must be at least 1"));
const TEXT = v.optional(v.string());

/** A finding as `structured_output` holds it. */
export const FINDING = v.object({ file: v.string(), line: LINE, severity: v.picklist(SEVERITIES), note: v.string() });

/** A finding as a reviewer gives it. The descriptions are for the reviewer. */
export const REPORTED = v.object({
  ...FINDING.entries,
  title: v.optional(v.pipe(v.string(), v.description(tell("titleField")))),
  end_line: v.optional(v.pipe(LINE, v.description(tell("endLineField")))),
  suggestion: v.optional(v.pipe(v.string(), v.description(tell("suggestionField")))),
  preexisting: v.optional(v.pipe(v.boolean(), v.description(tell("preexistingField")))),
});

/** A finding as a result's `review` holds it. A result of version 0.1 has none of these fields. */
export const REVIEW_FINDING = v.object({
  ...REPORTED.entries,
  /** Stays the same from push to push. Findings that share one are shown, waived and closed together. */
  id: TEXT,
  reviewers: v.optional(v.array(v.string())),
  /** The text of its line when it was reported, if the diff showed that. */
  code: TEXT,
  /** Whether the diff shows its line, so that a forge can put a comment there. */
  in_diff: v.optional(v.boolean()),
});

/** A finding that does not count. */
export const SET_ASIDE = v.object({
  ...REVIEW_FINDING.entries,
  status: v.picklist(["preexisting", "waived", "refuted", "fixed"]),
  /** Who waived it. */
  by: TEXT,
  /** Why it was waived or refuted. */
  reason: TEXT,
  expires: TEXT,
});

/** One problem that a reviewer found. */
export type Finding = v.InferOutput<typeof FINDING>;
export type Reported = v.InferOutput<typeof REPORTED>;
export type ReviewFinding = v.InferOutput<typeof REVIEW_FINDING>;
export type SetAside = v.InferOutput<typeof SET_ASIDE>;

/** A range that ends before it starts says nothing, and its suggestion would replace the wrong lines. */
export function withSoundRange(finding: Reported): Reported {
  const { end_line = finding.line, suggestion: _, ...rest } = finding;
  return end_line < finding.line ? rest : finding;
}

/** A person's decision that the findings with this id do not block. */
export interface Waiver {
  id: string;
  reason: string;
  by: string;
  /** The last day on which it counts, as `YYYY-MM-DD`. */
  expires?: string;
}
