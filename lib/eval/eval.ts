// This folder is `deputy eval`, which scores reviewers on changes whose defects are known. This file runs the cases side
// by side under one budget, trial.ts reviews and judges one, and mining.ts reads a repository's history for `--mine`.

import { join } from "node:path";
import { BadInput, getErrorMessage } from "../core/bad_input.ts";
import type { AnyResult } from "../review/core/result.ts";
import { sumOfDollars, type Trial, type TriedCase } from "./core/score.ts";
import type { Case } from "./core/suite.ts";
import type { Result } from "../core/runs/events.ts";
import { preflight } from "../core/agents/preflight.ts";
import type { CaseChange } from "./changes.ts";
import { scriptOrKeys } from "../run/checks.ts";
import { type RunContext, warn } from "../run/context.ts";
import { withConfig } from "../run/with_config.ts";
import { ExportPool } from "./export_pool.ts";
import { JUDGE_JOB } from "./job_kind.ts";
import { OrderedOutput } from "./ordered_output.ts";
import { SharedCap } from "./shared_cap.ts";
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
/** @limit Reviews: `eval` reviews {value} cases at once. */
const MAX_AT_ONCE = 8;
/** The money that a trial needs to begin beside others, until one has shown what they cost. */
const FIRST_ALLOWANCE_USD = 2.5;

/** Reviews every case `repeat` times. Throws `BadInput` only while nothing has been spent. */
export async function runEval(request: EvalRequest, context: EvalContext): Promise<TriedCase[]> {
  const { cases, repeat, judge, review } = request;
  if (judge) await checkJudge(judge, review, context);
  // Round by round, so that a budget which runs out has covered as many cases as it could.
  const planned = Array.from({ length: repeat }, (_, i) => cases.map((one) => ({ one, round: i + 1 }))).flat();
  const exports = new ExportPool(Math.min(MAX_AT_ONCE, planned.length), request.answers.suiteFile, context.env);
  try {
    const trials = await new Evaluation(request, exports, context).runAll(planned);
    return cases.map((one) => ({ ...getCaseLabels(one), runs: trials.filter((_, i) => planned[i]?.one === one) }));
  } finally {
    await exports.close();
  }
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

/** Runs trials side by side, and starts them in order. */
class Evaluation {
  private spentUsd = 0;
  private hasBegun = false;
  private isOutOfMoney = false;
  private running = 0;
  private dearestUsd = 0;
  /** Called when another trial may be able to start. */
  private wake = (): void => {};
  private readonly cap?: SharedCap;

  constructor(
    private readonly request: EvalRequest,
    private readonly exports: ExportPool,
    private readonly context: EvalContext,
  ) {
    const { maxBudgetUsd } = request.review.options;
    if (maxBudgetUsd !== undefined) this.cap = new SharedCap(maxBudgetUsd, () => this.running);
  }

  async runAll(planned: readonly { one: FoundCase; round: number }[]): Promise<Trial[]> {
    const { context } = this;
    const output = new OrderedOutput(context.listener);
    const trials: Promise<Trial>[] = [];
    for (const [done, { one, round }] of planned.entries()) {
      while (!this.hasRoom()) await new Promise<void>((resolve) => this.wake = resolve);
      const { listener, close } = output.open(() =>
        context.onProgress({ name: one.name, done, total: planned.length, spentUsd: this.spentUsd })
      );
      this.running++;
      const trial = this.attempt(one, round, { ...context, listener }).finally(() => {
        this.running--;
        close();
        this.wake();
      });
      trials.push(trial);
      // Whatever keeps the first session from beginning is bad input, and no other is started.
      if (!this.hasBegun) {
        await Promise.race([
          trial,
          new Promise<void>((resolve) => this.wake = () => this.hasBegun && resolve()),
        ]);
      }
    }
    return await Promise.all(trials);
  }

  /** As the money runs low, fewer trials run at once, so that it buys finished ones. */
  private hasRoom(): boolean {
    const allowance = 2 * this.dearestUsd || FIRST_ALLOWANCE_USD;
    const affordable = this.cap ? this.cap.leftUsd / allowance : Infinity;
    return !this.running || this.running + 1 <= Math.min(MAX_AT_ONCE, affordable);
  }

  private async attempt(one: FoundCase, round: number, context: EvalContext): Promise<Trial> {
    const { exports, request: { answers, judge } } = this;
    let trial: Trial = { status: "unfinished", caught: [], findings: [], requests: 0, cost_usd: 0 };
    try {
      const review = this.nextRequest(one, `${round}`);
      const result = await this.charged(
        context,
        (context) => reviewInExport(one.change, exports, review, answers, context),
      );
      if (result.review?.fail_on === "none") {
        warn(context, "the review only advises, so nothing blocks or is caught; pass --fail-on to measure it");
      }
      trial = buildTrial(result, one.expect, locateRecording(result, review, context));
      const canBeCaught = trial.caught.length > 0 && trial.findings.some(({ blocking }) => blocking);
      if (!judge || !canBeCaught) return trial;

      const judging = this.nextRequest(one, `${round}-judge`);
      const ruling = await this.charged(context, (context) => runJudge(judge, one.expect, trial, judging, context));
      return trial = applyJudgement(trial, ruling, locateRecording(ruling, judging, context));
    } catch (error) {
      const stop = context.stoppedBy();
      if (!this.hasBegun && !stop) throw error;
      return {
        ...trial,
        status: "unfinished",
        caught: [],
        error: stop ? `stopped by ${stop}` : getErrorMessage(error),
      };
    } finally {
      this.dearestUsd = Math.max(this.dearestUsd, trial.cost_usd);
    }
  }

  /** The request of the next session. Throws if none may begin. */
  private nextRequest({ name, number }: FoundCase, label: string): TrialRequest {
    const { review, review: { options, record } } = this.request;
    const left = this.cap?.leftUsd;
    if (this.context.stoppedBy()) throw new Error("stopped");
    if (this.isOutOfMoney || (left !== undefined && left <= 0)) {
      throw new BadInput(`the budget of $${options.maxBudgetUsd} is used up`);
    }
    const file = `${number}-${name.replace(/[^\w.-]+/g, "-").slice(0, MAX_FILE_NAME_CHARS)}-${label}.jsonl`;
    return {
      ...review,
      options: { ...options, maxBudgetUsd: left, name: `${options.name ?? "eval"} ${name} ${label}` },
      record: record && join(record, file),
    };
  }

  /** Runs a session, and takes its cost from the budget. */
  private async charged(context: RunContext, run: (context: RunContext) => Promise<Result>): Promise<AnyResult> {
    const budget = this.cap?.openAccount();
    const onFact = (): void => {
      if (this.hasBegun) return;
      this.hasBegun = true;
      this.wake();
    };
    const result = await run({ ...context, onFact, budget }).finally(budget?.close);
    this.spentUsd = sumOfDollars([this.spentUsd, result.total_cost_usd]);
    this.isOutOfMoney ||= result.subtype === "error_max_budget_usd";
    return result;
  }
}
