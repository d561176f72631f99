import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { parseJson } from "../../core/documents/json.ts";
import { MAX_POSTED_BYTES, readResult } from "../../forge/core/result.ts";
import { EXIT } from "../../core/runs/events.ts";
import { findTarget } from "../../forge/forges.ts";
import { readText } from "../../host/files.ts";
import { ForgeError } from "../../forge/api.ts";
import { postResult } from "../forge/post_result.ts";
import type { Io } from "../io.ts";
import { printError } from "../text.ts";

export async function post(io: Io, file: string, flags: { number?: number }): Promise<number> {
  const result = readResult(parseJson(readText(resolve(io.cwd, file), file, MAX_POSTED_BYTES), file));
  const target = findTarget(io.env, io.cwd, flags.number);
  const { trialMerge, queueCommit, jobHead } = target.range;
  // A review that ended before it read its change names no commit, and must still take an older pass down.
  const head = result.review.head ?? (result.is_error ? jobHead : undefined);
  if (!head) throw new BadInput(`${file} names no head commit, so it cannot be matched to a pull request`);
  try {
    await postResult(result, head === trialMerge || head === queueCommit ? jobHead : head, target, io);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    printError(io, error.message);
    return error.isTransient ? EXIT.providerPassing : EXIT.providerFatal;
  }
  io.out(`Posted on pull request ${target.number}.\n`);
  return EXIT.success;
}
