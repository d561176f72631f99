import { resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import { parsePrevious, resultKeeping } from "../core/review/previous.ts";
import type { Progress } from "../core/review/progress.ts";
import { exists, readText, writeOutput } from "../host/files.ts";
import type { PreviousResult } from "../run/review/previous.ts";
import type { Output } from "./formats/outputs.ts";
import type { Io } from "./io.ts";
import { safeJson } from "./text.ts";

const MAX_RESULT_BYTES = 64 * 2 ** 20;

/** Call it before `--out` is emptied, which may name the same file. */
export function readPrevious(name: string, io: Io): PreviousResult {
  const path = resolve(io.cwd, name);
  try {
    if (!exists(path)) return { name, path, problem: `${name} does not exist` };
    return { name, path, progress: parsePrevious(readText(path, name, MAX_RESULT_BYTES), name) };
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    return { name, path, problem: error.message };
  }
}

/** Call it on emptied outputs. However the run then ends, its JSON results still hold what was open. */
export function keepProgress(outputs: readonly Output[], progress: Progress | undefined): void {
  for (const { format, path } of outputs) {
    if (progress && format === "json") writeOutput(path, safeJson(resultKeeping(progress)));
  }
}
