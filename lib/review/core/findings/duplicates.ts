// Makes one finding of those that say the same.
import { compareText } from "../../../core/data.ts";
import { compareFindings, findingKey, rank } from "../verdict.ts";
import type { ReviewFinding } from "./findings.ts";

/**
 * Findings with one `findingKey` become one, in the words of the most severe and with the id that the first by name of
 * its most severe reviewers gave it.
 */
export function mergeFindings<One extends ReviewFinding>(findings: readonly One[]): One[] {
  const groups = Map.groupBy(inFixedOrder(findings).sort(compareFindings), findingKey);
  return [...groups.values()].flatMap(splitById).flatMap((group) => {
    const [worst] = group;
    if (!worst) return [];
    const listReviewers = (some: One[]): string[] =>
      [...new Set(some.flatMap((one) => one.reviewers ?? []))].sort(compareText);
    const [reviewers, gravest] = [listReviewers(group), group.filter((one) => rank(one) === rank(worst))];
    const [first = ""] = listReviewers(gravest);
    const { id } = gravest.find((one) => one.reviewers?.includes(first)) ?? worst;
    return { ...worst, ...id && { id }, ...reviewers.length > 0 && { reviewers } };
  });
}

/**
 * A push can bring two findings of one reviewer, in the same words, to the same line. They stay two, so that a waiver of
 * one does not cover the other.
 */
function splitById<One extends ReviewFinding>(group: readonly One[]): One[][] {
  const [first = ""] = group.flatMap((one) => one.reviewers ?? []).sort(compareText);
  const ids = [...new Set(group.filter((one) => one.reviewers?.includes(first)).map(({ id }) => id))];
  if (ids.length < 2) return [[...group]];
  return ids.map((id, i) => group.filter((one) => ids.includes(one.id) ? one.id === id : i === 0));
}

/** Sorted by their JSON, so that the order in which they came makes no difference. */
export function inFixedOrder<Item>(items: readonly Item[]): Item[] {
  return items.map((item) => ({ item, json: JSON.stringify(item) })).sort((a, b) => compareText(a.json, b.json)).map((
    { item },
  ) => item);
}
