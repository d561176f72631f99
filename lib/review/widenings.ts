/** Turns what `rules diff` says of a change into findings. */
import { BadInput } from "../core/bad_input.ts";
import { distinct } from "../core/data.ts";
import { warn } from "../run/context.ts";
import type { RulesRow } from "../rules/core/answer.ts";
import { diffSides, loadSide, type Side } from "../rules/diff.ts";
import type { FileChange } from "./core/diff/diff.ts";
import { isChanged, isOnNewSide } from "./core/diff/hunk.ts";
import { findingId, lineDigest } from "./core/findings/ids.ts";
import { OWN_REVIEWER } from "./core/findings/settle.ts";
import type { TrackedFinding } from "./core/pushes/progress.ts";
import { withChangedCommit } from "./git/changed_commit.ts";
import type { JobInputs } from "./make_job.ts";

interface ConfigChange {
  /** The commit that the change is made to. */
  base: string;
  /** Where a finding goes whose cause is no line of the project. */
  touched: FileChange;
  scripts: readonly FileChange[];
  /** Another finding already says that the changed configuration cannot be loaded. */
  isBroken: boolean;
}

/** A minor finding for each thing that an agent may do after the change and could not before. */
export async function findWidenings(inputs: JobInputs, given: ConfigChange): Promise<TrackedFinding[]> {
  const { request, context, loaded: { root, secrets }, change: { files } } = inputs;
  const { base, touched, scripts, isBroken } = given;
  // A reviewer's own mode would hide what the change allows in every other run.
  const options = { ...request.options, permissionMode: undefined };
  const changed = { base, files, isPatch: !!request.patch, scripts };
  const rows = await withChangedCommit(changed, root, context.env, async (commit, env) => {
    const load = (commit: string): Promise<Side | BadInput> =>
      loadSide(
        { kind: "ref", ref: commit, commit, reason: "--base" },
        { sources: request.sources, options, env, jobKinds: context.jobKinds },
      ).catch((error) => error instanceof BadInput ? error : Promise.reject(error));
    const [before, after] = [await load(base), await load(commit)];
    if (before instanceof BadInput) {
      warn(context, `what this change lets agents do is not compared, as the base has a fault: ${before.message}`);
      return [];
    }
    if (!(after instanceof BadInput)) return await diffSides(before, after, "the base");
    const reason = `cannot be loaded to compare it: ${after.message}`;
    return isBroken ? [] : [{ kind: "wider", call: "its configuration", reason, fails: true }];
  });
  const findings = rows.filter(({ fails }) => fails).map((row): TrackedFinding => {
    const { chain, call, reason, details } = row;
    const what = `${chain ? `${chain} may now call ` : ""}${call}; ${reason.replaceAll(`${root}/`, "")}`;
    const note = secrets.redact(`This change widens what agents may do: ${what}`);
    const { file, line } = placeRow(row, files, touched);
    // A waiver holds while lines move, and ends when the widening becomes another.
    const digest = lineDigest(`${note.replace(/:\d+/g, "")} ${details?.digest ?? ""}`);
    const id = findingId(OWN_REVIEWER, file, { digest, occurrence: 0 });
    return { file, line, severity: "minor", note, reviewer: OWN_REVIEWER, stood_at: [], id };
  });
  return distinct(findings, ({ id }) => id);
}

/** The changed line that is the cause. For what was removed, that is the line which now stands in its place. */
function placeRow(
  { place, details }: RulesRow,
  files: readonly FileChange[],
  touched: FileChange,
): { file: string; line: number } {
  const own = files.find(({ path, oldPath }) => path === place?.path || oldPath === place?.path);
  const { path, hunks } = own ?? touched;
  const lines = hunks.flatMap(({ lines }) => lines);
  const changed = lines.filter(isChanged);
  const line = own && place ? place.line : 1;
  const added = details?.place_at_base
    ? []
    : changed.filter(({ kind, newLine }) => kind === "added" && newLine === line);
  const removed = changed.filter(({ kind, oldLine }) => kind === "removed" && oldLine === line);
  // An entry may span lines, of which a later one changed.
  const later = changed.filter(({ oldLine, newLine }) => (details?.place_at_base ? oldLine : newLine) >= line);
  const cause = added[0] ?? removed[0] ?? later[0] ?? changed.at(-1);
  return { file: path, line: Math.max(1, Math.min(cause?.newLine ?? 1, lines.findLast(isOnNewSide)?.newLine ?? 1)) };
}
