/** What people have written on a pull request, and which findings each of them was answering. */
import type { FindingReply } from "../../review/core/job.ts";
import { listMarkedComments } from "./markers.ts";
import type { Comment, Discussion } from "./pull_request.ts";

const MAX_REPLIES = 200;
const MAX_REPLIES_TO_FINDING = 5;
const MAX_REPLY_CHARS = 1000;

export interface PersonComment extends Comment {
  /** The findings that were posted in its thread before it. */
  threadIds: string[];
}

/** Every comment that is not one of deputy's. */
export function listPersonComments(discussion: Discussion): PersonComment[] {
  const marked = new Map(listMarkedComments(discussion).map((one) => [`${one.kind} ${one.id}`, one.ids]));
  const idsByThread = new Map<Comment["thread"], string[]>();
  return discussion.comments.flatMap((comment) => {
    const threadIds = idsByThread.get(comment.thread) ?? [];
    const ids = marked.get(`${comment.kind} ${comment.id}`);
    if (!ids) return [{ ...comment, threadIds }];
    if (comment.thread) idsByThread.set(comment.thread, [...new Set([...threadIds, ...ids])]);
    return [];
  });
}

/** The last replies to each finding, for its reviewer. Anyone may have written them. */
export function listReplies(comments: readonly PersonComment[]): FindingReply[] {
  const replies = comments.flatMap(({ threadIds, writer, body }) =>
    threadIds.map((id) => ({ id, by: writer.login, text: body.slice(0, MAX_REPLY_CHARS).toWellFormed() }))
  );
  const byId = Map.groupBy(replies, ({ id }) => id);
  return [...byId.values()].flatMap((some) => some.slice(-MAX_REPLIES_TO_FINDING)).slice(-MAX_REPLIES);
}
