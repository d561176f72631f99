import * as v from "npm:valibot@1.6.0";
import { BadInput } from "../bad_input.ts";
import { parseJson } from "../documents/json.ts";
import { fields, readShape, wholeNumber } from "../documents/shape.ts";
import type { Shard } from "./job.ts";
import type { Progress } from "./progress.ts";
import { SEVERITIES } from "./verdict.ts";

/** What a review takes from the result that `--previous` names. */
export interface Previous {
  shard: Shard;
  progress: Progress;
}

const TEXT = v.optional(v.string());
const FLAG = v.optional(v.boolean());
const STATEMENT = { reviewer: v.string(), due: FLAG, shard: v.optional(wholeNumber(1)) };

export const PROGRESS: v.GenericSchema<unknown, Progress> = v.object({
  format: v.literal(1),
  pull_request: TEXT,
  files: v.array(v.object({ path: v.string(), old_path: TEXT, digest: v.string(), content: TEXT, starts: v.array(wholeNumber(0)) })),
  reviewers: v.array(
    v.object({ name: v.string(), setup: v.string(), change: v.string(), finished: v.array(v.string()) }),
  ),
  findings: v.array(v.object({
    ...STATEMENT,
    id: v.string(),
    file: v.string(),
    line: wholeNumber(1),
    severity: v.picklist(SEVERITIES),
    note: v.string(),
    title: TEXT,
    end_line: v.optional(wholeNumber(1)),
    suggestion: TEXT,
    preexisting: FLAG,
    anchor: TEXT,
    outside: FLAG,
    rejects: FLAG,
    status: v.optional(v.picklist(["refuted", "fixed"])),
    reason: TEXT,
  })),
  rejections: v.array(v.object({ ...STATEMENT, files: v.array(v.string()) })),
});

const RESULT = fields(v.object({
  type: v.literal("result"),
  review: v.object({
    shard: v.object({ index: wholeNumber(1), total: wholeNumber(1) }),
    progress: v.optional(PROGRESS),
  }),
}));

/** Reads a review's JSON result. Throws `BadInput` if it is of no use to a review of `pullRequest`. */
export function parsePrevious(text: string, path: string, pullRequest?: string): Previous {
  if (!text.trim()) throw new BadInput(`${path} is empty`);
  const document = parseJson(text, path);
  // With `--verbose`, a result is the last of a list of events.
  const result = Array.isArray(document.value) ? { path, value: document.value.at(-1), lineOf: () => 1 } : document;
  const { shard, progress } = readShape(RESULT, result).review;
  if (!progress) throw new BadInput(`${path} does not say what was reviewed`);
  if (pullRequest && progress.pull_request && progress.pull_request !== pullRequest) {
    throw new BadInput(`${path} is the result of another pull request`);
  }
  return { shard, progress };
}
