import * as v from "npm:valibot@1.6.0";
import { fields, FILLED_TEXT } from "../../core/documents/shape.ts";
import type { ReviewSettings } from "./policy.ts";
import { SEVERITIES } from "./verdict.ts";
import type { Layer } from "../../core/settings/layer.ts";

const BOOLEAN = v.nullish(v.boolean());

/** The table `deputy.review`. */
export const REVIEW = fields(v.strictObject({
  reviewers: v.nullish(v.pipe(v.array(FILLED_TEXT), v.nonEmpty("names nobody"))),
  exclude: v.nullish(v.array(FILLED_TEXT)),
  failOn: v.nullish(v.picklist([...SEVERITIES, "none"])),
  skipGenerated: BOOLEAN,
  verify: BOOLEAN,
  selfWaive: BOOLEAN,
}));

type Table = v.InferOutput<typeof REVIEW>;

/** Exclusions add up. For every other key the strongest layer that sets it wins. */
export function reviewSettingsOf(layers: readonly Layer[]): ReviewSettings {
  const layerOf = (key: keyof Table): Layer | undefined =>
    layers.findLast(({ settings }) => settings.deputy?.review?.[key] != null);
  const valueOf = <K extends keyof Table>(key: K): NonNullable<Table[K]> | undefined =>
    layerOf(key)?.settings.deputy?.review?.[key] ?? undefined;
  const reviewers = valueOf("reviewers");
  return {
    reviewers: reviewers && {
      value: reviewers,
      origin: `${layerOf("reviewers")!.origin(["deputy", "review", "reviewers"])}: deputy.review.reviewers`,
    },
    exclude: layers.flatMap(({ settings, origin }) =>
      (settings.deputy?.review?.exclude ?? []).map((value, i) => ({
        value,
        origin: `${origin(["deputy", "review", "exclude", i])}: deputy.review.exclude`,
      }))
    ),
    failOn: valueOf("failOn"),
    skipGenerated: valueOf("skipGenerated"),
    verify: valueOf("verify"),
    selfWaive: valueOf("selfWaive"),
  };
}
