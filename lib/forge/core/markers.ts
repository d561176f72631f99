/** The hidden first line by which deputy knows its own comments again. */
import { type Comment, type Discussion, isOwn } from "./pull_request.ts";

export const SUMMARY_MARKER = "<!-- deputy:summary -->";

const FINDING_MARKER = /^<!-- deputy:finding ([\w-]{1,64}) -->/;

export function findingMarker(id: string): string {
  return `<!-- deputy:finding ${id} -->`;
}

/** The id of the finding that a comment opens with. */
export function markedId(body: string): string | undefined {
  return FINDING_MARKER.exec(body)?.[1];
}

/** A result file may come from a fork, with anything for an id. */
export function fitsMarker(id: string): boolean {
  return markedId(findingMarker(id)) === id;
}

/** The comment's new text once its finding is fixed. It loses its marker, so a relapse gets a new thread. */
export function markFixed(body: string, head: string): string {
  return body.replace(FINDING_MARKER, () => `**Fixed as of ${head}.**`);
}

/** Anyone can type a marker, so only the token's own comments count. */
export function ownComments({ comments, self }: Discussion, kind: Comment["kind"]): Comment[] {
  return comments.filter((comment) => comment.kind === kind && isOwn(comment.writer, self));
}
