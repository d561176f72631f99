import * as v from "npm:valibot@1.6.0";
import { BadInput } from "../../core/bad_input.ts";
import { type Document, isFields } from "../../core/data.ts";
import { fields, readShape, wholeNumber } from "../../core/documents/shape.ts";
import { REVIEW_FINDING } from "../../review/core/findings/findings.ts";
import type { Shard } from "../../review/core/job.ts";
import { EXIT } from "../../core/runs/events.ts";
import { compare, type Comparison } from "./baseline.ts";
import { scoreCase, type Scores, scoreSuite, type TriedCase } from "./score.ts";

/** What an eval did, before it is scored. */
export interface Measurement {
  /** `digest` identifies the labels, `names` lists every case, and `selected` those that passed the filter. */
  suite: { digest: string; names: string[]; selected: string[] };
  shard: Shard;
  repeat: number;
  judge?: string;
  scripted?: true;
  /** What is missing apart from single reviews, such as a whole shard. */
  errors?: string[];
  cases: TriedCase[];
}

export interface EvalResult extends Measurement, Scores {
  type: "eval";
  exit_code: number;
  baseline?: Comparison;
  cases: (TriedCase & Scores)[];
}

/** An earlier result, and by how much a share may be worse than it was there. */
export interface Baseline {
  cases: TriedCase[];
  tolerance: number;
}

export function buildEvalResult({ cases, ...facts }: Measurement, earlier?: Baseline): EvalResult {
  const scores = scoreSuite(cases);
  const baseline = earlier && compare(earlier.cases, cases, facts.suite.names, earlier.tolerance);
  const verdict = baseline?.regressed.length ? EXIT.blocked : EXIT.success;
  return {
    type: "eval",
    exit_code: scores.unfinished || facts.errors?.length ? EXIT.untrusted : verdict,
    ...scores,
    baseline,
    ...facts,
    cases: cases.map(({ runs, ...one }) => ({ ...one, ...scoreCase({ ...one, runs }), runs })),
  };
}

const MAYBE_TEXT = v.optional(v.string());
const TRIED_FINDING = v.looseObject({ ...REVIEW_FINDING.entries, blocking: v.boolean() });
const TRIAL = v.object({
  status: v.picklist(["passed", "blocked", "unfinished"]),
  caught: v.array(v.boolean()),
  findings: v.array(TRIED_FINDING),
  requests: wholeNumber(0),
  cost_usd: v.pipe(v.number(), v.minValue(0)),
  reviewers: v.optional(v.record(v.string(), v.string())),
  error: MAYBE_TEXT,
  session_id: MAYBE_TEXT,
  journal: MAYBE_TEXT,
  judge: v.optional(v.object({ session_id: v.string(), journal: MAYBE_TEXT, reasons: v.array(v.string()) })),
});
const PLACE = { file: v.string(), lines: v.tuple([v.number(), v.number()]) };
const TRIED_CASE = v.pipe(
  v.object({
    name: v.string(),
    base: MAYBE_TEXT,
    head: MAYBE_TEXT,
    expect: v.array(v.object({ ...PLACE, note: v.string(), also: v.optional(v.array(v.object(PLACE))) })),
    runs: v.array(TRIAL),
  }),
  v.check(
    ({ expect, runs }) =>
      runs.every(({ status, caught }) => status === "unfinished" || caught.length === expect.length),
    "must say of each defect whether it was caught",
  ),
);
const MEASUREMENT = fields(v.object({
  suite: v.object({ digest: v.string(), names: v.array(v.string()), selected: v.array(v.string()) }),
  shard: v.object({ index: wholeNumber(1), total: wholeNumber(1) }),
  repeat: wholeNumber(1),
  judge: MAYBE_TEXT,
  scripted: v.optional(v.literal(true)),
  errors: v.optional(v.array(v.string())),
  cases: v.array(TRIED_CASE),
}));

/** What a stored result measured. Its figures are left behind, since they follow from its runs. */
export function readMeasurement(document: Document): Measurement {
  if (!isFields(document.value) || document.value.type !== "eval") {
    throw new BadInput(`${document.path}:1: not a result of deputy eval --format json`);
  }
  return readShape(MEASUREMENT, document);
}
