import { dirname, join, relative } from "node:path";
import * as v from "npm:valibot@1.6.0";
import type { ConfigUse } from "../host/config/source.ts";
import type { Job } from "../core/runs/job.ts";
import type { AnyResult } from "../review/core/result.ts";
import { JUDGE_ANSWER, judgeBrief } from "./core/judge.ts";
import { isNear, type Recording, sumOfDollars, type Trial } from "./core/score.ts";
import { sum } from "./core/intervals.ts";
import type { Defect } from "./core/suite.ts";
import { escapeGlob, within } from "../core/permissions/paths.ts";
import type { Rule } from "../core/permissions/rule.ts";
import { blocks } from "../review/core/verdict.ts";
import type { Config } from "../core/runs/config.ts";
import { EXIT, type Result } from "../core/runs/events.ts";
import type { CaseChange } from "./changes.ts";
import type { ExportPool } from "./export_pool.ts";
import { repositoryRoot } from "../host/files.ts";
import { findHomeDir, stateDir } from "../host/places.ts";
import { SESSION_PREFIX } from "../host/state/scratch.ts";
import { getSessionFolder, latestJournal } from "../host/state/sessions.ts";
import { type RunContext, warn } from "../run/context.ts";
import type { ReviewRequest } from "../review/make_job.ts";
import { type ReviewSession, runReview } from "../review/review.ts";
import { type RunRequest, startRun } from "../run/start.ts";
import { JUDGE_JOB, type JudgeJob } from "./job_kind.ts";

/** A review's request as the user's flags give it. Its `sources` name the user's checkout. */
export type TrialRequest = ReviewRequest & ReviewSession;

/** What a reviewer must not see: the suite's file, and other files and folders that hold labels or later commits. */
export interface Spoilers {
  suiteFile: string;
  paths: string[];
}

/** Reviews a change in a temporary export, with the configuration of the user's checkout. */
export function reviewInExport(
  change: CaseChange,
  exports: ExportPool,
  request: TrialRequest,
  answers: Spoilers,
  context: RunContext,
): Promise<Result> {
  const { cwd } = request.sources;
  const checkout = repositoryRoot(cwd) ?? cwd;
  return exports.lend(change, (dir, base) => {
    const sources = { ...request.sources, cwd: join(dir, relative(checkout, cwd)), checkout: { root: checkout, cwd } };
    // Another case may be the fix of this one.
    const others = exports.dirs.filter((other) => other !== dir);
    const hidden = [checkout, answers.suiteFile, stateDir(context.env), ...answers.paths, ...others];
    const extend = (config: Config): Config =>
      denyReading(hidden, dir, withRulesMoved(config, checkout, dir, findHomeDir(context.env)), context);
    // A case that changes only the suite is empty once that is left out.
    const { expectChanges = false } = request;
    return runReview({ ...request, expectChanges, base, sources, extend, use: EVAL_USE }, context);
  });
}

/** A rule that names a file of the checkout by its full path restricts that file in the export too. */
function withRulesMoved(config: Config, checkout: string, workspace: string, home: string): Config {
  const moved = (rules: Rule[]): Rule[] =>
    rules.flatMap((rule) => {
      const path = fullPathIn(rule, home);
      const inner = path && within(checkout, path);
      return inner ? [rule, { ...rule, specifier: `/${workspace}/${inner}` }] : [rule];
    });
  return { ...config, policy: { ...config.policy, deny: moved(config.policy.deny), ask: moved(config.policy.ask) } };
}

/** A rule writes a full path as `//PATH` or `~/PATH`. */
function fullPathIn({ specifier = "" }: Rule, home: string): string | undefined {
  if (specifier.startsWith("//")) return specifier.slice(1);
  return specifier.startsWith("~/") ? home + specifier.slice(1) : undefined;
}

/** Denies reading `paths`, which an allow rule or an added folder could otherwise open to a reviewer. */
function denyReading(paths: readonly string[], workspace: string, config: Config, context: RunContext): Config {
  const hidden: string[] = [];
  for (const path of new Set(paths)) {
    if (within(path, workspace) === undefined) {
      hidden.push(path);
    } else {
      warn(context, `${path} holds the temporary folder, so it cannot be hidden from reviewers; set TMPDIR outside it`);
    }
  }
  for (const dir of config.policy.extraDirs.filter((dir) => hidden.some((path) => within(path, dir) !== undefined))) {
    warn(context, `reviewers cannot read the added folder ${dir}, which may show a later fix`);
  }
  // A session that is not stored has its journal beside the export, and a judge's holds the labels.
  const globs = [...hidden.map(escapeGlob), `${escapeGlob(join(dirname(workspace), SESSION_PREFIX))}*`];
  const rules = globs.map((glob) => ({ tool: "Read", specifier: `/${glob}`, origin: "eval" }));
  return { ...config, policy: { ...config.policy, deny: [...config.policy.deny, ...rules] } };
}

/** Turns a review's result into a trial. A defect counts as caught when a blocking finding is near it. */
export function buildTrial(result: AnyResult, expect: readonly Defect[], recording: Recording): Trial {
  const { review, exit_code } = result;
  const findings = review?.findings.map((finding) => ({ ...finding, blocking: blocks(finding, review.fail_on) })) ?? [];
  const setups = review?.progress?.reviewers.map(({ name, setup }) => [name, setup]);
  const facts = { findings, reviewers: setups && Object.fromEntries(setups), ...sumSpending(result), ...recording };
  if (exit_code !== EXIT.success && exit_code !== EXIT.blocked) {
    return { status: "unfinished", caught: [], error: describeFailure(result), ...facts };
  }
  const caught = expect.map((defect) => findings.some((finding) => finding.blocking && isNear(finding, defect)));
  return { status: exit_code === EXIT.blocked ? "blocked" : "passed", caught, ...facts };
}

/** The run in which `model` judges. It takes providers, prices and limits from the review's request. */
export function judgeRequest(
  model: string,
  briefs: string[],
  request: TrialRequest,
): RunRequest<JudgeJob> & { job: Job } {
  const { sources, record, persists, options: { format, name, maxBudgetUsd, timeoutSeconds } } = request;
  return {
    kind: JUDGE_JOB,
    job: { kind: "judge", briefs },
    // No other model may stand in for it.
    options: {
      format,
      name,
      maxBudgetUsd,
      timeoutSeconds,
      model,
      fallbackModels: [],
      requireAgents: [],
      permissionMode: "dontAsk",
    },
    sources,
    record,
    persists,
  };
}

/** Has `model` decide which of `expect` the blocking findings of `trial` describe. */
export function runJudge(
  model: string,
  expect: readonly Defect[],
  { findings }: Trial,
  request: TrialRequest,
  context: RunContext,
): Promise<Result> {
  const blocking = findings.filter(({ blocking }) => blocking);
  return startRun(judgeRequest(model, expect.map((defect) => judgeBrief(defect, blocking)), request), context);
}

/** `trial` with the judge's decisions in place of nearness, and with the judge's cost. */
export function applyJudgement(trial: Trial, result: Result, recording: Recording): Trial {
  const { requests, cost_usd } = sumSpending(result);
  const judgements = result.exit_code === EXIT.success ? v.parse(v.array(JUDGE_ANSWER), result.structured_output) : [];
  return {
    ...trial,
    ...!judgements.length && { status: "unfinished", error: `the judge did not finish: ${describeFailure(result)}` },
    caught: judgements.map(({ caught }) => caught),
    requests: trial.requests + requests,
    cost_usd: sumOfDollars([trial.cost_usd, cost_usd]),
    judge: { ...recording, reasons: judgements.map(({ reason }) => reason) },
  };
}

export function locateRecording({ session_id }: Result, { record }: TrialRequest, { env }: RunContext): Recording {
  return { session_id, journal: record ?? latestJournal(getSessionFolder(session_id, env)) };
}

function sumSpending({ agents, total_cost_usd }: Result): Pick<Trial, "requests" | "cost_usd"> {
  return { requests: sum(agents.map(({ turns }) => turns)), cost_usd: total_cost_usd };
}

function describeFailure({ errors, terminal_reason }: Result): string {
  return errors?.join("; ") || terminal_reason;
}

export const EVAL_USE: ConfigUse = {
  kind: "ambiguous",
  refusal: "in a pull request's job, eval needs --config-ref: the base measures the reviewers that are in force, " +
    "and HEAD trusts the pull request with the key to measure its own",
};
