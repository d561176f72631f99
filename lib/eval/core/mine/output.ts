import { brief, plural, printable } from "../../../core/text/plain.ts";
import type { Place } from "../suite.ts";
import { readCommitSubject } from "./blames.ts";
import type { MinedCase } from "./cases.ts";
import { type Commit, short, type Skip, type SkipReason } from "./commit_graph.ts";

export interface Mined {
  cases: MinedCase[];
  skips: Skip[];
  commitCount: number;
  isShallow: boolean;
  /** The limit left some blames unused. */
  hasMore: boolean;
}

const MAX_NOTE_CHARS = 200;
const MAX_EXAMPLES = 3;

const HEADER =
  `# Made by deputy eval --mine. These labels are inferred from commit messages, and nobody has checked them.
# A defect is where a later fix touched the commit that it blames. A clean case is only one that nothing blames.
`;

const REASONS: Record<SkipReason, string> = {
  unknown: "unknown in the history of HEAD",
  ambiguous: "ambiguous, since several commits match",
  root: "a root commit, which has no base to compare with",
  cut: "at the edge of this shallow clone, with no base to compare with",
  unrelated: "not an ancestor of the commit that blames it",
  reapplied: "part of a revert that was itself reverted",
  large: "too large, or fixed by too large a change",
  untraced: "the fix touches no line that its diff shows, or too many places",
};

/** A YAML string on one line, with nothing in it that a terminal would act on. */
function quoted(text: string): string {
  return printable(JSON.stringify(text));
}

/** One fix is one defect, however many places it touches. */
function defectLines(fix: Commit, { file, lines }: Place, others: Place[]): string[] {
  return [
    `      - file: ${quoted(file)} # fixed by ${short(fix)}`,
    `        lines: [${lines.join(", ")}]`,
    `        note: ${quoted(brief(readCommitSubject(fix.message), MAX_NOTE_CHARS))}`,
    ...others.length ? ["        also:"] : [],
    ...others.map(({ file, lines }) => `          - { file: ${quoted(file)}, lines: [${lines.join(", ")}] }`),
  ];
}

export function suiteText(cases: MinedCase[]): string {
  const lines = cases.flatMap(({ commit, defects }) => [
    `  - name: ${defects.length ? "blamed" : "clean"}-${short(commit)}`,
    `    base: "${commit.parents[0]}"${commit.parents.length > 1 ? " # the first parent of a merge" : ""}`,
    `    head: "${commit.hash}"`,
    ...defects.length ? ["    expect:"] : [],
    ...[...new Set(defects.map(({ fix }) => fix))].flatMap((fix) => {
      const [first, ...others] = defects.filter((one) => one.fix === fix);
      return first ? defectLines(fix, first, others) : [];
    }),
  ]);
  return `${HEADER}cases:\n${lines.join("\n")}\n`;
}

/** What was left out, and why. */
export function listMiningWarnings({ skips, isShallow }: Mined): string[] {
  const warnings = Object.entries(REASONS).flatMap(([reason, why]) => {
    const names = [...new Set(skips.filter((skip) => skip.reason === reason).map(({ name }) => name))];
    const examples = names.slice(0, MAX_EXAMPLES).join(", ") + (names.length > MAX_EXAMPLES ? ", …" : "");
    return names.length ? [`skipped ${plural(names.length, "blamed commit")} (${examples}): ${why}`] : [];
  });
  const shallow = 'this is a shallow clone, so older commits are missing; fetch them with "git fetch --unshallow"';
  return isShallow ? [shallow, ...warnings] : warnings;
}

export function summarizeMining({ cases, skips, commitCount, hasMore }: Mined): string {
  const commits = plural(commitCount, "commit");
  if (!cases.length) {
    return skips.length
      ? `no case could be mined from ${commits}: every blamed commit was skipped`
      : `no case could be mined from ${commits}: none blames another, as "Fixes: HASH", "regression from HASH" or a revert does`;
  }
  const clean = cases.filter(({ defects }) => !defects.length).length;
  const counts = `${cases.length - clean} blamed and ${plural(clean, "clean case")}`;
  const advice = hasMore ? "; a higher --limit may find more" : "";
  return `mined ${counts} from ${commits}, with inferred labels${advice}`;
}
