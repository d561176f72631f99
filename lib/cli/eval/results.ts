import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { Document } from "../../core/data.ts";
import { parseJson } from "../../core/documents/json.ts";
import { type Baseline, buildEvalResult, type EvalResult, readMeasurement } from "../../eval/core/result.ts";
import { joinShards } from "../../eval/core/shards.ts";
import { isSameCase } from "../../eval/core/baseline.ts";
import { finishedRuns, type TriedCase } from "../../eval/core/score.ts";
import { MAX_RESULT_BYTES } from "../../review/core/results/result_file.ts";
import { readText, writeOutput } from "../../host/files.ts";
import { appendSummary } from "../job_summary.ts";
import { emptyOutputs, type Output, outputsIn } from "../outputs.ts";
import type { Io } from "../io.ts";
import { printError, warn } from "../text.ts";
import { EVAL_FORMATS, type EvalFormat } from "./flags.ts";
import { renderEval } from "./render.ts";
import { errorLines } from "./words.ts";

export interface ResultFlags {
  format: string;
  out?: string[];
  baseline?: string;
  tolerance?: number;
}

export interface BaselineFile extends Baseline {
  /** As the user gave it. */
  file: string;
}

/** Reads `--baseline`, and warns if its judge was not `judge`. */
export function readBaseline(
  { baseline, tolerance }: ResultFlags,
  judge: string | undefined,
  io: Io,
): BaselineFile | undefined {
  if (baseline === undefined && tolerance !== undefined) throw new BadInput("--tolerance needs --baseline");
  if (baseline === undefined) return undefined;
  const earlier = readMeasurement(parseJson(readText(resolve(io.cwd, baseline), baseline, MAX_RESULT_BYTES), baseline));
  if (earlier.judge !== judge) {
    const [then, now] = [earlier.judge, judge].map((model) => model ?? "nearness");
    warn(io, `${baseline} was judged by ${then}, and this result by ${now}`);
  }
  return { file: baseline, cases: earlier.cases, tolerance: tolerance ?? 0 };
}

/** Prints a result and writes its files. Returns its exit code. */
export function showResult(
  result: EvalResult,
  format: EvalFormat,
  outputs: readonly Output<EvalFormat>[],
  io: Io,
): number {
  io.out(renderEval(result, format));
  for (const error of errorLines(result)) printError(io, error);
  for (const { format, path } of outputs) writeOutput(path, renderEval(result, format));
  appendSummary(() => renderEval(result, "markdown"), io);
  return result.exit_code;
}

/** `deputy merge` for the shards of an eval. `absent` describes the files that held nothing. */
export function mergeEvals(
  io: Io,
  shards: Document[],
  absent: string[],
  flags: ResultFlags & { failOn?: string },
): number {
  const format = EVAL_FORMATS.find((known) => known === flags.format);
  if (!format) throw new BadInput(`--format: an eval is shown as one of ${EVAL_FORMATS.join(", ")}`);
  if (flags.failOn) throw new BadInput("--fail-on: the shards of an eval are scored already; give it to deputy eval");
  const outputs = outputsIn(EVAL_FORMATS, flags, io);
  emptyOutputs(outputs);
  const whole = joinShards(shards, absent);
  const baseline = readBaseline(flags, whole.judge, io);
  if (baseline) requireOverlap(baseline, whole.cases, whole.suite.names);
  return showResult(buildEvalResult(whole, baseline), format, outputs, io);
}

/**
 * Refuses a baseline that shares no finished case with the suite, since the comparison could never fail. A shard may hold
 * only new cases, so when `cases` is a part of the suite, any of the suite's `names` counts as shared.
 */
export function requireOverlap(
  baseline: BaselineFile,
  cases: readonly Omit<TriedCase, "runs">[],
  names: readonly string[],
): void {
  const isShared = (earlier: TriedCase): boolean =>
    cases.length < names.length ? names.includes(earlier.name) : cases.some((one) => isSameCase(earlier, one));
  if (baseline.cases.some((earlier) => finishedRuns(earlier).length && isShared(earlier))) return;
  throw new BadInput(
    `${baseline.file}: this baseline has finished no case as the suite has it now, so nothing can be compared`,
  );
}
