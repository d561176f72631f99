import type { Job } from "../runs/start.ts";
import type { Condition, Row } from "./row.ts";

/** What a configuration is read for. Without one, as for `lint`, it may serve any job. */
export interface Purpose {
  kind: Job["kind"];
  hasBudget: boolean;
}

/** Reviewers run no skill and no shell, and spawn nobody. */
const NOT_IN_REVIEW: Condition[] = ["skills", "sandbox", "shell", "delegation"];

/** Only these jobs have agents with a shell, so the sandbox bears on no other. */
export function runsCommands(kind: Job["kind"] = "prompt"): boolean {
  return kind === "prompt" || kind === "send";
}

/** Whether a refused row stops a job. A release only frees an agent, so none stops it. */
export function stops({ status, needs = [] }: Row, holds: (need: Condition) => boolean, purpose?: Purpose): boolean {
  if (status !== "refused" || purpose?.kind === "release") return false;
  const onlyReads = purpose?.kind === "review" || purpose?.kind === "judge";
  return needs.every((need) => holds(need) && !(onlyReads && NOT_IN_REVIEW.includes(need)));
}
