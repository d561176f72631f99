import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { Shard } from "../../core/review/job.ts";
import type { ReviewResult } from "../../core/review/merge.ts";
import type { Severity } from "../../core/review/verdict.ts";
import { readText } from "../../host/files.ts";
import { prepareReview, type ReviewRequest } from "../../run/review/job.ts";
import { startRun } from "../../run/start.ts";
import { optionsOf, type SharedFlags, sourcesOf } from "../flags.ts";
import { type FormatFlags, outputsOf, writeOutputs } from "../formats/outputs.ts";
import { appendJobSummary, renderReview } from "../formats/review.ts";
import type { Io } from "../io.ts";
import { present } from "../present.ts";
import { pathsIn, Startup } from "../startup.ts";
import { debugOf } from "../debug.ts";
import { systemPromptsOf } from "../system_prompts.ts";

interface Flags extends SharedFlags, FormatFlags {
  base?: string;
  diff?: string;
  context?: string;
  reviewers?: string[];
  failOn?: Severity;
  exclude?: string[];
  shard?: Shard;
  outputFormat?: string;
}

const MAX_PATCH_BYTES = 256 * 2 ** 20;

export async function review(io: Io, flags: Flags): Promise<number> {
  const { base, failOn = "important", exclude = [], shard = { index: 1, total: 1 }, sessionId } = flags;
  if (base === undefined && flags.diff === undefined) throw new BadInput("review needs --base REF, or --diff FILE");
  const reviewers = (flags.reviewers ?? ["diff-reviewer"]).flatMap((list) => list.split(",")).map((name) => name.trim())
    .filter(Boolean);
  if (!reviewers.length) throw new BadInput("--reviewers names nobody");
  const sources = sourcesOf({ ...flags, configRef: flags.configRef ?? base }, io);
  // No setting may widen a reviewer's mode.
  const options = optionsOf({ ...flags, permissionMode: "dontAsk" }, flags.outputFormat ?? flags.format);
  const outputs = outputsOf(flags, io, [flags.record, flags.diff, flags.context]);
  const record = flags.record && resolve(io.cwd, flags.record);

  const unreviewed = { digest: "", parts: [], total_parts: 0, skipped: [], rejected_by: [], findings: [] };
  const startup = new Startup(io, options.timeoutSeconds, {
    session_id: sessionId,
    review: { reviewers, fail_on: failOn, shard, ...unreviewed },
  });
  const result = await present(io, options, true, async (context) => {
    const files = [flags.diff, flags.context].map((file) => file && resolve(io.cwd, file));
    await startup.readPipes([...files, ...pathsIn(sources)]);
    const patch = await startup.read(readPatch(flags.diff, io));
    if (patch && !patch.text.trim()) io.err("deputy: warning: the patch is empty, so there is nothing to review\n");
    const job = await prepareReview({
      cwd: sources.cwd,
      base,
      patch,
      reviewers,
      failOn,
      exclude,
      shard,
      context: flags.context && readText(resolve(io.cwd, flags.context), flags.context).trim(),
      ownOutputs: [...outputs.map(({ path }) => path), record ?? ""],
    }, io.env);
    const prompts = await systemPromptsOf(flags, io, startup);
    const session = { record, sessionId, persists: flags.sessionPersistence };
    return startRun({ job, options: { ...options, ...prompts }, sources, ...session }, {
      ...context,
      debug: debugOf(flags, io),
    });
  }, startup) as ReviewResult;
  writeOutputs(outputs, (format) => renderReview(result, format));
  appendJobSummary(result, io);
  return result.exit_code;
}

async function readPatch(file: string | undefined, io: Io): Promise<ReviewRequest["patch"]> {
  if (file === undefined) return undefined;
  if (file !== "-") return { name: file, text: readText(resolve(io.cwd, file), file, MAX_PATCH_BYTES) };
  // It would read as an empty diff, which passes.
  if (io.isProcess && Deno.stdin.isTerminal()) {
    throw new BadInput("--diff - reads a patch from a pipe, and stdin is a terminal");
  }
  return { name: "stdin", text: await io.readStdin() };
}
