import type { FailOn } from "./verdict.ts";

/** A value, and the flag or the place in a settings file that gave it. */
export interface Given<T> {
  value: T;
  origin: string;
}

/** `deputy.review`, merged over the layers of settings. */
export interface ReviewSettings {
  reviewers?: Given<string[]>;
  exclude: Given<string>[];
  failOn?: FailOn;
  skipGenerated?: boolean;
  verify?: boolean;
  selfWaive?: boolean;
}

/** What the caller of one review chooses. The settings decide whatever is absent. */
export interface ReviewChoices {
  reviewers?: string[];
  exclude?: string[];
  failOn?: FailOn;
  verify?: boolean;
}

/** How a change is to be reviewed. */
export interface ReviewPolicy {
  reviewers: Given<string[]>;
  /** Globs of the files to skip. */
  exclude: Given<string>[];
  failOn: FailOn;
  skipGenerated: boolean;
  /** Whether a verifier tries to refute each blocking finding. */
  verify: boolean;
  /** Whether a change's author may waive its findings in a comment. */
  selfWaive: boolean;
}

/** A choice beats a setting, except that exclusions add up. */
export function resolveReviewPolicy(choices: ReviewChoices, settings: ReviewSettings = { exclude: [] }): ReviewPolicy {
  const chosen = choices.reviewers && { value: choices.reviewers, origin: "--reviewers" };
  return {
    reviewers: chosen ?? settings.reviewers ?? { value: [DEFAULT_REVIEWER], origin: "--reviewers" },
    exclude: [...(choices.exclude ?? []).map((value) => ({ value, origin: "--exclude" })), ...settings.exclude],
    failOn: choices.failOn ?? settings.failOn ?? "important",
    skipGenerated: settings.skipGenerated ?? false,
    verify: choices.verify ?? settings.verify ?? false,
    selfWaive: settings.selfWaive ?? false,
  };
}

/** The reviewer of the files that no other's `paths` cover. */
export const DEFAULT_REVIEWER = "diff-reviewer";
