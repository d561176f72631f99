import type { Skipped } from "../../core/review/job.ts";

export const FORMATS = ["text", "json", "github", "sarif", "gitlab", "junit", "markdown"] as const;
export type Format = typeof FORMATS[number];

/** A finding or a diagnostic. */
export interface Remark {
  file: string;
  line: number;
  severity: "critical" | "important" | "minor" | "error" | "warning";
  rule: string;
  message: string;
  /** It makes the gate say no. */
  blocks: boolean;
}

/** What a gate found, in the shape that every CI format is made from. Only `headline` is deputy's own text. */
export interface Sheet {
  gate: "review" | "lint";
  headline: string;
  remarks: Remark[];
  /** Reasons to fail that have no place in a file. */
  objections: string[];
  /** Why the gate could not finish. */
  errors: string[];
  skipped: Skipped[];
}
