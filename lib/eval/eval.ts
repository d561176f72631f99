// This folder is `deputy eval`, which scores reviewers on changes whose defects are known. This file takes the cases in
// turn under one budget, trial.ts reviews and judges one, and mining.ts reads a repository's history for `--mine`.

import { join } from "node:path";
import { BadInput, getErrorMessage } from "../core/bad_input.ts";
import type { AnyResult } from "../review/core/result.ts";
import { sumOfDollars, type Trial, type TriedCase } from "./core/score.ts";
import type { Case } from "./core/suite.ts";
import { sum } from "./core/intervals.ts";
import { type Nanos, NANOS_PER_USD } from "../core/models/usage.ts";
import type { Line } from "../core/runs/history.ts";
import type { Result } from "../core/runs/events.ts";
import { preflight } from "../core/agents/preflight.ts";
import type { CaseChange } from "./changes.ts";
import { scriptOrKeys } from "../run/checks.ts";
import { type RunContext, warn } from "../run/context.ts";
import { withConfig } from "../run/with_config.ts";
import { JUDGE_JOB } from "./job_kind.ts";
import {
  applyJudgement,
  buildTrial,
  EVAL_USE,
  judgeRequest,
  locateRecording,
  reviewInExport,
  runJudge,
  type Spoilers,
  type TrialRequest,
} from "./trial.ts";

export interface FoundCase extends Case {
  change: CaseChange;
  /** Its place in the whole suite, from 1. */
  number: number;
}

export interface EvalRequest {
  cases: FoundCase[];
  /** Its budget is that of the whole eval, and its `record` a folder. */
  review: TrialRequest;
  answers: Spoilers;
  repeat: number;
  judge?: string;
}

export interface EvalContext extends RunContext {
  /** What has stopped the eval, such as a signal. */
  stoppedBy(): string | undefined;
  onProgress(progress: { name: string; done: number; total: number; spentUsd: number }): void;
}

const MAX_FILE_NAME_CHARS = 80;

/** Reviews every case `repeat` times. Throws `BadInput` only while nothing has been spent. */
export async function runEval(request: EvalRequest, context: EvalContext): Promise<TriedCase[]> {
  const { cases, repeat, judge, review } = request;
  if (judge) await checkJudge(judge, review, context);
  const evaluation = new Evaluation(request, context);
  const tried = cases.map((one): { one: FoundCase; runs: Trial[] } => ({ one, runs: [] }));
  // Round by round, so that a budget which runs out has covered as many cases as it could.
  for (let round = 0; round < repeat; round++) {
    for (const [i, { one, runs }] of tried.entries()) {
      const done = round * cases.length + i;
      context.onProgress({ name: one.name, done, total: repeat * cases.length, spentUsd: evaluation.spentUsd });
      runs.push(await evaluation.attempt(one, round + 1));
    }
  }
  return tried.map(({ one, runs }) => ({ ...getCaseLabels(one), runs }));
}

export function getCaseLabels({ name, change, expect }: FoundCase): Omit<TriedCase, "runs"> {
  return { name, ...change.kind === "commits" && { base: change.base, head: change.head }, expect };
}

/** A judge without a key or a price would otherwise fail only after a review had been paid for. */
async function checkJudge(model: string, review: TrialRequest, context: RunContext): Promise<void> {
  const { job, options, sources } = judgeRequest(model, [], review);
  await withConfig({ sources, use: EVAL_USE, job: { kind: JUDGE_JOB, options } }, context, (loaded, context) => {
    const routes = preflight({ job, options, sources, config: loaded.config, earlier: [] }, JUDGE_JOB);
    return scriptOrKeys(sources, routes, loaded, context);
  });
}

/** Runs one session at a time, each with the money that the earlier ones have left. */
class Evaluation {
  spentUsd = 0;
  private hasBegun = false;
  private isOutOfMoney = false;
  /** The most that interrupted requests may have cost. It is reserved from the budget. */
  private heldUsd = 0;

  constructor(private readonly request: EvalRequest, private readonly context: EvalContext) {}

  async attempt(one: FoundCase, round: number): Promise<Trial> {
    const { context, request: { answers, judge } } = this;
    let trial: Trial = { status: "unfinished", caught: [], findings: [], requests: 0, cost_usd: 0 };
    try {
      const review = this.nextRequest(one, `${round}`);
      const result = await this.charged((context) => reviewInExport(one.change, review, answers, context));
      if (result.review?.fail_on === "none") {
        warn(context, "the review only advises, so nothing blocks or is caught; pass --fail-on to measure it");
      }
      trial = buildTrial(result, one.expect, locateRecording(result, review, context));
      const canBeCaught = trial.caught.length > 0 && trial.findings.some(({ blocking }) => blocking);
      if (!judge || !canBeCaught) return trial;

      const judging = this.nextRequest(one, `${round}-judge`);
      const ruling = await this.charged((context) => runJudge(judge, one.expect, trial, judging, context));
      return applyJudgement(trial, ruling, locateRecording(ruling, judging, context));
    } catch (error) {
      const stop = context.stoppedBy();
      if (!this.hasBegun && !stop) throw error;
      return {
        ...trial,
        status: "unfinished",
        caught: [],
        error: stop ? `stopped by ${stop}` : getErrorMessage(error),
      };
    }
  }

  /** The request of the next session. Throws if none may begin. */
  private nextRequest({ name, number }: FoundCase, label: string): TrialRequest {
    const { review, review: { options, record } } = this.request;
    const budget = options.maxBudgetUsd;
    const left = budget === undefined ? undefined : sumOfDollars([budget, -this.spentUsd, -this.heldUsd]);
    if (this.context.stoppedBy()) throw new Error("stopped");
    if (this.isOutOfMoney || (left !== undefined && left <= 0)) {
      throw new BadInput(`the budget of $${budget} is used up`);
    }
    const file = `${number}-${name.replace(/[^\w.-]+/g, "-").slice(0, MAX_FILE_NAME_CHARS)}-${label}.jsonl`;
    return {
      ...review,
      options: { ...options, maxBudgetUsd: left, name: `${options.name ?? "eval"} ${name} ${label}` },
      record: record && join(record, file),
    };
  }

  /** Runs a session, and takes its cost from the budget. */
  private async charged(run: (context: RunContext) => Promise<Result>): Promise<AnyResult> {
    const heldByAgent = new Map<string, Nanos>();
    const onFact = (line: Line): void => {
      this.hasBegun = true;
      if (line.type === "agent" && line.state.held !== undefined) heldByAgent.set(line.agent, line.state.held);
    };
    const result = await run({ ...this.context, onFact }).catch((error) => {
      // A session that broke off, as on a full disk, has not reported what it spent.
      this.isOutOfMoney ||= heldByAgent.size > 0;
      throw error;
    });
    this.heldUsd += sum([...heldByAgent.values()]) / NANOS_PER_USD;
    this.spentUsd = sumOfDollars([this.spentUsd, result.total_cost_usd]);
    this.isOutOfMoney ||= result.subtype === "error_max_budget_usd";
    return result;
  }
}
