/** `review --pr`. Whatever goes wrong with the forge is a warning, since the exit code is the verdict's. */
import { getErrorMessage } from "../../core/bad_input.ts";
import type { Target } from "../../forge/target.ts";
import { judgeWaivers } from "../../forge/core/waivers.ts";
import { findTarget } from "../../forge/forges.ts";
import type { ReviewResult } from "../../review/core/results/merge.ts";
import { readWaiverRequests } from "../../forge/waivers.ts";
import type { ReviewRequest } from "../../review/make_job.ts";
import type { PullRequestRange } from "../../review/range.ts";
import type { Io } from "../io.ts";
import { warn } from "../text.ts";
import { withForge } from "./connect.ts";
import { postResult } from "./post_result.ts";

type Additions = Pick<ReviewRequest, "context" | "discussion"> & { range: PullRequestRange };

export class PullRequestReview {
  private readonly target: Target;
  /** The pull request's head as the review began. It stands in for a patch's, which has none. */
  private head?: string;

  /** Throws `BadInput` when the environment names no forge. */
  constructor(private readonly io: Io, number?: number) {
    this.target = findTarget(io.env, io.cwd, number);
  }

  /** What the pull request adds to a request that has this `--context`. */
  async read(context: string | undefined): Promise<Additions> {
    const additions: Additions = { context, range: this.target.range };
    try {
      await withForge(this.target, this.io, async (forge) => {
        const { title, description, author, head, baseRef, baseCommit } = await forge.pullRequest();
        const { range } = this.target;
        additions.range = {
          ...range,
          forgeHead: head,
          baseRef: range.baseRef ?? baseRef,
          baseCommit: range.baseCommit ?? baseCommit,
        };
        this.head = head;
        additions.context = [title, description, context].map((text) => text?.trim()).filter(Boolean).join("\n\n");
        const discussion = await forge.discussion();
        const requests = await readWaiverRequests(forge, discussion);
        additions.discussion = {
          replies: [],
          judgeCommands(selfWaive) {
            const { waivers, warnings } = judgeWaivers(requests, { author, self: discussion.self, selfWaive });
            return { waivers, refused: warnings };
          },
        };
      });
    } catch (error) {
      warn(this.io, `the pull request was not read, so none of its waivers count: ${getErrorMessage(error)}`);
    }
    return additions;
  }

  async post(result: ReviewResult): Promise<void> {
    const { shard, head = this.head } = result.review;
    // In a merge queue the pull request has its comments already, and the commit is not its own.
    if (this.target.range.queueCommit) return;
    try {
      if (shard.total > 1) throw new Error("it is one shard; use deputy merge, then deputy post");
      if (!head) throw new Error("it names no commit");
      await postResult(result, head, this.target, this.io);
    } catch (error) {
      warn(this.io, `the result was not posted in full: ${getErrorMessage(error)}`);
    }
  }
}
