// This folder writes the result of `review`, `merge` or `lint` in the formats that CI systems read. Each command builds
// a `CiReport`, and render.ts turns that into any format but JSON.

import type { SetAside } from "../core/findings/findings.ts";
import type { Override, Skipped } from "../core/job.ts";

export const FORMATS = ["text", "json", "github", "sarif", "gitlab", "junit", "markdown"] as const;
export type Format = typeof FORMATS[number];

/** A review's finding or a lint diagnostic, at a line of a file. */
export interface Annotation {
  file: string;
  line: number;
  severity: "critical" | "important" | "minor" | "error" | "warning";
  rule: string;
  message: string;
  /** It makes the command fail. */
  blocks: boolean;
  id?: string;
  title?: string;
  endLine?: number;
  /** The text of `line`. */
  code?: string;
  /** The lines to put in place of `line` to `endLine`, with no final line feed. */
  suggestion?: string;
  reviewers?: string[];
  /** Why it does not count. */
  setAside?: Pick<SetAside, "status" | "by" | "reason" | "expires">;
}

/** What a command found, in the shape that every CI format is made from. Only `headline` is deputy's own text. */
export interface CiReport {
  command: "review" | "lint";
  headline: string;
  annotations: Annotation[];
  /** Set when a person has passed the commit. Nothing blocks then, and there is no error. */
  override?: Override;
  /** Why each command in the pull request's comments that does not count was refused. */
  refused?: string[];
  /** Why the command could not finish. */
  errors: string[];
  skipped: Skipped[];
  /** The files that the command meant to cover and did not finish. */
  unreviewed?: Skipped[];
  /** What a reader should know, though it fails nothing. */
  notes?: string[];
}
