import type { ReviewFinding } from "../../review/core/findings/findings.ts";
import { type Interval, meanShare, type Sample, shareInterval, sum, totalInterval } from "./intervals.ts";
import { type Defect, listDefectPlaces } from "./suite.ts";

/** How far from a defect a finding may be. */
export const NEAR_LINES = 5;

/** Where a session's journal is. `journal` is absent when it was not stored. */
export interface Recording {
  session_id: string;
  journal?: string;
}

/** One review of one case, with its judging. */
export interface Trial extends Partial<Recording> {
  status: "passed" | "blocked" | "unfinished";
  /** For each of the case's defects. Empty when unfinished. */
  caught: boolean[];
  findings: (ReviewFinding & { blocking: boolean })[];
  requests: number;
  cost_usd: number;
  /** For each reviewer, a digest of its definition, model, instructions and threshold. Absent if none began. */
  reviewers?: Record<string, string>;
  /** Why it is unfinished. */
  error?: string;
  judge?: Recording & { reasons: string[] };
}

/** A case and its reviews. All scores are computed from these. */
export interface TriedCase {
  name: string;
  /** The commits that were compared. A case of two folders has neither. */
  base?: string;
  head?: string;
  expect: Defect[];
  runs: Trial[];
}

export const SHARES = ["recall", "false_blocks", "flips"] as const;
export type Measure = typeof SHARES[number];

export interface Scores extends Record<Measure, number | null> {
  requests: number;
  cost_usd: number;
  /** The reviews that did not finish. They count towards requests and cost, and towards no share. */
  unfinished: number;
  intervals: Record<Measure | "requests" | "cost_usd", Interval | null>;
}

export function isNear({ file, line, end_line = line }: ReviewFinding, defect: Defect): boolean {
  return listDefectPlaces(defect).some(({ file: known, lines: [first, last] }) =>
    file === known && line <= last + NEAR_LINES && Math.max(line, end_line) >= first - NEAR_LINES
  );
}

export function finishedRuns({ runs }: TriedCase): Trial[] {
  return runs.filter(({ status }) => status !== "unfinished");
}

/** The figures of one case. Its intervals say what more runs of this same case would give. */
export function scoreCase(one: TriedCase): Scores {
  const finished = finishedRuns(one);
  const once = (share: number): Sample => ({ share, weight: 1 });
  const outcomes = new Set(finished.map(({ status, caught }) => `${status} ${caught}`));
  const scores = computeScores({
    recall: one.expect.length ? finished.map(({ caught }) => once(sum(caught.map(Number)) / caught.length)) : [],
    false_blocks: one.expect.length ? [] : finished.map(({ status }) => once(Number(status === "blocked"))),
    flips: finished.length > 1 ? [once(Number(outcomes.size > 1))] : [],
  }, one.runs);
  return { ...scores, unfinished: one.runs.length - finished.length };
}

/**
 * The figures of many cases. Each case is one sample: its repeats, and its defects, succeed and fail together, so
 * counting them one by one would make the intervals too narrow.
 */
export function scoreSuite(cases: readonly TriedCase[]): Scores {
  const scored = cases.map((one) => ({ ...scoreCase(one), defects: one.expect.length }));
  const listSamples = (key: Measure): Sample[] =>
    scored.flatMap(({ [key]: share, defects }) =>
      share === null ? [] : { share, weight: key === "recall" ? defects : 1 }
    );
  const shares = {
    recall: listSamples("recall"),
    false_blocks: listSamples("false_blocks"),
    flips: listSamples("flips"),
  };
  return { ...computeScores(shares, scored), unfinished: sum(scored.map(({ unfinished }) => unfinished)) };
}

function computeScores(
  { recall, false_blocks, flips }: Record<Measure, Sample[]>,
  spending: readonly Pick<Trial, "requests" | "cost_usd">[],
): Omit<Scores, "unfinished"> {
  const requests = spending.map(({ requests }) => requests);
  const costs = spending.map(({ cost_usd }) => cost_usd);
  return {
    recall: meanShare(recall),
    false_blocks: meanShare(false_blocks),
    flips: meanShare(flips),
    requests: sum(requests),
    cost_usd: sumOfDollars(costs),
    intervals: {
      recall: shareInterval(recall),
      false_blocks: shareInterval(false_blocks),
      flips: shareInterval(flips),
      requests: totalInterval(requests),
      cost_usd: totalInterval(costs),
    },
  };
}

/** Adds in whole billionths, so that the order does not matter. */
export function sumOfDollars(amounts: readonly number[]): number {
  return sum(amounts.map((amount) => Math.round(amount * 1e9))) / 1e9;
}
