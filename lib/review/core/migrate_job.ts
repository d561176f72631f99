import { isFields } from "../../core/data.ts";
import type { ShownFile } from "./diff/shown.ts";
import type { ReviewJob } from "./job.ts";

/** How a review's job held the lines of a file until engine 5. */
interface ShownByLine {
  lines: [line: number, digest: string][];
  changed: number[];
}

function isShownByLine(file: unknown): boolean {
  return isFields(file) && Array.isArray(file.lines) && file.lines.every(Array.isArray) && Array.isArray(file.changed);
}

export function migrateJob(job: ReviewJob): ReviewJob {
  if (!Array.isArray(job.shown) || !job.shown.every(isShownByLine)) return job;
  const shown = job.shown.map((file): ShownFile => {
    const { lines, changed, ...rest } = file as unknown as ShownByLine & Pick<ShownFile, "path">;
    return {
      ...rest,
      hunks: lines.map(([line, digests]) => ({ range: [line, line], digests })),
      changed: changed.map((line) => [line, line]),
    };
  });
  return { ...job, shown };
}
