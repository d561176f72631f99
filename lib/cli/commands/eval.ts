import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { buildEvalResult, type Measurement } from "../../eval/core/result.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { dealtTo, WHOLE } from "../../review/core/job.ts";
import { EXIT } from "../../core/runs/events.ts";
import { findChange } from "../../eval/changes.ts";
import { makeScratchDir, readText, remove, tryStat } from "../../host/files.ts";
import { type FoundCase, getCaseLabels, runEval } from "../../eval/eval.ts";
import type { TrialRequest } from "../../eval/trial.ts";
import { openDebugOutput } from "../../run/debug_output.ts";
import { EVAL_FORMATS, type EvalFormat } from "../eval/flags.ts";
import { EvalDisplay } from "../eval/progress.ts";
import { type BaselineFile, readBaseline, requireOverlap, type ResultFlags, showResult } from "../eval/results.ts";
import { stopOnSignals, type Stopping } from "../eval/stopping.ts";
import { readSuiteFile, type SuiteFile, unpackBundledSuite } from "../eval/suite_file.ts";
import { matchesFilter } from "../filter.ts";
import { emptyOutputs, outputsIn } from "../outputs.ts";
import type { Io } from "../io.ts";
import { listSourcePaths } from "../startup.ts";
import { readSystemPrompts } from "../system_prompts.ts";
import { makeReviewRequest, type ReviewFlags } from "./review.ts";
import { digestText } from "../../core/text/digest.ts";

interface Flags extends Omit<ReviewFlags, "format">, ResultFlags {
  format: EvalFormat;
  bundled?: boolean;
  mine?: boolean;
  limit?: number;
  repeat?: number;
  judge?: string;
  filter?: string;
}

const MAX_REPEAT = 1000;

export async function evaluate(io: Io, file: string | undefined, flags: Flags): Promise<number> {
  if (flags.mine) return (await import("./mine.ts")).mine(io, flags);
  if (file && flags.bundled) throw new BadInput("eval takes a suite file or --bundled, not both");
  if (flags.sessionId) throw new BadInput("eval does not take --session-id: each review has a session of its own");
  if (flags.reuse) throw new BadInput("eval does not take --reuse: it measures what a model says now");
  if ((flags.repeat ?? 1) > MAX_REPEAT) throw new BadInput(`--repeat must be at most ${MAX_REPEAT}`);
  const outputs = outputsIn(EVAL_FORMATS, flags, io, file ? [file] : []);
  emptyOutputs(outputs);
  const baseline = readBaseline(flags, flags.judge, io);
  const review = await buildReviewRequest(flags, io);
  const given = file ? readSuiteFile(file, io) : undefined;

  const stopping = stopOnSignals(io);
  let scratch: string | undefined;
  try {
    const suite = given ?? await unpackBundledSuite(scratch = makeScratchDir(), io);
    const measurement = await measure({ suite, review, baseline, stopping }, flags, io);
    const result = buildEvalResult(measurement, baseline);
    const signal = stopping.stoppedBy();
    return showResult(signal ? { ...result, exit_code: EXIT[signal] } : result, flags.format, outputs, io);
  } catch (error) {
    const signal = stopping.stoppedBy();
    if (!signal) throw error;
    io.err(`deputy: stopped by ${signal} before the first review\n`);
    return EXIT[signal];
  } finally {
    if (scratch) remove(scratch);
  }
}

/** The request that all reviews share. `--shard` splits the suite, so each review still covers its whole change. */
async function buildReviewRequest(flags: Flags, io: Io): Promise<TrialRequest> {
  const request = makeReviewRequest({ ...flags, format: "json", shard: undefined }, io, []);
  const reread = [...listSourcePaths(request.sources), ...request.waiverFiles?.map(({ path }) => path) ?? []];
  const pipe = reread.find((path) => path && tryStat(path)?.isFifo);
  if (pipe) throw new BadInput(`${pipe} is a pipe, but each review reads it anew; save it to a file`);
  if (request.record && tryStat(request.record)?.isDirectory === false) {
    throw new BadInput(`--record: ${flags.record} is a file, and eval needs a folder for its journals`);
  }
  return {
    ...request,
    context: flags.context && readText(resolve(io.cwd, flags.context), flags.context).trim(),
    options: { ...request.options, ...await readSystemPrompts(flags, io) },
  };
}

interface Plan {
  suite: SuiteFile;
  review: TrialRequest;
  baseline?: BaselineFile;
  stopping: Stopping;
}

/** Checks every case of this shard, and only then reviews them. */
async function measure({ suite, review, baseline, stopping }: Plan, flags: Flags, io: Io): Promise<Measurement> {
  const { filter, shard = WHOLE, repeat = 1, judge } = flags;
  const names = suite.cases.map(({ name }) => name);
  const selected = suite.cases.map((one, i) => ({ ...one, number: i + 1 })).filter(({ name }) =>
    matchesFilter(name, filter)
  );
  // A shard may be empty, since the others have the cases.
  if (!selected.length) throw new BadInput(`--filter: no case of the suite matches ${filter}`);
  const cases: FoundCase[] = [];
  for (const one of dealtTo(shard, selected)) {
    cases.push({
      ...one,
      change: await findChange(one, { suiteDir: suite.dir, cwd: review.sources.cwd, env: io.env }),
    });
  }
  if (baseline) requireOverlap(baseline, cases.map(getCaseLabels), names);

  const origins = cases.flatMap(({ change }) =>
    change.kind === "commits" ? change.repo : [change.before, change.after]
  );
  const results = [flags.baseline && resolve(io.cwd, flags.baseline), review.record].flatMap((path) => path || []);
  const answers = { suiteFile: suite.path, paths: [...origins, ...results] };
  const display = new EvalDisplay(io, !!flags.verbose);
  const context = {
    env: io.env,
    jobKinds: JOB_KINDS,
    fetchFor: io.fetchFor,
    debug: openDebugOutput(flags, io),
    listener: display,
    onProgress: display.progress,
    ...stopping,
  };
  const tried = await runEval({ cases, review, answers, repeat, judge }, context).finally(() => display.close());
  // Stored results hold this digest, so it covers only what the suite's file says.
  const labels = suite.cases.map(({ name, source: { kind: _, ...source }, expect }) => ({ name, source, expect }));
  const digest = digestText(JSON.stringify(labels), 16);
  return {
    suite: { digest, names, selected: selected.map(({ name }) => name) },
    shard,
    repeat,
    judge,
    scripted: flags.script ? true : undefined,
    cases: tried,
  };
}
