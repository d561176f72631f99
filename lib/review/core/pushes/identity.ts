/** Tells whether a reported finding is one that its reviewer has reported before. */
import { deriveFindingId } from "../findings/ids.ts";
import { findingKey, normalizeWords, rank } from "../verdict.ts";
import { isOpen, toClosingKey, type TrackedFinding } from "./progress.ts";

/** A finding's lines are compared up to here. */
const MAX_RANGE_LINES = 200;

/** Gives a report the id of the finding that it repeats. Its own id is made from its line alone. */
export function makeIdentifier(
  known: readonly TrackedFinding[],
  waived: ReadonlySet<string>,
): (report: TrackedFinding) => string {
  const standing = known.filter(isOpen);
  const byId = Map.groupBy(standing, toClosingKey);
  // A note alone does not carry a waiver to a line that was edited.
  const byKey = new Map(standing.flatMap((one) => listKeys(one, !waived.has(one.id)).map((key) => [key, one.id])));
  const findId = (report: TrackedFinding): string =>
    byId.has(toClosingKey(report))
      ? report.id
      : listKeys(report, true).map((key) => byKey.get(key)).find(Boolean) ?? report.id;
  return (report) => {
    const id = findId(report);
    const earlier = waived.has(id) ? byId.get(toClosingKey({ ...report, id })) : undefined;
    const isGraver = earlier?.every((one) => rank(report) < rank(one));
    return isGraver ? deriveFindingId(id, report.severity) : id;
  };
}

/** Two findings that share a key are the same: by their title on one line, by their line's text, or by their note. */
function listKeys(finding: TrackedFinding, withNote: boolean): string[] {
  const { reviewer, file, line, end_line = line, title, anchor } = finding;
  const lines = Array.from({ length: Math.min(end_line - line + 1, MAX_RANGE_LINES) }, (_, i) => line + i);
  const toKey = (...values: unknown[]): string => JSON.stringify([reviewer, file, ...values]);
  return [
    ...title?.trim() ? lines.map((at) => toKey("title", at, normalizeWords(title))) : [],
    ...anchor ? [toKey("text", line, anchor)] : [],
    ...withNote ? [toKey("note", findingKey(finding))] : [],
  ];
}

export function overlap(a: TrackedFinding, b: TrackedFinding): boolean {
  return a.file === b.file && a.line <= (b.end_line ?? b.line) && b.line <= (a.end_line ?? a.line);
}
