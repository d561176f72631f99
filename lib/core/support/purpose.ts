import type { Condition, Row } from "./row.ts";

/** What a configuration is read for. Without one, as for `lint`, it may serve any job. */
export interface Purpose {
  /** These two are the job's: see `JobRules`. */
  tools: "all" | "read" | "none";
  asksNoModel?: true;
  hasBudget: boolean;
}

const NEEDS_ALL_TOOLS: Condition[] = ["skills", "sandbox", "shell", "delegation"];

/** Whether the job's agents may have a shell. The sandbox bears on no other job. */
export function runsCommands(job?: Pick<Purpose, "tools">): boolean {
  return !job || job.tools === "all";
}

/** Whether a refused row stops a job. */
export function stops({ status, needs = [] }: Row, holds: (need: Condition) => boolean, purpose?: Purpose): boolean {
  if (status !== "refused" || purpose?.asksNoModel) return false;
  return needs.every((need) => holds(need) && (runsCommands(purpose) || !NEEDS_ALL_TOOLS.includes(need)));
}
