/** What a result changes on a pull request, given what is there already. */
import type { ReviewFinding } from "../../review/core/findings/findings.ts";
import type { ReviewSummary } from "../../review/core/job.ts";
import { SEVERITIES } from "../../review/core/verdict.ts";
import { threadBody } from "./comments.ts";
import { fitsMarker, markedId, ownComments, SUMMARY_MARKER } from "./markers.ts";
import { type CommentPlace, makePlacer } from "./placement.ts";
import type { Comment, Discussion, FilePatch, MarkdownDialect } from "./pull_request.ts";

/** More would bury the pull request, and meet the forge's limits on new content. The summary has the rest. */
export const MAX_THREADS = 50;

export interface NewThread {
  id: string;
  place: CommentPlace;
  body: string;
}

type Findings = Pick<ReviewSummary, "findings" | "set_aside">;

/** The threads to open, worst first: one for each id that the diff shows and that has none yet. */
export function threadsToOpen(
  { findings }: Findings,
  files: readonly FilePatch[],
  discussion: Discussion,
  forge: MarkdownDialect,
): NewThread[] {
  const findPlace = makePlacer(files);
  const placed = [...groupById(findings)].flatMap(([id, group]) => {
    const [{ file, line, end_line, in_diff }] = group;
    const place = in_diff === false ? undefined : findPlace(file, line, end_line);
    return place ? [{ id, place, group }] : [];
  });
  const posted = idsWithThreads(discussion);
  return placed.slice(0, MAX_THREADS).filter(({ id }) => !posted.has(id))
    .map(({ id, place, group }) => ({ id, place, body: threadBody(id, group, place, forge) }));
}

/** The threads of fixed findings. A finding that a result merely lacks keeps its thread open. */
export function threadsToResolve({ findings, set_aside = [] }: Findings, discussion: Discussion): Comment[] {
  const fixed = new Set(set_aside.flatMap(({ id, status }) => id && status === "fixed" ? [id] : []));
  for (const { id = "" } of findings) fixed.delete(id);
  return ownComments(discussion, "thread").filter(({ body }) => fixed.has(markedId(body) ?? ""));
}

export function idsWithThreads(discussion: Discussion): Set<string> {
  return new Set(ownComments(discussion, "thread").flatMap(({ body }) => markedId(body) ?? []));
}

/** The summary to edit. */
export function summaryIn(discussion: Discussion): Comment | undefined {
  return ownComments(discussion, "general").findLast(({ body }) => body.startsWith(SUMMARY_MARKER));
}

/** The findings by id, worst first. */
function groupById(findings: readonly ReviewFinding[]): Map<string, [ReviewFinding, ...ReviewFinding[]]> {
  const groups = new Map<string, [ReviewFinding, ...ReviewFinding[]]>();
  for (const finding of findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))) {
    const { id } = finding;
    if (!id || !fitsMarker(id)) continue;
    const group = groups.get(id);
    if (group) group.push(finding);
    else groups.set(id, [finding]);
  }
  return groups;
}
