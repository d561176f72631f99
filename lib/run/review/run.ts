import type { Result } from "../../core/runs/events.ts";
import type { RunContext } from "../context.ts";
import { type RunRequest, startRun } from "../start.ts";
import { prepareReview, type ReviewRequest } from "./job.ts";

/** Where a review's session is kept. */
export type ReviewSession = Pick<RunRequest, "record" | "sessionId" | "persists" | "extend">;

/** Reviews a change, in a session of its own. */
export async function runReview(request: ReviewRequest & ReviewSession, context: RunContext): Promise<Result> {
  const { record, sessionId, persists, extend } = request;
  const setup = setupOf(request);
  const job = await prepareReview({ ...request, ...setup }, context);
  return await startRun({ job, ...setup, record, sessionId, persists, extend }, context);
}

/** The project's configuration comes from the base, unless another ref or checkout is named. No setting may widen the mode. */
export function setupOf({ base, sources, options }: ReviewRequest): Pick<RunRequest, "sources" | "options"> {
  return {
    sources: sources.checkout ? sources : { ...sources, configRef: sources.configRef ?? base },
    options: { ...options, permissionMode: "dontAsk" },
  };
}
