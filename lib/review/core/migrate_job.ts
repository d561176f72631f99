import { isFields } from "../../core/data.ts";
import { readShape } from "../../core/documents/shape.ts";
import type { ShownFile } from "./diff/shown.ts";
import { OWN_REVIEWER } from "./findings/settle.ts";
import type { ReviewFinding } from "./findings/findings.ts";
import type { Part, ReviewJob, Shard } from "./job.ts";
import { digestView } from "./pushes/digests.ts";
import { STORED_PROGRESS } from "./pushes/migrate.ts";
import type { Progress } from "./pushes/progress.ts";
import type { Push } from "./pushes/plan.ts";

/** How a review's job held the lines of a file until engine 5. */
interface ShownByLine extends Pick<ShownFile, "path"> {
  lines: [line: number, digest: string][];
  changed: number[];
}

function isShownByLine(file: unknown): file is ShownByLine {
  return isFields(file) && Array.isArray(file.lines) && file.lines.every(Array.isArray) && Array.isArray(file.changed);
}

/** What a journal of any engine has of a job. */
export type StoredReviewJob =
  & Pick<ReviewJob, "kind" | "reviewers" | "failOn" | "totalParts" | "shard" | "digest" | "skipped" | "extents">
  & {
    parts: (Pick<Part, "index" | "diff"> & Partial<Part>)[];
  }
  & Partial<Omit<ReviewJob, "parts" | "shown">>
  & {
    shown?: unknown[];
    /** These two were stored in place of `push` until engine 8. */
    progress?: unknown;
    ownFindings?: ReviewFinding[];
  };

export function migrateJob({ progress, ownFindings = [], shown = [], ...job }: StoredReviewJob): ReviewJob {
  const firstFile = Object.keys(job.extents)[0] ?? ".";
  return {
    ownParts: [...new Set(job.parts.map(({ index }) => index))],
    ...{ unreadable: [], waivers: [], waived: [], refused: [], replies: [], news: [] },
    ...job,
    shown: shown.map(migrateShown),
    parts: job.parts.map((part) => (
      {
        reviewers: job.reviewers,
        files: [],
        sizes: [],
        pieces: [],
        firstChange: { file: part.files?.[0] ?? firstFile, line: 1 },
        ...part,
      }
    )),
    push: job.push ?? migratePush(progress, ownFindings, job.shard),
  };
}

function migrateShown(file: unknown): ShownFile {
  if (!isShownByLine(file)) return file as ShownFile;
  const { lines, changed, ...rest } = file;
  return {
    ...rest,
    hunks: lines.map(([line, digests]) => ({ range: [line, line], digests })),
    changed: changed.map((line) => [line, line]),
  };
}

function migratePush(stored: unknown, ownFindings: readonly ReviewFinding[], shard: Shard): Push {
  const empty: Progress = { format: 2, shard, files: [], reviewers: [], findings: [], outlines: [] };
  const progress = stored
    ? readShape(STORED_PROGRESS, { path: "the journal's job", value: stored, lineOf: () => 1 })
    : empty;
  const own = ownFindings.map(({ id = "", ...one }) => ({ ...one, id, reviewer: OWN_REVIEWER, stood_at: [] }));
  const views = progress.reviewers.flatMap(({ name, setup, last }) =>
    last ? { name, view: digestView(setup, last.change), last } : []
  );
  return { progress: { ...progress, findings: [...progress.findings, ...own] }, files: progress.files, views };
}
