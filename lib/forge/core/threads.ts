/** What a result changes in a pull request's threads, given what is there already. */
import { paragraph, strong, text, textLine, writeMarkdown } from "../../core/text/markdown_tree.ts";
import type { ReviewFinding, SetAside } from "../../review/core/findings/findings.ts";
import type { ReviewSummary } from "../../review/core/job.ts";
import { isOpen } from "../../review/core/pushes/progress.ts";
import { blocks, rank } from "../../review/core/verdict.ts";
import { fitsMarker, type MarkedComment, type PostedFinding, writeMarker } from "./markers.ts";
import { type CommentPlace, makePlacer } from "./placement.ts";
import type { Comment, FilePatch } from "./pull_request.ts";
import { fitState } from "./state.ts";

/**
 * More would bury the pull request, and meet the forge's limits on new content. The summary has the rest.
 *
 * @limit Reviews: At most {value} threads are posted at once.
 */
export const MAX_THREADS = 50;
const MAX_FINDINGS_IN_COMMENT = 10;
const STATE_CHARS = 9000;
const MAX_WAIVER_CHARS = 200;

export interface NewThread {
  place: CommentPlace;
  body: string;
}

/** A result, with deputy's comments as they are and the state as it is to be. */
export interface Posting {
  review: ReviewSummary;
  comments: readonly MarkedComment[];
  state: readonly PostedFinding[];
}

/** Gives the visible text of a comment. A reply has no place of its own. */
export type ThreadRenderer = (findings: readonly ReviewFinding[], place?: CommentPlace) => string;

type Finding = ReviewFinding & { id: string };

/** The comments for findings that have none, worst first. A line has one thread, so its later findings are replies. */
export function planNewComments(
  posting: Posting,
  files: readonly FilePatch[],
  render: ThreadRenderer,
): { threads: NewThread[]; replies: { to: Comment; body: string }[] } {
  const { review, state } = posting;
  const live = listLiveThreads(posting.comments);
  const byId = Map.groupBy(state, ({ id }) => id);
  const threadsByLine = new Map<string, Comment>();
  const shownRanks = new Map<string, number[]>();
  for (const thread of live) {
    for (const comment of thread) {
      for (const id of comment.ids) {
        const ranks = comment.findings.filter((one) => one.id === id).map(rank);
        // A marker of 0.2 does not say how grave its finding was.
        shownRanks.set(id, [...shownRanks.get(id) ?? [], ...ranks.length ? ranks : [0]]);
        for (const one of byId.get(id)?.filter(isOpen) ?? []) threadsByLine.set(toLineKey(one), thread[0] ?? comment);
      }
    }
  }
  const isShown = (one: Finding): boolean => !!shownRanks.get(one.id)?.some((shown) => shown <= rank(one));
  const writeBody = (findings: readonly Finding[], place?: CommentPlace): string => {
    const ids = [...new Set(findings.map(({ id }) => id))];
    return `${writeThreadMarker(ids, [], ids.flatMap((id) => byId.get(id) ?? []), review)}\n\n${
      render(findings, place)
    }`;
  };

  const findPlace = makePlacer(files);
  const worstFirst = review.findings.flatMap(({ id, ...one }) => id && fitsMarker(id) ? [{ ...one, id }] : [])
    .sort((a, b) => rank(a) - rank(b));
  const lines = [...Map.groupBy(worstFirst, toLineKey)].flatMap(([key, group]) => {
    const findings = group.filter((one) => !isShown(one)).slice(0, MAX_FINDINGS_IN_COMMENT);
    const [first = group[0]] = findings;
    const place = first && first.in_diff !== false ? findPlace(first.file, first.line, first.end_line) : undefined;
    const to = threadsByLine.get(key);
    return to || place ? [{ findings, place, to }] : [];
  }).slice(0, MAX_THREADS).filter(({ findings }) => findings.length);
  return {
    threads: lines.flatMap(({ findings, place, to }) =>
      place && !to ? [{ place, body: writeBody(findings, place) }] : []
    ),
    replies: lines.flatMap(({ findings, to }) => to ? [{ to, body: writeBody(findings) }] : []),
  };
}

/** The changes to one thread. */
export interface ThreadUpdate {
  /** Its first comment, if all its findings are fixed now. */
  toResolve?: Comment;
  edits: { comment: Comment; body: string }[];
}

/** Has each comment say which of its findings are fixed or waived. One that a result merely lacks is left as it is. */
export function planThreadUpdates({ review, comments, state }: Posting): ThreadUpdate[] {
  // A run that has not read its change knows of no waiver.
  if (!review.digest) return [];
  const byId = Map.groupBy(state, ({ id }) => id);
  const waivers = new Map(review.set_aside?.filter(({ status }) => status === "waived").map((one) => [one.id, one]));
  const isFixed = (id: string, { fixed }: MarkedComment): boolean =>
    byId.get(id)?.every((one) => !isOpen(one)) ?? fixed.includes(id);

  const update = (comment: MarkedComment): ThreadUpdate["edits"] => {
    const { ids } = comment;
    const [before = "", ...rest] = comment.body.split(/\r?\n\r?\n/);
    const fixed = ids.filter((id) => isFixed(id, comment));
    const remarks = ids.flatMap((id) => {
      const subject = ids.length > 1 ? ` (${id})` : "";
      const waiver = waivers.get(id);
      return fixed.includes(id) ? [`**Fixed**${subject}.`] : waiver ? [describeWaiver(waiver, subject)] : [];
    });
    const findings = ids.flatMap((id) => {
      const shown = comment.findings.filter((one) => one.id === id);
      const now = byId.get(id) ?? shown;
      // What has grown graver gets a comment of its own, and until then must not count as shown.
      return shown.length && now.some((one) => isOpen(one) && shown.every((old) => rank(one) < rank(old)))
        ? shown
        : now;
    });
    // An edit costs a request, so a marker is kept current only for what blocks.
    const isStale = before.split(/\r?\n/).slice(1).join() !== remarks.join() ||
      findings.some((one) => isOpen(one) && blocks(one, review.fail_on));
    const opening = [writeThreadMarker(ids, fixed, findings, review), ...remarks].join("\n");
    return isStale && opening !== before ? [{ comment, body: [opening, ...rest].join("\n\n") }] : [];
  };
  return listLiveThreads(comments).map((thread) => ({
    toResolve: thread.every((comment) => comment.ids.every((id) => isFixed(id, comment))) ? thread[0] : undefined,
    edits: thread.flatMap(update),
  }));
}

/** deputy's comments, by thread. A thread whose findings are all fixed is over, so a relapse gets a new one. */
function listLiveThreads(comments: readonly MarkedComment[]): MarkedComment[][] {
  const threads = Map.groupBy(comments.filter(({ marker }) => marker === "finding"), ({ thread }) => thread);
  return [...threads.values()].filter((thread) =>
    thread.some(({ ids, fixed }) => ids.some((id) => !fixed.includes(id)))
  );
}

function writeThreadMarker(ids: string[], fixed: string[], all: PostedFinding[], { fail_on }: ReviewSummary): string {
  const [findings] = fitState(all, fail_on, STATE_CHARS);
  return writeMarker({ kind: "finding", ids, fixed, findings });
}

function describeWaiver({ by, reason }: SetAside, subject: string): string {
  const words = textLine(`by ${by}: ${reason}`, MAX_WAIVER_CHARS);
  return writeMarkdown([paragraph(strong(text("Waived")), text(`${subject} `), words)]).trim();
}

function toLineKey({ file, line }: Pick<ReviewFinding, "file" | "line">): string {
  return `${line} ${file}`;
}
