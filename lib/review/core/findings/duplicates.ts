// Makes one finding of those that say the same.

import { compareText } from "../../../core/data.ts";
import type { ReviewFinding } from "./findings.ts";
import { compareFindings, findingKey } from "../verdict.ts";

/**
 * Findings with one `findingKey` become one, in the words of the most severe and with the id that its first reviewer by
 * name gave it. It is `preexisting` only if all of them are.
 */
export function mergeFindings(findings: readonly ReviewFinding[]): ReviewFinding[] {
  const groups = Map.groupBy(inFixedOrder(findings).sort(compareFindings), findingKey);
  return [...groups.values()].flatMap(splitById).map((group) => {
    const { preexisting: _, ...worst } = group[0]!;
    const reviewers = [...new Set(group.flatMap((one) => one.reviewers ?? []))].sort(compareText);
    const { id } = group.find((one) => one.reviewers?.includes(reviewers[0]!)) ?? worst;
    return {
      ...worst,
      ...id && { id },
      ...reviewers.length > 0 && { reviewers },
      ...group.every(({ preexisting }) => preexisting) && { preexisting: true },
    };
  });
}

/**
 * A push can bring two findings of one reviewer, in the same words, to the same line. They stay two, so that a waiver of
 * one does not cover the other.
 */
function splitById(group: readonly ReviewFinding[]): ReviewFinding[][] {
  const [first] = group.flatMap((one) => one.reviewers ?? []).sort(compareText);
  const ids = [...new Set(group.filter((one) => one.reviewers?.includes(first!)).map(({ id }) => id))];
  if (ids.length < 2) return [[...group]];
  return ids.map((id, i) => group.filter((one) => ids.includes(one.id) ? one.id === id : i === 0));
}

/** Sorted by their JSON, so that the order in which they came makes no difference. */
export function inFixedOrder<Item>(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => compareText(JSON.stringify(a), JSON.stringify(b)));
}
