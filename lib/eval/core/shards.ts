import { WHOLE } from "../../review/core/job.ts";
import { BadInput } from "../../core/bad_input.ts";
import { compareText, type Document, lookUp } from "../../core/data.ts";
import { type Measurement, readMeasurement } from "./result.ts";

/** One measurement from those of all shards. `absent` describes the files that held nothing. */
export function joinShards(documents: readonly Document[], absent: readonly string[]): Measurement {
  const files = documents.map((document) => ({ path: document.path, measurement: readMeasurement(document) }));
  const [firstFile] = files;
  if (!firstFile) throw new BadInput("there is no shard to merge");
  requireSameEval(files, firstFile);
  requireSameReviewers(files);
  const first = firstFile.measurement;
  const shards = files.map(({ measurement }) => measurement);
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

function requireSameEval(files: readonly ShardFile[], first: ShardFile): void {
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

/** Scores from different reviewers must not be mixed. A shard in which no review began is not checked. */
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
