import { finishedRuns, scoreCase, scoreSuite, type TriedCase } from "./score.ts";
import { listDefectPlaces } from "./suite.ts";

const GATED = ["recall", "false_blocks"] as const;
type Gated = typeof GATED[number];

/** A difference this small is floating-point error. */
const EPSILON = 1e-9;

export interface Movement {
  before: number | null;
  after: number | null;
}

/** What differs from an earlier result. The two shares cover only the `compared` cases, on both sides. */
export interface Comparison extends Record<Gated, Movement> {
  tolerance: number;
  /** The shares that got worse by more than the tolerance. */
  regressed: Gated[];
  compared: number;
  changed: ({ name: string; measure: Gated; worse: boolean } & Movement)[];
  /** The cases that were not compared, by reason. */
  added: string[];
  dropped: string[];
  redefined: string[];
  unfinished: string[];
}

/** Whether two cases have the same commits and the same defects, however those are worded or ordered. */
export function isSameCase(a: Omit<TriedCase, "runs">, b: Omit<TriedCase, "runs">): boolean {
  const makeKey = ({ name, base, head, expect }: typeof a): string =>
    JSON.stringify([
      name,
      base,
      head,
      expect.flatMap(listDefectPlaces).map(({ file, lines }) => `${file}:${lines}`).sort(),
    ]);
  return makeKey(a) === makeKey(b);
}

/** `suiteNames` has the whole suite, so that a case which a filter or a shard leaves out is not called dropped. */
export function compare(
  earlier: readonly TriedCase[],
  now: readonly TriedCase[],
  suiteNames: readonly string[],
  tolerance: number,
): Comparison {
  const byName = new Map(earlier.map((one) => [one.name, one]));
  const inSuite = new Set(suiteNames);
  const dropped = earlier.map(({ name }) => name).filter((name) => !inSuite.has(name));
  const apart: Pick<Comparison, "added" | "dropped" | "redefined" | "unfinished"> = {
    added: [],
    dropped,
    redefined: [],
    unfinished: [],
  };
  const pairs: { before: TriedCase; after: TriedCase }[] = [];
  for (const after of now) {
    const before = byName.get(after.name);
    if (!before) apart.added.push(after.name);
    else if (!isSameCase(before, after)) apart.redefined.push(after.name);
    else if (!finishedRuns(before).length || !finishedRuns(after).length) apart.unfinished.push(after.name);
    else pairs.push({ before, after });
  }

  const [before, after] = [scoreSuite(pairs.map(({ before }) => before)), scoreSuite(pairs.map(({ after }) => after))];
  const measureMovement = (measure: Gated): Movement => ({ before: before[measure], after: after[measure] });
  const changed = pairs.flatMap(({ before, after }) => {
    const measure: Gated = after.expect.length ? "recall" : "false_blocks";
    const movement = { before: scoreCase(before)[measure], after: scoreCase(after)[measure] };
    const loss = measureLoss(measure, movement);
    return Math.abs(loss) > EPSILON ? { name: after.name, measure, ...movement, worse: loss > 0 } : [];
  });
  return {
    tolerance,
    regressed: GATED.filter((measure) => measureLoss(measure, measureMovement(measure)) > tolerance + EPSILON),
    compared: pairs.length,
    recall: measureMovement("recall"),
    false_blocks: measureMovement("false_blocks"),
    changed,
    ...apart,
  };
}

/** How much worse a share has become; negative when it has improved. */
function measureLoss(measure: Gated, { before, after }: Movement): number {
  if (before === null || after === null) return 0;
  return measure === "recall" ? before - after : after - before;
}
