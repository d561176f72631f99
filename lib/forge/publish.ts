import { summaryBody } from "./core/comments.ts";
import { markFixed } from "./core/markers.ts";
import { idsWithThreads, summaryIn, threadsToOpen, threadsToResolve } from "./core/posting.ts";
import type { Comment } from "./core/pull_request.ts";
import type { ReviewSummary } from "../review/core/job.ts";
import { ForgeError, unlessRefused } from "./api.ts";
import type { Forge } from "./forge.ts";

export interface Publication {
  review: ReviewSummary;
  /** The pull request's head. */
  head: string;
  /** Whether the findings' line numbers are those of `head`. If not, only the summary has them. */
  hasLines: boolean;
  /** The result in Markdown. It may leave out the findings with these ids, which have threads. */
  report(inThreads: ReadonlySet<string>): string;
}

/** The statuses with which a forge says that a comment does not fit its diff. */
const MISPLACED = [400, 422];

/** Opens and resolves threads, then writes the summary. The summary is written even when the threads fail. */
export async function publish(forge: Forge, publication: Publication, warn: (text: string) => void): Promise<void> {
  const { review, head, hasLines } = publication;
  const discussion = await forge.discussion();
  const inThreads = idsWithThreads(discussion);
  let failure: ForgeError | undefined;
  const attempt = async (step: () => Promise<void>): Promise<void> => {
    try {
      await step();
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      if (MISPLACED.includes(error.status ?? 0)) warn(`${error.message}; the summary has every finding`);
      else failure ??= error;
    }
  };
  await attempt(async () => {
    if (!hasLines || !review.findings.length) return;
    const threads = threadsToOpen(review, await forge.files(), discussion, forge);
    if (threads.length) await forge.openThreads(threads, head);
    for (const { id } of threads) inThreads.add(id);
  });
  await attempt(async () => {
    for (const thread of threadsToResolve(review, discussion)) await closeThread(forge, thread, head, warn);
  });
  await writeSummary(forge, summaryIn(discussion), summaryBody(publication.report(inThreads), head));
  if (failure) throw failure;
}

/** A token that may comment cannot always resolve. The comment then still says that it is fixed. */
async function closeThread(forge: Forge, thread: Comment, head: string, warn: (text: string) => void): Promise<void> {
  try {
    await forge.resolve(thread);
  } catch (error) {
    if (!(error instanceof ForgeError) || error.isTransient) throw error;
    warn(`a fixed finding's thread is marked, but not resolved: ${error.message}${forge.resolveAdvice}`);
  }
  await forge.edit(thread, markFixed(thread.body, head));
}

async function writeSummary(forge: Forge, earlier: Comment | undefined, body: string): Promise<void> {
  if (earlier?.body === body) return;
  // It may have been deleted since, or belong to another bot.
  const isEdited = earlier && await unlessRefused([403, 404], forge.edit(earlier, body).then(() => true));
  if (!isEdited) await forge.comment(body);
}
