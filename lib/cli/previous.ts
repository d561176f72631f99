import { resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import { parsePrevious, resultKeeping } from "../core/review/previous.ts";
import type { Progress } from "../core/review/progress.ts";
import { exists, readText, writeOutput } from "../host/files.ts";
import type { Output } from "./formats/outputs.ts";
import type { Io } from "./io.ts";
import { safeJson } from "./text.ts";

const MAX_RESULT_BYTES = 64 * 2 ** 20;

/** The progress in the file of `--previous`, or why there is none. */
export function readPrevious(file: string, io: Io): { progress?: Progress; problem?: string } {
  const path = resolve(io.cwd, file);
  try {
    if (!exists(path)) return { problem: `${file} does not exist` };
    return { progress: parsePrevious(readText(path, file, MAX_RESULT_BYTES), file) };
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    return { problem: error.message };
  }
}

/** Call it on emptied outputs. However the run then ends, its JSON results still hold what was open. */
export function keepProgress(outputs: readonly Output[], progress: Progress | undefined): void {
  for (const { format, path } of outputs) {
    if (progress && format === "json") writeOutput(path, safeJson(resultKeeping(progress)));
  }
}
