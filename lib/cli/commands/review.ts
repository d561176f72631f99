import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { Result } from "../../core/runs/events.ts";
import { emptySummary, type ReviewSummary, type Shard, WHOLE } from "../../review/core/job.ts";
import type { ReviewResult } from "../../review/core/results/merge.ts";
import { resolveReviewPolicy } from "../../review/core/policy.ts";
import type { Progress } from "../../review/core/pushes/progress.ts";
import type { FailOn } from "../../review/core/verdict.ts";
import { decode } from "../../core/text/decode.ts";
import { readBytes, readText } from "../../host/files.ts";
import type { ReviewRequest } from "../../review/make_job.ts";
import { type ReviewSession, runReview } from "../../review/review.ts";
import { readOptionFlags, readSourceFlags, type SharedFlags } from "../flags.ts";
import type { PullRequestReview } from "../forge/review_pr.ts";
import { appendJobSummary } from "../job_summary.ts";
import { emptyOutputs, type FormatFlags, type Output, parseOutputFlags, writeOutputs } from "../outputs.ts";
import { renderReview } from "../../review/formats/review.ts";
import type { Io } from "../io.ts";
import { present } from "../present.ts";
import { keepProgress, progressToHandOn, readPrevious } from "../previous.ts";
import { listSourcePaths, Startup } from "../startup.ts";
import { openDebugOutput } from "../../run/debug_output.ts";
import { readSystemPrompts } from "../system_prompts.ts";
import { warn } from "../text.ts";

export interface ReviewFlags extends SharedFlags, FormatFlags {
  base?: string;
  diff?: string;
  context?: string;
  reviewers?: string[];
  failOn?: FailOn;
  exclude?: string[];
  waivers?: string[];
  verify?: boolean;
  pr?: boolean;
  number?: number;
  shard?: Shard;
  previous?: string;
  expectChanges?: boolean;
  dryRun?: boolean;
  outputFormat?: string;
}

type Request = ReviewRequest & ReviewSession;

/** @limit Reviews: A patch may have {value}. */
const MAX_PATCH_BYTES = 256 * 2 ** 20;

export async function review(io: Io, flags: ReviewFlags): Promise<number> {
  try {
    return await reviewChange(io, flags);
  } catch (error) {
    if (flags.pr && !flags.dryRun) await (await import("../forge/review_pr.ts")).postError(io, flags);
    throw error;
  }
}

async function reviewChange(io: Io, flags: ReviewFlags): Promise<number> {
  const outputs = parseOutputFlags(flags, io);
  const request = makeReviewRequest(flags, io, outputs);
  if (flags.dryRun) {
    if (outputs.length || flags.record) warn(io, "--dry-run writes no file of --out or --record");
    const { dryRun } = await import("./review_dry_run.ts");
    const pullRequest = await openPullRequest(flags, io);
    return await dryRun(io, request.options, (startup) => withInputsRead(request, flags, io, startup, pullRequest));
  }
  emptyOutputs(outputs);
  const progress = await progressToHandOn(request.previous, flags.diff !== undefined, io);
  keepProgress(outputs, progress);
  const pullRequest = await openPullRequest(flags, io);
  const startup = new Startup(io, request.options.timeoutSeconds, {
    session_id: flags.sessionId,
    review: notBegun(request, progress),
  });
  const result = await present(io, request.options, true, async (context) => {
    const whole = await withInputsRead(request, flags, io, startup, pullRequest);
    return runReview(whole, { ...context, debug: openDebugOutput(flags, io) });
  }, startup) as Result & ReviewResult;
  writeOutputs(outputs, (format) => renderReview(result, format));
  appendJobSummary(result, io);
  await pullRequest?.post(result);
  return result.exit_code;
}

/** The request, as far as the flags alone give it. */
export function makeReviewRequest(flags: ReviewFlags, io: Io, outputs: readonly Output[]): Request {
  const reviewers = flags.reviewers?.flatMap((list) => list.split(",")).map((name) => name.trim()).filter(Boolean);
  if (reviewers?.length === 0) throw new BadInput("--reviewers names nobody");
  const record = flags.record && resolve(io.cwd, flags.record);
  const previous = flags.previous ? readPrevious(flags.previous, io) : undefined;
  return {
    sources: readSourceFlags(flags, io),
    options: {
      ...readOptionFlags({ ...flags, permissionMode: "dontAsk" }, flags.outputFormat ?? flags.format),
      ...outputs.length > 0 && { outputs: [...outputs] },
      ...flags.pr && { posts: true },
    },
    base: flags.base,
    reviewers,
    failOn: flags.failOn,
    exclude: flags.exclude,
    waiverFiles: flags.waivers?.map((name) => ({ name, path: resolve(io.cwd, name) })),
    verify: flags.verify,
    shard: flags.shard,
    previous,
    expectChanges: flags.expectChanges,
    ownOutputs: [...outputs.map(({ path }) => path), record ?? "", previous?.path ?? ""],
    record,
    sessionId: flags.sessionId,
    persists: flags.sessionPersistence,
  };
}

async function openPullRequest({ pr, number }: ReviewFlags, io: Io): Promise<PullRequestReview | undefined> {
  if (number && !pr) throw new BadInput("--number needs --pr");
  return pr ? new (await import("../forge/review_pr.ts")).PullRequestReview(io, number) : undefined;
}

/** Adds what has to be waited for: stdin, the files that flags name, which may be pipes, and the pull request. */
async function withInputsRead(
  request: Request,
  flags: ReviewFlags,
  io: Io,
  startup: Startup,
  pullRequest?: PullRequestReview,
): Promise<Request> {
  const files = [flags.diff, flags.context, ...flags.waivers ?? []].map((file) => file && resolve(io.cwd, file));
  await startup.readPipes([...files, ...listSourcePaths(request.sources)]);
  const patch = await startup.read(readPatch(flags.diff, io));
  const context = flags.context && readText(resolve(io.cwd, flags.context), flags.context).trim();
  return {
    ...request,
    patch,
    context,
    ...pullRequest && await startup.read(pullRequest.read(context)),
    options: { ...request.options, ...await readSystemPrompts(flags, io, startup) },
  };
}

/** The `review` of a run that was stopped before it had read its settings. */
function notBegun(request: Request, progress: Progress | undefined): ReviewSummary {
  const { reviewers, failOn } = resolveReviewPolicy(request);
  return emptySummary({ reviewers: reviewers.value, fail_on: failOn, shard: request.shard ?? WHOLE, progress });
}

async function readPatch(file: string | undefined, io: Io): Promise<ReviewRequest["patch"]> {
  if (file === undefined) return undefined;
  if (file !== "-") return { name: file, text: decode(readBytes(resolve(io.cwd, file), file, MAX_PATCH_BYTES)) };
  if (io.isProcess && Deno.stdin.isTerminal()) {
    throw new BadInput("--diff - reads a patch from a pipe, and stdin is a terminal");
  }
  return { name: "stdin", text: decode(await io.readStdin()) };
}
