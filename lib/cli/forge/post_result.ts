import { BadInput } from "../../core/bad_input.ts";
import { mapStrings } from "../../core/data.ts";
import { Secrets } from "../../core/secrets/redactor.ts";
import { publish } from "../../forge/publish.ts";
import type { Target } from "../../forge/target.ts";
import type { ReviewResult } from "../../review/core/results/merge.ts";
import type { Io } from "../io.ts";
import { stops } from "../stop.ts";
import { warn } from "../text.ts";
import { withForge } from "./connect.ts";

/** How long posting may go on once the run is to end. GitHub kills a cancelled job after ten seconds. */
const LAST_WORDS_MS = 7000;

/** Throws `BadInput`, and posts nothing, if the result is for a head that the pull request no longer has. */
export function postResult(result: ReviewResult, forHead: string | undefined, target: Target, io: Io): Promise<void> {
  const isEnding = !result.review.digest || (io.isProcess && stops.some((stop) => stop !== "SIGPIPE"));
  return withForge(target, io, async (forge) => {
    const { head } = await forge.pullRequest();
    if ((forHead ?? head) !== head) {
      throw new BadInput(
        `the result is for commit ${forHead}, but the head of pull request ${target.number} is ${head}`,
      );
    }
    if ((result.review.head ?? head) !== head && !target.range.queueCommit) {
      warn(io, `a trial merge was reviewed, so no thread is opened; check out ${head} instead`);
    }
    // Once it is escaped or encoded for a comment, the token could no longer be recognised.
    const { redact } = new Secrets([], [io.env[target.tokenVariable]?.trim() ?? ""]);
    await publish(forge, { result: mapStrings(result, redact), head, links: target.links }, (text) => warn(io, text));
  }, { graceMs: LAST_WORDS_MS, isEnding });
}
