import { resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import { within } from "../core/permissions/paths.ts";
import { safeJson } from "../core/text/plain.ts";
import { parsePrevious, resultKeeping } from "../review/core/pushes/previous.ts";
import { isOpen, type Progress, withoutPasses } from "../review/core/pushes/progress.ts";
import { MAX_RESULT_BYTES } from "../review/core/results/result_file.ts";
import { exists, readText, repositoryRoot, tryStat, writeOutput } from "../host/files.ts";
import { isTracked } from "../review/git/tracked.ts";
import type { PreviousResult } from "../review/previous.ts";
import type { Output } from "./outputs.ts";
import type { Io } from "./io.ts";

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

/**
 * What a run may hand on before it has read the change, and so knows whether the change wrote `previous`. The next run
 * would trust the copy.
 */
export async function progressToHandOn(
  previous: PreviousResult | undefined,
  isPatch: boolean,
  io: Io,
): Promise<Progress | undefined> {
  if (!previous?.progress) return undefined;
  const { path, progress } = previous;
  const root = repositoryRoot(io.cwd);
  try {
    if (root && await isTracked(path, root, io.env)) return undefined;
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    return withoutPasses(progress);
  }
  // A patch that has been applied leaves its new files untracked.
  return isPatch && within(root ?? io.cwd, path) !== undefined ? withoutPasses(progress) : progress;
}

/** Call it on emptied outputs. However the run then ends, its JSON results still hold what was open. */
export function keepProgress(outputs: readonly Output[], progress: Progress | undefined): void {
  for (const { format, path } of outputs) {
    if (progress && format === "json") writeOutput(path, safeJson(resultKeeping(progress)));
  }
}

/**
 * What a JSON output of `merge` holds of the last review, if anything in it is open. `merge` has no `--previous`, but
 * its output is that of the next review, so a merge that fails hands this on. Call it before the file is emptied.
 */
export async function openProgressIn({ format, path }: Output<string>, io: Io): Promise<Progress | undefined> {
  if (format !== "json" || !tryStat(path)?.isFile) return undefined;
  const progress = await progressToHandOn(readPrevious(path, io), false, io);
  return progress?.findings.some(isOpen) ? progress : undefined;
}
