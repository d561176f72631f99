import type { ReviewResult } from "../review/core/results/merge.ts";
import { renderSummary, renderThread } from "../review/formats/comments.ts";
import { ForgeError, unlessRefused } from "./api.ts";
import { listMarkedComments } from "./core/markers.ts";
import type { Comment } from "./core/pull_request.ts";
import { readState, updateState } from "./core/state.ts";
import { writeSummary } from "./core/summary.ts";
import { planNewComments, planThreadUpdates, type Posting, type ThreadRenderer } from "./core/threads.ts";
import type { Forge } from "./forge.ts";
import type { JobLinks } from "./target.ts";

export interface Publication {
  result: ReviewResult;
  /** The pull request's head. */
  head: string;
  links: JobLinks;
}

type Warn = (text: string) => void;

/** The statuses with which a forge says that a comment does not fit its diff. */
const MISPLACED = [400, 422];

/**
 * Writes the summary, and then the threads, so that a run which is cut short has at least taken down an older verdict.
 * Nothing is written unless the comments could be read, as they hold the open findings.
 */
export async function publish(forge: Forge, { result, head, links }: Publication, warn: Warn): Promise<void> {
  const { review } = result;
  const comments = listMarkedComments(await forge.discussion());
  const posting = { review, comments, state: updateState(readState(comments), review) };
  const { summary, more } = writeSummary(posting, (maxChars) =>
    renderSummary(result, {
      head,
      maxChars,
      linkToLine: (file, line) => links.linkToLine(review.head ?? head, file, line),
      runUrl: links.runUrl,
    }));
  const overflow = comments.filter(({ marker }) => marker === "more");
  const steps = [
    () => writeComment(forge, comments.filter(({ marker }) => marker === "summary"), summary),
    ...more.map((body, i) => () => writeComment(forge, overflow.slice(i, i + 1), body)),
    // The lines of a trial merge or a queue's commit are not those of the pull request's diff.
    ...(review.head ?? head) === head ? [() => addComments(forge, posting, head, warn)] : [],
    () => updateThreads(forge, posting, warn),
  ];
  let failure: ForgeError | undefined;
  for (const step of steps) {
    try {
      await step();
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
}

/** Gives each of `earlier` this body, or posts it anew if none can be edited. */
async function writeComment(forge: Forge, earlier: readonly Comment[], body: string): Promise<void> {
  let isWritten = false;
  for (const comment of earlier) if (comment.body === body || await tryEdit(forge, comment, body)) isWritten = true;
  if (!isWritten) await forge.comment(body);
}

/** The comment may have been deleted since, or belong to another bot. */
async function tryEdit(forge: Forge, comment: Comment, body: string): Promise<boolean> {
  return await unlessRefused([403, 404], forge.edit(comment, body).then(() => true)) ?? false;
}

async function addComments(forge: Forge, posting: Posting, head: string, warn: Warn): Promise<void> {
  if (!posting.review.findings.length) return;
  // A suggestion in a reply would replace the lines of the thread's first comment, so it is only shown.
  const render: ThreadRenderer = (findings, place) =>
    renderThread(findings, {
      line: place?.line ?? 0,
      endLine: place?.endLine ?? 0,
      suggestionFence: (linesBelow) => place && forge.suggestionFence(linesBelow),
    });
  const { threads, replies } = planNewComments(posting, await forge.files(), render);
  try {
    for (const { to, body } of replies) await forge.reply(to, body);
    if (threads.length) await forge.openThreads(threads, head);
  } catch (error) {
    if (!(error instanceof ForgeError) || !MISPLACED.includes(error.status ?? 0)) throw error;
    warn(`${error.message}; the summary has every finding`);
  }
}

async function updateThreads(forge: Forge, posting: Posting, warn: Warn): Promise<void> {
  for (const { toResolve, edits } of planThreadUpdates(posting)) {
    try {
      if (toResolve) await forge.resolve(toResolve);
    } catch (error) {
      // A token that may comment cannot always resolve.
      if (!(error instanceof ForgeError) || error.isTransient) throw error;
      warn(`a fixed finding's thread is marked, but not resolved: ${error.message}${forge.resolveAdvice}`);
    }
    for (const { comment, body } of edits) await tryEdit(forge, comment, body);
  }
}
