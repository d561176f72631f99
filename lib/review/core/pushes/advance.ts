// Joins what the reviewers have just said to what they said at earlier pushes.

import * as v from "npm:valibot@1.6.0";
import { REPORTED, type ReviewFinding } from "../findings/findings.ts";
import type { ReviewJob } from "../job.ts";
import { isOpen, isOwn, type KeptFinding, type Progress, type Rejection } from "./progress.ts";
import { findingsToJudge, type JobWithProgress, partsOf, type SentPart } from "./questions.ts";
import { type Evidence, type Judgement, settle } from "../findings/settle.ts";
import { digestAt, linesOfShown } from "../diff/shown.ts";
import { blocks, findingKey } from "../verdict.ts";

/** A reviewer's answer, and what it was given. */
export interface PartAnswer extends Judgement {
  part: SentPart;
  fixed?: readonly string[];
}

type Job = JobWithProgress & Pick<ReviewJob, "reviewers" | "failOn" | "shown">;

/** A finding that is said again in the same words keeps its id. If its line was edited, a waived one does not. */
export function withKnownIds(
  { progress, waived = [], shown = [] }: JobWithProgress & Pick<Job, "shown">,
  answer: Judgement,
): Judgement {
  const isIntact = ({ file, line, anchor }: KeptFinding): boolean =>
    shown.filter(({ path }) => path === file).flatMap(linesOfShown)
      .every(([at, digest]) => at !== line || digest === anchor);
  const open = (progress?.findings ?? []).filter((one) => isOpen(one) && isOwn(one, [answer.reviewer]));
  const findings = answer.findings.map((finding) => {
    if (open.some(({ id }) => id === finding.id)) return finding;
    const known = open.find((one) => isAlike(one, finding) && (!waived.includes(one.id) || isIntact(one)));
    return known ? { ...finding, id: known.id } : finding;
  });
  return { ...answer, findings };
}

/** What still stands of earlier pushes, for `settle`. */
export function earlierEvidence(
  job: Job,
  replies: readonly PartAnswer[],
): Required<Pick<Evidence, "carried" | "fixed" | "refutations">> {
  const earlier = earlierFindings(job, replies);
  const standing = earlier.filter(({ status }) => status !== "fixed");
  return {
    carried: [
      ...standing.map((one) => ({
        reviewer: one.reviewer,
        approve: !(one.rejects && blocks(one, job.failOn)),
        findings: [reported(one)],
      })),
      ...earlierRejections(job, replies).map(({ reviewer }) => ({ reviewer, approve: false, findings: [] })),
    ],
    fixed: earlier.filter(({ status }) => status === "fixed").map(reported),
    refutations: earlier.filter(({ status }) => status === "refuted").map(({ id, note, reason }) => ({
      id,
      note,
      reason,
    })),
  };
}

/** The progress to leave for the next run. `refutations` are all that the verdict rests on. */
export function progressAfter(
  job: Job,
  replies: readonly PartAnswer[],
  refutations: Evidence["refutations"] = [],
): Progress | undefined {
  const { progress, reviewers } = job;
  if (!progress) return undefined;
  return {
    ...progress,
    reviewers: progress.reviewers.map((one) => {
      const read = repliesOf(one.name, replies).flatMap(({ part }) => part.pieces ?? []);
      return { ...one, finished: [...new Set([...one.finished, ...read])] };
    }),
    findings: [
      ...findingsToKeep(job, replies, refutations),
      ...progress.findings.filter((one) => !isOwn(one, reviewers)),
    ],
    rejections: [
      ...earlierRejections(job, replies),
      ...newRejections(job, replies),
      ...progress.rejections.filter((one) => !isOwn(one, reviewers)),
    ],
  };
}

function repliesOf(reviewer: string, replies: readonly PartAnswer[]): PartAnswer[] {
  return replies.filter((reply) => reply.reviewer === reviewer);
}

function isAlike(a: ReviewFinding, b: ReviewFinding): boolean {
  return a.id === b.id || (a.line === b.line && findingKey(a) === findingKey(b));
}

function reported(finding: KeptFinding): ReviewFinding {
  const given = Object.fromEntries(Object.entries(finding).filter(([, value]) => value !== undefined));
  return { ...v.parse(REPORTED, given), id: finding.id, reviewers: [finding.reviewer] };
}

/** The findings that this run took over, now that their reviewers have answered. */
function earlierFindings(job: Job, replies: readonly PartAnswer[]): KeptFinding[] {
  const shown = new Map(
    job.reviewers.map((name) => [
      name,
      partsOf(name, job.parts).map((part) => ({
        findings: new Set(findingsToJudge(job, part, name)),
        reply: repliesOf(name, replies).find((reply) => reply.part === part),
      })),
    ]),
  );
  return (job.progress?.findings ?? []).filter((one) => isOwn(one, job.reviewers)).flatMap((finding) => {
    const { id, reviewer } = finding;
    const repeats = ({ findings }: PartAnswer): boolean => findings.some((one) => isAlike(one, finding));
    // It was set aside for what the code was then, so a new report of it is judged on its own.
    if (!isOpen(finding)) return replies.some(repeats) ? [] : finding;
    const isRepeated = repliesOf(reviewer, replies).some(repeats);
    const answers = shown.get(reviewer)!.filter(({ findings }) => findings.has(finding)).map(({ reply }) => reply);
    if (!isRepeated && answers.some((reply) => reply?.fixed?.includes(id))) {
      return { ...finding, status: "fixed" as const, due: undefined };
    }
    const isJudged = answers.length > 0 && answers.every(Boolean);
    const rejects = finding.rejects || answers.some((reply) => reply?.approve === false) || undefined;
    return { ...finding, rejects, ...isJudged && { due: undefined } };
  });
}

/** A rejection gives way to the reviewer's new answers once it has given them all. */
function earlierRejections({ progress, parts, reviewers }: Job, replies: readonly PartAnswer[]): Rejection[] {
  const hasFinished = (name: string): boolean => repliesOf(name, replies).length === partsOf(name, parts).length;
  return (progress?.rejections ?? []).filter((one) => isOwn(one, reviewers) && !(one.due && hasFinished(one.reviewer)));
}

/** A rejection that a blocking finding accounts for, new or still open, is kept with that finding instead. */
function newRejections(job: Job, replies: readonly PartAnswer[]): Rejection[] {
  return replies.flatMap(({ reviewer, part, approve, findings, fixed = [] }) => {
    const stillOpen = findingsToJudge(job, part, reviewer).filter(({ id }) => !fixed.includes(id));
    if (approve || [...findings, ...stillOpen].some((one) => blocks(one, job.failOn))) return [];
    return { reviewer, files: part.files?.length ? part.files : job.progress!.files.map(({ path }) => path) };
  });
}

/** The findings as they are settled without waivers, once for each of their reviewers. */
function findingsToKeep(job: Job, replies: readonly PartAnswer[], refutations: Evidence["refutations"]): KeptFinding[] {
  const { failOn, shown, progress } = job;
  const earlier = earlierFindings(job, replies);
  const { carried } = earlierEvidence(job, replies);
  const { findings, set_aside } = settle({
    failOn,
    shown,
    answers: replies,
    carried,
    refutations,
    keepApart: job.waived,
  });
  const inChange = new Set(progress!.files.map(({ path }) => path));
  const settled = [...findings.map((one) => ({ ...one, status: undefined, reason: undefined })), ...set_aside];
  const kept = settled.flatMap(({ reviewers = [], in_diff: _, status, reason, ...finding }) =>
    reviewers.map((reviewer): KeptFinding => {
      const old = earlier.find((one) => one.reviewer === reviewer && one.status !== "fixed" && isAlike(one, finding));
      const reports = repliesOf(reviewer, replies).filter((reply) =>
        reply.findings.some((one) => isAlike(one, finding))
      );
      const file = shown?.findLast(({ path }) => path === finding.file);
      const anchor = file && digestAt(file, finding.line);
      return {
        ...finding,
        id: finding.id!,
        reviewer,
        // It goes with the id, which may be that of a finding that this one was merged with.
        anchor: earlier.find(({ id }) => id === finding.id)?.anchor ?? anchor,
        outside: old ? old.outside : !inChange.has(finding.file) || undefined,
        rejects: old?.rejects || reports.some(({ approve }) => !approve) || undefined,
        due: reports.length ? undefined : old?.due,
        ...status === "preexisting" && { preexisting: true },
        ...status === "refuted" && { status, reason },
      };
    })
  );
  return [...kept, ...earlier.filter(({ status }) => status === "fixed")];
}
