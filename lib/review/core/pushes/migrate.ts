/** Reads the progress that any release stored. */
import * as v from "npm:valibot@1.6.0";
import { makeRejection, OWN_REVIEWER } from "../findings/settle.ts";
import { findingId, unknownAnchor } from "../findings/ids.ts";
import { digestView } from "./digests.ts";
import { isFields } from "../../../core/data.ts";
import { LINE } from "../findings/findings.ts";
import { PROGRESS, type Progress, TRACKED_FINDING, type TrackedFinding } from "./progress.ts";

const FLAG = v.optional(v.boolean());
const REMARK = { reviewer: v.string(), due: FLAG, shard: TRACKED_FINDING.entries.shard };

/** What 0.2 stored. It kept an `approve: false` with no finding, and deputy's own findings, in lists of their own. */
const FORMAT_1 = v.object({
  ...v.pick(PROGRESS, ["shard", "pull_request"]).entries,
  format: v.literal(1),
  files: v.array(
    v.object({ path: v.string(), old_path: v.optional(v.string()), digest: v.string(), starts: v.array(v.number()) }),
  ),
  reviewers: v.array(
    v.object({ name: v.string(), setup: v.string(), change: v.string(), finished: v.array(v.string()) }),
  ),
  findings: v.array(v.object({ ...v.omit(TRACKED_FINDING, ["stood_at"]).entries, ...REMARK, rejects: FLAG })),
  rejections: v.array(v.object({ ...REMARK, files: v.array(v.string()) })),
  leaks: v.optional(
    v.array(v.object({ id: v.string(), file: v.string(), line: LINE, note: v.string(), fixed: FLAG })),
    [],
  ),
});

export const STORED_PROGRESS: v.GenericSchema<unknown, Progress> = v.lazy((given) =>
  isFields(given) && given.format === 1 ? v.pipe(FORMAT_1, v.transform(migrateFormat1)) : PROGRESS
);

function migrateFormat1(old: v.InferOutput<typeof FORMAT_1>): Progress {
  const views = new Map(old.reviewers.map(({ name, setup, change }) => [name, digestView(setup, change)]));
  const listViews = (reviewer: string, isDue?: boolean): string[] => isDue ? [] : [views.get(reviewer) ?? ""];
  const findings = old.findings.map(({ due, rejects: _, preexisting, ...one }): TrackedFinding => (
    one.status === "fixed"
      ? { ...one, stood_at: [], fixed_at: views.get(one.reviewer) }
      : { ...one, ...preexisting && { status: "preexisting" }, stood_at: listViews(one.reviewer, due) }
  ));
  const rejections = old.rejections.map(({ reviewer, due, shard, files: [file = "."] }): TrackedFinding => {
    const line = old.files.find(({ path }) => path === file)?.starts[0] || 1;
    const id = findingId(reviewer, file, unknownAnchor(line));
    // The threshold that it blocked at was not stored.
    return { ...makeRejection({ file, line }, "critical"), id, reviewer, shard, stood_at: listViews(reviewer, due) };
  });
  const leaks = old.leaks.filter(({ fixed }) => !fixed).map(({ id, file, line, note }): TrackedFinding => (
    { id, file, line, note, severity: "critical", reviewer: OWN_REVIEWER, stood_at: [] }
  ));
  return {
    format: 2,
    shard: old.shard,
    pull_request: old.pull_request,
    files: old.files.map(({ starts: _, ...file }) => file),
    reviewers: old.reviewers.map(({ change, ...state }) => ({ ...state, last: { change, files: change } })),
    findings: [...findings, ...rejections, ...leaks],
    outlines: [],
  };
}
