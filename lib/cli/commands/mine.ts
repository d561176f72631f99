import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import {
  areEnough,
  canBeTraced,
  cleanCases,
  defectCases,
  listNeighbours,
  type Traced,
} from "../../eval/core/mine/cases.ts";
import { short } from "../../eval/core/mine/commit_graph.ts";
import { listMiningWarnings, type Mined, suiteText, summarizeMining } from "../../eval/core/mine/output.ts";
import { trace } from "../../eval/core/mine/trace.ts";
import { Git } from "../../host/git/git.ts";
import { readCommitGraph, readDiffs, readSizes } from "../../eval/mining.ts";
import type { Io } from "../io.ts";
import { warn } from "../text.ts";

const DEFAULT_LIMIT = 50;
/** How many blames are traced at once. */
const BATCH = 8;

/** `deputy eval --mine`: prints a suite of at most `limit` cases, made from the history of HEAD. */
export async function mine(
  io: Io,
  { limit = DEFAULT_LIMIT, cwd = "." }: { limit?: number; cwd?: string },
): Promise<number> {
  const mined = await mineHistory(new Git(resolve(io.cwd, cwd), io.env), limit);
  for (const warning of listMiningWarnings(mined)) warn(io, warning);
  if (!mined.cases.length) throw new BadInput(summarizeMining(mined));
  io.out(suiteText(mined.cases));
  io.err(`deputy: ${summarizeMining(mined)}\n`);
  return 0;
}

async function mineHistory(git: Git, limit: number): Promise<Mined> {
  const graph = await readCommitGraph(git);
  const { pairs, skips } = graph.pairs();
  const wanted = Math.ceil(limit / 2);
  const traced: Traced[] = [];
  while (pairs.length && !areEnough(defectCases(traced), wanted)) {
    const batch = pairs.splice(0, BATCH);
    const sizes = await readSizes(git, batch.flatMap(({ blamed, fix }) => [blamed, fix]));
    const results = await Promise.all(batch.map(async (pair) => {
      const isLarge = !canBeTraced(pair, sizes);
      return { ...pair, isLarge, places: isLarge ? [] : trace(await readDiffs(git, pair)) };
    }));
    for (const result of results) {
      if (result.places.length) traced.push(result);
      else skips.push({ reason: result.isLarge ? "large" : "untraced", name: short(result.blamed) });
    }
  }
  const found = defectCases(traced);
  const blamed = found.slice(0, wanted);
  const candidates = listNeighbours(blamed, graph);
  const sizes = await readSizes(git, [...blamed.map(({ commit }) => commit), ...candidates]);
  return {
    cases: [...blamed, ...cleanCases(blamed, candidates, sizes)].slice(0, limit),
    skips,
    commitCount: graph.commits.length,
    isShallow: graph.isShallow,
    hasMore: pairs.length > 0 || found.length > wanted,
  };
}
