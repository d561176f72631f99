import { resolve } from "node:path";
import { parseJson } from "../../core/documents/json.ts";
import { mergeShards } from "../../core/review/merge.ts";
import type { FailOn } from "../../core/review/verdict.ts";
import { exists, readText } from "../../host/files.ts";
import { emptyOutputs, type FormatFlags, outputsOf, writeOutputs } from "../formats/outputs.ts";
import { appendJobSummary, renderReview } from "../formats/review.ts";
import type { Io } from "../io.ts";
import { loggable } from "../text.ts";

const MAX_RESULT_BYTES = 64 * 2 ** 20;

export function merge(io: Io, files: string[], flags: FormatFlags & { failOn?: FailOn }): number {
  const outputs = outputsOf(flags, io);
  const texts = [...new Set(files)].map((file) => {
    const path = resolve(io.cwd, file);
    return { file, text: exists(path) ? readText(path, file, MAX_RESULT_BYTES).trim() : "" };
  });
  emptyOutputs(outputs);
  // A shard that died leaves no file, or an empty one.
  const absent = texts.filter(({ text }) => !text).map(({ file }) => `${file} is missing or empty`);
  const result = mergeShards(
    texts.filter(({ text }) => text).map(({ file, text }) => parseJson(text, file)),
    absent,
    flags.failOn,
  );
  io.out(renderReview(result, flags.format));
  for (const error of result.errors ?? []) io.err(`deputy: error: ${loggable(error)}\n`);
  writeOutputs(outputs, (format) => renderReview(result, format));
  appendJobSummary(result, io);
  return result.exit_code;
}
