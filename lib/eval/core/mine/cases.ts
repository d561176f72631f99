import type { Place } from "../suite.ts";
import type { Commit, CommitGraph, Pair } from "./commit_graph.ts";
import { isCode } from "./paths.ts";

/** What a commit changes against its first parent. */
export interface Size {
  lines: number;
  paths: string[];
}

export interface Traced extends Pair {
  /** Where the fault is, by the blamed commit's line numbers. */
  places: Place[];
}

export interface MinedCase {
  commit: Commit;
  /** Empty for a clean case. */
  defects: (Place & { fix: Commit })[];
}

const MAX_LINES = 3000;
const MAX_FILES = 200;
/** A longer fix rewrites or removes a feature, and does not say where the fault was. */
const MAX_FIX_LINES = 500;
/** The search for defects in code ends when it has found this many times the wanted cases of any kind. */
const MAX_SURPLUS = 3;
/** How many unblamed commits around each blamed one are measured. */
const NEIGHBOURS = 16;
/** Sizes are alike within this factor, once `SIZE_SLACK` lines are added to both. */
const MAX_SIZE_RATIO = 3;
const SIZE_SLACK = 10;

function isTooLarge({ lines, paths }: Size): boolean {
  return lines > MAX_LINES || paths.length > MAX_FILES;
}

export function canBeTraced({ blamed, fix, kind }: Pair, sizes: Map<string, Size>): boolean {
  const [blamedSize, fixSize] = [sizes.get(blamed.hash)!, sizes.get(fix.hash)!];
  return !isTooLarge(blamedSize) && !isTooLarge(fixSize) && (kind === "revert" || fixSize.lines <= MAX_FIX_LINES);
}

const isInCode = ({ defects }: MinedCase): boolean => defects.some(({ file }) => isCode(file));

/** One case for each blamed commit, those in code first. A place that two fixes touch is one defect. */
export function defectCases(traced: Traced[]): MinedCase[] {
  const cases = new Map<Commit, MinedCase>();
  for (const { blamed, fix, places } of traced) {
    for (const place of places) {
      const defects = cases.get(blamed)?.defects ?? [];
      cases.set(blamed, { commit: blamed, defects });
      if (!defects.some((defect) => overlap(defect, place))) defects.push({ ...place, fix });
    }
  }
  const all = [...cases.values()];
  const inCode = all.filter(isInCode).map(({ commit, defects }) => ({
    commit,
    defects: defects.filter(({ file }) => isCode(file)),
  }));
  return [...inCode, ...all.filter((each) => !isInCode(each))];
}

function overlap(a: Place, b: Place): boolean {
  return a.file === b.file && a.lines[0] <= b.lines[1] && b.lines[0] <= a.lines[1];
}

export function areEnough(cases: MinedCase[], wanted: number): boolean {
  return cases.filter(isInCode).length >= wanted || cases.length >= wanted * MAX_SURPLUS;
}

/** The unblamed commits from about the time of each case, which have had as long to be blamed. */
export function listNeighbours(cases: MinedCase[], graph: CommitGraph): Commit[] {
  const unblamed = graph.unblamed();
  const near = cases.flatMap(({ commit }) => {
    const next = unblamed.findIndex((other) => graph.getPosition(other) > graph.getPosition(commit));
    const start = Math.max(0, (next < 0 ? unblamed.length : next) - NEIGHBOURS / 2);
    return unblamed.slice(start, start + NEIGHBOURS);
  });
  return [...new Set(near)];
}

/** For each case, the candidate that is most like it in size, if any is. Code is matched with code. */
export function cleanCases(cases: MinedCase[], candidates: Commit[], sizes: Map<string, Size>): MinedCase[] {
  const getSize = (commit: Commit): Size => sizes.get(commit.hash)!;
  const free = new Map(
    candidates.filter((commit) => getSize(commit).lines && !isTooLarge(getSize(commit)))
      .map((commit) => [commit, getSize(commit).paths.some(isCode)]),
  );
  return cases.flatMap((each) => {
    let best: { commit: Commit; ratio: number } | undefined;
    for (const [commit, hasCode] of free) {
      const lengths = [commit, each.commit].map((one) => getSize(one).lines + SIZE_SLACK);
      const ratio = Math.max(...lengths) / Math.min(...lengths);
      const isAlike = ratio <= MAX_SIZE_RATIO && (hasCode || !isInCode(each));
      if (isAlike && ratio < (best?.ratio ?? Infinity)) best = { commit, ratio };
    }
    if (!best) return [];
    free.delete(best.commit);
    return [{ commit: best.commit, defects: [] }];
  });
}
