/** The summary comment, and the comments that hold what its marker has no room for. */
import { isOpen } from "../../review/core/pushes/progress.ts";
import { blocks } from "../../review/core/verdict.ts";
import { type Marker, writeMarker } from "./markers.ts";
import { fitState } from "./state.ts";
import type { Posting } from "./threads.ts";

/** GitHub refuses a comment of more than 65,536 characters. */
const COMMENT_CHARS = 65_000;
const STATE_CHARS = 40_000;
const MORE_TEXT = "deputy keeps findings in this comment when its summary has no room for them.";

/** `render` gives the visible text. `more` has a body for each such comment that exists, and for each that is needed. */
export function writeSummary(
  { review, comments, state }: Posting,
  render: (maxChars: number) => string,
): { summary: string; more: string[] } {
  // A run that has not read its settings does not know what blocks.
  const pages = fitState(state, review.digest ? review.fail_on : "minor", STATE_CHARS);
  const waived = new Set(review.set_aside?.filter(({ status }) => status === "waived").map(({ id }) => id));
  const markPage = (kind: Marker["kind"], page: number): string => {
    const findings = pages[page] ?? [];
    const blocking = findings.filter((one) => isOpen(one) && blocks(one, review.fail_on) && !waived.has(one.id));
    return writeMarker({ kind, digest: review.digest, blocking: [...new Set(blocking.map(({ id }) => id))], findings });
  };
  const marker = markPage("summary", 0);
  const length = Math.max(pages.length - 1, comments.filter(({ marker }) => marker === "more").length);
  return {
    summary: `${marker}\n\n${render(COMMENT_CHARS - marker.length)}`,
    more: Array.from({ length }, (_, i) => `${markPage("more", i + 1)}\n\n${MORE_TEXT}`),
  };
}
