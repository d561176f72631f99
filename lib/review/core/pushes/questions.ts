// Which of its open findings a reviewer is asked to judge again, and with which part.

import type { Part, ReviewJob } from "../job.ts";
import { isOpen, isOwn, type KeptFinding } from "./progress.ts";

/** What the job says of earlier pushes. */
export type JobWithProgress = Pick<ReviewJob, "progress" | "waived"> & { parts: readonly SentPart[] };

/** Who is sent what of a part. */
export type SentPart = Pick<Part, "reviewers" | "files" | "pieces">;

/**
 * The open findings that a reviewer is shown with one of the job's parts, and so may call fixed. A finding goes with its
 * file. If that is not sent, the fix may be anywhere, and it goes with every part.
 */
export function findingsToJudge(
  { progress, parts, waived = [] }: JobWithProgress,
  part: SentPart,
  reviewer: string,
): KeptFinding[] {
  const due = (progress?.findings ?? [])
    .filter((one) => one.due && isOpen(one) && isOwn(one, [reviewer]) && !waived.includes(one.id));
  if (!due.length) return [];
  const sent = new Set(partsOf(reviewer, parts).flatMap(({ files = [] }) => files));
  return due.filter(({ file }) => !sent.has(file) || part.files?.includes(file));
}

export function partsOf(reviewer: string, parts: readonly SentPart[]): SentPart[] {
  return parts.filter(({ reviewers }) => reviewers?.includes(reviewer));
}

/** Adds a part with no diff for the reviewers that have nothing to read, but open findings to judge. */
export function withQuestions<Job extends JobWithProgress & Pick<ReviewJob, "reviewers" | "ownParts">>(job: Job): Job {
  const reviewers = job.reviewers.filter((name) =>
    !partsOf(name, job.parts).length && findingsToJudge(job, {}, name).length
  );
  if (!reviewers.length) return job;
  const question: Part = { index: job.ownParts?.[0] ?? 1, diff: "", reviewers, files: [] };
  return { ...job, parts: [...job.parts, question] };
}
