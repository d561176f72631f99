import { BadInput } from "../../core/bad_input.ts";
import { dollars, loggable, oneLine, plural, safeJson } from "../../core/text/plain.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import type { ReviewPlan } from "../../review/core/plan.ts";
import type { Listener } from "../../core/runs/events.ts";
import { planReview } from "../../review/dry_run.ts";
import type { ReviewRequest } from "../../review/make_job.ts";
import type { Io } from "../io.ts";
import { Startup } from "../startup.ts";
import { printError, table } from "../text.ts";

/** `review --dry-run`. `read` completes the request with the files that it names. */
export async function dryRun(
  io: Io,
  { format, timeoutSeconds }: ReviewRequest["options"],
  read: (startup: Startup) => Promise<ReviewRequest>,
): Promise<number> {
  // An empty report in a CI format would look like a clean review.
  if (!["text", "json", "stream-json"].includes(format)) {
    throw new BadInput(`--dry-run prints text or json, not ${format}`);
  }
  const listener: Listener = {
    notice(notice) {
      if (notice.kind === "warning") io.err(`deputy: warning: ${loggable(notice.text)}\n`);
    },
  };
  const startup = new Startup(io, timeoutSeconds);
  const plan = await startup.guard(
    read(startup).then((request) =>
      planReview(request, { env: io.env, fetchFor: io.fetchFor, listener, jobKinds: JOB_KINDS })
    ),
  );
  if (plan.type === "dry_run") io.out(format === "text" ? loggable(renderPlan(plan)) : safeJson(plan));
  for (const error of plan.errors ?? []) printError(io, error);
  return plan.exit_code;
}

function renderPlan({ review }: ReviewPlan): string {
  const section = (title: string, rows: string[][]): string =>
    rows.length ? `${title}:\n${table(rows.map((cells) => ["", ...cells.map(oneLine)]))}\n` : "";
  const describeWork = (name: string): string => {
    const count = review.shares.filter(({ reviewers }) => reviewers.includes(name)).length;
    return review.not_needed.includes(name) ? "not needed" : count ? plural(count, "part") : "nothing to send";
  };
  return [
    "Dry run: nothing was reviewed.\n\n",
    section("Reviewers", review.reviewers.map((name) => [name, review.models[name]!, describeWork(name)])),
    section("Files to send", review.files.map(({ file, bytes }) => [file, plural(bytes, "byte")])),
    section("Skipped", review.skipped.map(({ file, reason }) => [file, reason])),
    ...review.shares.map(({ part, reviewers, files }) =>
      section(`Part ${part} of ${review.total_parts}, for ${reviewers.join(", ")}`, files.map((file) => [file]))
    ),
    section("Guidelines", review.guidelines.map((path) => [path])),
    `Least cost: ${dollars(review.least_cost_usd)}\n`,
  ].join("");
}
