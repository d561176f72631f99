import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { isFields } from "../../core/data.ts";
import { parseJson } from "../../core/documents/json.ts";
import { mergeShards } from "../../review/core/results/merge.ts";
import { MAX_RESULT_BYTES } from "../../review/core/results/result_file.ts";
import type { FailOn } from "../../review/core/verdict.ts";
import { exists, readText } from "../../host/files.ts";
import { showsColour } from "../colour.ts";
import type { ResultFlags } from "../eval/results.ts";
import { appendJobSummary } from "../job_summary.ts";
import { emptyOutputs, type FormatFlags, parseOutputFlags, writeOutputs } from "../outputs.ts";
import { renderReview } from "../../review/formats/review.ts";
import type { Io } from "../io.ts";
import { keepProgress, openProgressIn } from "../previous.ts";
import { printError } from "../text.ts";

type Flags = FormatFlags & Pick<ResultFlags, "baseline" | "tolerance"> & { failOn?: FailOn };

export async function merge(io: Io, files: string[], flags: Flags): Promise<number> {
  const texts = [...new Set(files)].map((file) => {
    const path = resolve(io.cwd, file);
    return { file, text: exists(path) ? readText(path, file, MAX_RESULT_BYTES).trim() : "" };
  });
  // A shard that died leaves no file, or an empty one.
  const absent = texts.filter(({ text }) => !text).map(({ file }) => `${file} is missing or empty`);
  const shards = texts.filter(({ text }) => text).map(({ file, text }) => parseJson(text, file));
  if (shards.some(({ value }) => isFields(value) && value.type === "eval")) {
    return (await import("../eval/results.ts")).mergeEvals(io, shards, absent, flags);
  }
  if (flags.baseline || flags.tolerance !== undefined || flags.format as string === "html") {
    throw new BadInput(
      ["--baseline, --tolerance and html are for the results of eval, and no file holds one", ...absent].join("; "),
    );
  }
  const outputs = parseOutputFlags(flags, io);
  const held = (await Promise.all(outputs.map((output) => openProgressIn(output, io)))).find(Boolean);
  emptyOutputs(outputs);
  keepProgress(outputs, held);
  const result = mergeShards(shards, absent, flags.failOn);
  // When every shard has died, none hands on what was open.
  if (result.is_error) result.review.progress ??= held;
  io.out(renderReview(result, flags.format, showsColour(io)));
  for (const error of result.errors ?? []) printError(io, error);
  writeOutputs(outputs, (format) => renderReview(result, format));
  appendJobSummary(result, io);
  return result.exit_code;
}
