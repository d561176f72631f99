/** `review --pr`: reads the pull request before the review, and reports on it however the review ends. */
import { BadInput, getErrorMessage } from "../../core/bad_input.ts";
import { EXIT } from "../../core/runs/events.ts";
import { readDiscussion } from "../../forge/discussion.ts";
import { findTarget } from "../../forge/forges.ts";
import type { Target } from "../../forge/target.ts";
import { emptySummary, type Shard, WHOLE } from "../../review/core/job.ts";
import type { ReviewResult } from "../../review/core/results/merge.ts";
import type { ReviewRequest } from "../../review/make_job.ts";
import type { PullRequestRange } from "../../review/range.ts";
import type { Io } from "../io.ts";
import { warn } from "../text.ts";
import { withForge } from "./connect.ts";
import { postResult } from "./post_result.ts";

type Additions = Pick<ReviewRequest, "context" | "discussion"> & { range: PullRequestRange };

export class PullRequestReview {
  private readonly target: Target;
  /** The pull request's head that this run is for. */
  private head?: string;

  /** Throws `BadInput` when the environment names no forge. */
  constructor(private readonly io: Io, number?: number) {
    this.target = findTarget(io.env, io.cwd, number);
    this.head = this.target.range.jobHead;
  }

  /** What the pull request adds to a request that has this `--context`. */
  async read(context: string | undefined): Promise<Additions> {
    const { range } = this.target;
    const additions: Additions = { context, range };
    try {
      await withForge(this.target, this.io, async (forge) => {
        const { title, description, author, head, baseRef, baseCommit } = await forge.pullRequest();
        this.head ??= head;
        additions.range = {
          ...range,
          forgeHead: head,
          baseRef: range.baseRef ?? baseRef,
          baseCommit: range.baseCommit ?? baseCommit,
        };
        additions.context = [title, description, context].map((text) => text?.trim()).filter(Boolean).join("\n\n");
        additions.discussion = await readDiscussion(forge, author, this.head);
      });
    } catch (error) {
      const problem = getErrorMessage(error);
      warn(this.io, `the pull request was not read, so none of its waivers count: ${problem}`);
      // A job with no token or no pull request keeps nothing in comments.
      if (!(error instanceof BadInput)) {
        additions.discussion = { problem, replies: [], judgeCommands: () => ({ waivers: [], refused: [] }) };
      }
    }
    return additions;
  }

  /** A failure to post is only a warning, since the exit code is the verdict's. */
  async post(result: ReviewResult): Promise<void> {
    const { shard, head } = result.review;
    try {
      if (shard.total > 1) throw new Error("it is one shard; use deputy merge, then deputy post");
      await postResult(result, this.head ?? (this.target.range.queueCommit ? undefined : head), this.target, this.io);
    } catch (error) {
      warn(this.io, `the result was not posted in full: ${getErrorMessage(error)}`);
    }
  }
}

/** Takes an older verdict down when a run throws, and so has no result to post. */
export async function postError(io: Io, { number, shard = WHOLE }: { number?: number; shard?: Shard }): Promise<void> {
  try {
    await new PullRequestReview(io, number).post({
      type: "result",
      subtype: "error_during_execution",
      is_error: true,
      exit_code: EXIT.untrusted,
      // The message may quote a file of the runner's, and the run's secrets are not known here.
      errors: ["deputy stopped with an error; the job's log has it"],
      total_cost_usd: 0,
      review: emptySummary({ reviewers: [], fail_on: "important", shard }),
    });
  } catch (error) {
    // The job names no pull request.
    if (!(error instanceof BadInput)) throw error;
  }
}
