import { isReviewJob, isReviewResult } from "../../review/core/result.ts";
import { openJournal } from "../../run/journals.ts";
import { resumeRun } from "../../run/resume.ts";
import { jsonOrPath } from "../flags.ts";
import { emptyOutputs, type Output, writeOutputs } from "../outputs.ts";
import type { Io } from "../io.ts";
import { present } from "../present.ts";
import { Startup } from "../startup.ts";
import { warn } from "../text.ts";

export async function resume(io: Io, session: string, { mcpConfig = [] }: { mcpConfig?: string[] }): Promise<number> {
  const journal = openJournal(session, io.cwd, io.env);
  const { options, sessionId } = journal.start;
  const mcpConfigs = mcpConfig.map((value) => jsonOrPath(value, io));
  const startup = new Startup(io, options.timeoutSeconds, { session_id: sessionId });
  const outputs = (options.outputs ?? []) as Output[];
  emptyOutputs(outputs);
  const { job } = journal.start;
  const progress = isReviewJob(job)
    ? (await import("../../review/core/migrate_job.ts")).migrateJob(job).push.progress
    : undefined;
  if (progress) (await import("../previous.ts")).keepProgress(outputs, progress);
  const result = await present(io, options, true, (context) => resumeRun(journal, mcpConfigs, context), startup);
  if (isReviewResult(result)) {
    const { renderReview } = await import("../../review/formats/review.ts");
    const { appendJobSummary } = await import("../job_summary.ts");
    writeOutputs(outputs, (format) => renderReview(result, format));
    appendJobSummary(result, io);
    if (options.posts) warn(io, "resume posts nothing to the pull request; give the JSON result to deputy post");
  }
  return result.exit_code;
}
