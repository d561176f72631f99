// Follows deputy's own findings, the leaked secrets, from push to push. No reviewer is asked about them.

import type { ReviewFinding } from "../findings/findings.ts";
import { lineOfId } from "../findings/ids.ts";
import type { KeptLeak } from "./progress.ts";
import { OWN_REVIEWER } from "../findings/settle.ts";
import { linesOfShown, type ShownFile } from "../diff/shown.ts";

export interface Leaks {
  open: ReviewFinding[];
  fixed: ReviewFinding[];
  /** Both, for the next run. */
  kept: KeptLeak[];
}

/**
 * Joins the leaks that this run `found` to the `earlier` ones. One is fixed once its line has left the diff. Until then
 * it stays open, even on a runner that lacks the secret, so that running again cannot turn a block into a pass.
 */
export function followLeaks(
  earlier: readonly KeptLeak[],
  found: readonly ReviewFinding[],
  shown: readonly ShownFile[],
): Leaks {
  const followed = earlier.filter(({ id }) => !found.some((one) => one.id === id)).map((leak): KeptLeak => {
    const [line] = shown.filter(({ path }) => path === leak.file)
      .flatMap((file) => lineOfId(leak.id, OWN_REVIEWER, leak.file, linesOfShown(file)) ?? []);
    return line ? { ...leak, line, fixed: undefined } : { ...leak, fixed: true };
  });
  const kept: KeptLeak[] = [...found.map(({ id, file, line, note }) => ({ id: id!, file, line, note })), ...followed];
  return {
    open: kept.filter(({ fixed }) => !fixed).map(findingOf),
    fixed: kept.filter(({ fixed }) => fixed).map(findingOf),
    kept,
  };
}

function findingOf({ file, line, note, id }: KeptLeak): ReviewFinding {
  return { file, line, severity: "critical", note, id, reviewers: [OWN_REVIEWER] };
}
