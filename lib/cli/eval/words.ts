// This folder shows the result of an eval. This file has the words and tables that all formats share.

import { dollars, plural } from "../../core/text/plain.ts";
import type { Comparison, Movement } from "../../eval/core/baseline.ts";
import type { Interval } from "../../eval/core/intervals.ts";
import type { EvalResult } from "../../eval/core/result.ts";
import { finishedRuns, type Scores, SHARES, type TriedCase } from "../../eval/core/score.ts";

const NOTHING = "-";
const MEASURES = { recall: "Recall", false_blocks: "False blocks", flips: "Flips" };

export const TOTALS_HEAD = ["Measure", "Value", "95% interval"];
export const CASES_HEAD = ["Case", "Outcome", "Recall", "False blocks", "Flips", "Requests", "Cost"];

export type CaseOutcome = "caught" | "partly caught" | "missed" | "passed" | "falsely blocked" | "unfinished";

function percent(share: number | null): string {
  return share === null ? NOTHING : `${Number((share * 100).toFixed(1))}%`;
}

function range(interval: Interval | null, show: (end: number) => string): string {
  return interval?.map(show).join(" to ") ?? NOTHING;
}

export function renderEvalTitle({ baseline, unfinished, errors }: EvalResult): string {
  if (unfinished || errors?.length) return "Eval unfinished";
  if (!baseline?.compared) return "Eval finished";
  return baseline.regressed.length ? "Eval worse than its baseline" : "Eval holds its baseline";
}

export function describeScope({ cases, repeat, unfinished, shard, judge, scripted }: EvalResult): string[] {
  const defective = cases.filter(({ expect }) => expect.length).length;
  return [
    `${plural(defective, "case")} with defects`,
    `${cases.length - defective} clean`,
    `${plural(repeat, "run")} each`,
    unfinished && `${plural(unfinished, "review")} unfinished`,
    shard.total > 1 && `shard ${shard.index}/${shard.total}`,
    judge && `judged by ${judge}`,
    scripted && "scripted model",
  ].flatMap((fact) => fact || []);
}

export function totalsRows(scores: Scores): string[][] {
  const { intervals, requests, cost_usd } = scores;
  return [
    ...SHARES.map((key) => [MEASURES[key], percent(scores[key]), range(intervals[key], percent)]),
    ["Requests", String(requests), range(intervals.requests, (end) => end.toFixed(0))],
    ["Cost", dollars(cost_usd), range(intervals.cost_usd, dollars)],
  ];
}

export function classifyCase({ recall, false_blocks, unfinished }: Scores): CaseOutcome {
  if (unfinished) return "unfinished";
  if (recall === null) return false_blocks ? "falsely blocked" : "passed";
  if (recall === 0) return "missed";
  return recall === 1 ? "caught" : "partly caught";
}

/** The cells after a case's name and outcome. The interval of a single run says nothing, so it is left out. */
export function renderFigures(one: TriedCase & Scores): string[] {
  const share = (key: "recall" | "false_blocks"): string =>
    percent(one[key]) +
    (one[key] !== null && finishedRuns(one).length > 1 ? ` (${range(one.intervals[key], percent)})` : "");
  const flips = one.flips === null ? NOTHING : one.flips ? "yes" : "no";
  return [share("recall"), share("false_blocks"), flips, String(one.requests), dollars(one.cost_usd)];
}

export function comparisonLines(comparison: Comparison): string[] {
  const { compared, tolerance, regressed, changed } = comparison;
  const moved = ({ before, after }: Movement): string => `from ${percent(before)} to ${percent(after)}`;
  const apart = {
    "New, so not compared": comparison.added,
    "No longer in the suite": comparison.dropped,
    "With other commits or labels, so not compared": comparison.redefined,
    "Unfinished here or in the baseline, so not compared": comparison.unfinished,
  };
  return [
    `${plural(compared, "case")} compared, with a tolerance of ${percent(tolerance)}.`,
    ...(["recall", "false_blocks"] as const).filter((key) => comparison[key].after !== null).map((key) =>
      `${MEASURES[key]} went ${moved(comparison[key])}${regressed.includes(key) ? ", which fails" : ""}.`
    ),
    ...changed.map((one) =>
      `${one.worse ? "Worse" : "Better"}: ${one.name}, ${MEASURES[one.measure].toLowerCase()} ${moved(one)}.`
    ),
    ...Object.entries(apart).flatMap(([why, names]) => names.length ? `${why}: ${names.join(", ")}.` : []),
  ];
}

/** One line for each cause, since a spent budget or a signal leaves many reviews unfinished alike. */
export function errorLines({ cases, errors = [] }: EvalResult): string[] {
  const namesByError = new Map<string, Set<string>>();
  for (const { name, runs } of cases) {
    for (const { error } of runs) {
      if (error) namesByError.set(error, (namesByError.get(error) ?? new Set<string>()).add(name));
    }
  }
  return [...errors, ...[...namesByError].map(([error, names]) => `${[...names].join(", ")}: ${error}`)];
}
