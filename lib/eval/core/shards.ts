import { WHOLE } from "../../review/core/job.ts";
import { BadInput } from "../../core/bad_input.ts";
import { compareText, type Document, lookUp } from "../../core/data.ts";
import { type Measurement, readMeasurement } from "./result.ts";

/** One measurement from those of all shards. `absent` describes the files that held nothing. */
export function joinShards(documents: readonly Document[], absent: readonly string[]): Measurement {
  const shards = documents.map(readMeasurement);
  const files = shards.map((measurement, i) => ({ path: documents[i]!.path, measurement }));
  requireSameEval(files);
  requireSameReviewers(files);
  const first = shards[0]!;
  const byName = new Map(shards.flatMap(({ cases }) => cases).map((one) => [one.name, one]));
  const missing = first.suite.selected.filter((name) => !byName.has(name));
  const errors = [
    ...absent,
    ...shards.flatMap(({ errors }) => errors ?? []),
    ...missing.length ? [`a shard is missing, and with it ${missing.join(", ")}`] : [],
  ];
  return {
    ...first,
    shard: WHOLE,
    errors: errors.length ? errors : undefined,
    cases: first.suite.selected.flatMap((name) => byName.get(name) ?? []),
  };
}

interface ShardFile {
  path: string;
  measurement: Measurement;
}

function requireSameEval(files: readonly ShardFile[]): void {
  const first = files[0]!;
  const optionsKey = ({ suite, shard, repeat, judge, scripted }: Measurement): string =>
    JSON.stringify([suite, shard.total, repeat, judge, scripted]);
  const seen = new Set<number>();
  for (const { path, measurement } of files) {
    if (optionsKey(measurement) !== optionsKey(first.measurement)) {
      throw new BadInput(
        `${path} and ${first.path} differ in suite, --filter, --repeat, --judge, --script or number of shards`,
      );
    }
    const { index } = measurement.shard;
    if (seen.has(index)) throw new BadInput(`${path}: shard ${index} is given twice`);
    seen.add(index);
  }
}

/** Figures that mix two sets of reviewers describe neither. A shard in which no review began fits any. */
function requireSameReviewers(files: readonly ShardFile[]): void {
  const [first, ...others] = files.flatMap(({ path, measurement }) => {
    const reviewers = measurement.cases.flatMap(({ runs }) => runs).find((run) => run.reviewers)?.reviewers;
    return reviewers ? { path, reviewers } : [];
  });
  if (!first) return;
  for (const { path, reviewers } of others) {
    const differing = Object.keys({ ...first.reviewers, ...reviewers }).sort(compareText)
      .filter((name) => lookUp(reviewers, name) !== lookUp(first.reviewers, name));
    if (!differing.length) continue;
    throw new BadInput(
      `${path} and ${first.path} differ in the reviewer ${differing.join(", ")}; ` +
        "shards need the same reviewers, models, instructions and --fail-on",
    );
  }
}
