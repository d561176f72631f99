import type { Reported } from "../verdict.ts";

/** A finding as a result's `review` holds it. A result of version 0.1 has none of these fields. */
export interface ReviewFinding extends Reported {
  /** Stays the same from push to push. Findings that share one are shown, waived and closed together. */
  id?: string;
  reviewers?: string[];
  /** Whether the diff shows its line, so that a forge can put a comment there. */
  in_diff?: boolean;
}

/** A range that ends before it starts says nothing, and its suggestion would replace the wrong lines. */
export function withSoundRange(finding: ReviewFinding): ReviewFinding {
  const { end_line = finding.line, suggestion: _, ...rest } = finding;
  return end_line < finding.line ? rest : finding;
}

/** A person's decision that the findings with this id do not block. */
export interface Waiver {
  id: string;
  reason: string;
  by: string;
  /** The last day on which it counts, as `YYYY-MM-DD`. */
  expires?: string;
}

/** A finding that does not count. */
export interface SetAside extends ReviewFinding {
  status: "preexisting" | "waived" | "refuted" | "fixed";
  /** Who waived it. */
  by?: string;
  /** Why it was waived or refuted. */
  reason?: string;
  expires?: string;
}
