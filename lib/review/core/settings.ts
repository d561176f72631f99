import * as v from "npm:valibot@1.6.0";
import { fields, FILLED_TEXT } from "../../core/documents/shape.ts";
import type { ReviewSettings } from "./policy.ts";
import { SEVERITIES } from "./verdict.ts";
import type { Layer } from "../../core/settings/layer.ts";

const BOOLEAN = v.nullish(v.boolean());

/** The table `deputy.review`. */
export const REVIEW = fields(v.strictObject({
  /** As `--reviewers`. */
  reviewers: v.nullish(v.pipe(v.array(FILLED_TEXT), v.nonEmpty("names nobody"))),
  exclude: v.nullish(v.array(FILLED_TEXT)),
  /** As `--fail-on`. */
  failOn: v.nullish(v.picklist([...SEVERITIES, "none"])),
  /** Skip generated files. */
  skipGenerated: BOOLEAN,
  verify: BOOLEAN,
  /** A change's author may waive its findings. */
  selfWaive: BOOLEAN,
}));

type Table = v.InferOutput<typeof REVIEW>;

/** Exclusions add up. For every other key the strongest layer that sets it wins. */
export function readReviewSettings(layers: readonly Layer[]): ReviewSettings {
  const tables = layers.map(({ settings, origin }) => ({
    table: v.parse(REVIEW, settings.deputy?.review ?? {}),
    origin,
  }));
  const strongest = <K extends keyof Table>(key: K): NonNullable<Table[K]> | undefined =>
    tables.findLast(({ table }) => table[key] != null)?.table[key] ?? undefined;
  const reviewers = tables.flatMap(({ table: { reviewers: value }, origin }) =>
    value ? { value, origin: `${origin(["deputy", "review", "reviewers"])}: deputy.review.reviewers` } : []
  );
  return {
    reviewers: reviewers.at(-1),
    exclude: tables.flatMap(({ table, origin }) =>
      (table.exclude ?? []).map((value, i) => ({
        value,
        origin: `${origin(["deputy", "review", "exclude", i])}: deputy.review.exclude`,
      }))
    ),
    failOn: strongest("failOn"),
    skipGenerated: strongest("skipGenerated"),
    verify: strongest("verify"),
    selfWaive: strongest("selfWaive"),
  };
}
