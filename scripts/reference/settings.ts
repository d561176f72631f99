/** The reference's settings: the keys and comments of the schemas, and the defaults that a run gets with no file. */
import { mergeLayers } from "../../lib/core/settings/merge.ts";
import { namesWith } from "../../lib/core/support/row.ts";
import { SETTINGS_ROWS } from "../../lib/core/support/settings.ts";
import { resolveReviewPolicy } from "../../lib/review/core/policy.ts";
import { type Member, parseSource, readMembers } from "./comments.ts";
import { formatMembers } from "./lists.ts";

const { config: { features }, cleanupPeriodDays } = mergeLayers([], {});
const review = resolveReviewPolicy({});
const DEFAULTS: Record<string, unknown> = {
  cleanupPeriodDays,
  "actor-contract.models": features.actorContractModels,
  "cc-handoff.enabled": features.handoffs,
  "cc-handoff.threshold-chars": features.handoffThreshold,
  "deputy.childInstructions": features.childInstructions,
  "deputy.backgroundByDefault": features.backgroundByDefault,
  "deputy.review.reviewers": review.reviewers.value,
  "deputy.review.failOn": review.failOn,
  "deputy.review.skipGenerated": review.skipGenerated,
  "deputy.review.selfWaive": review.selfWaive,
};

/** Each key of the schemas, by its whole dotted name. */
function readKeys(): Member[] {
  const schema = parseSource("lib/core/settings/schema.ts");
  const under = (table: string, members: Member[]): Member[] =>
    members.map(({ name, comment }) => ({ name: `${table}.${name}`, comment }));
  return [
    ...readMembers(schema, "SETTINGS"),
    ...["permissions", "actor-contract", "cc-handoff"].flatMap((key) =>
      under(key, readMembers(schema, "SETTINGS", key))
    ),
    ...under("sandbox", readMembers(parseSource("lib/core/settings/sandbox.ts"), "SANDBOX")),
    ...under("deputy", readMembers(schema, "DEPUTY_SETTINGS")),
    ...under("deputy.review", readMembers(parseSource("lib/review/core/settings.ts"), "REVIEW")),
  ];
}

export function formatSettings(): string {
  const comments = new Map(readKeys().map(({ name, comment }) => [name, comment]));
  const names = [...new Set([...comments.keys(), ...namesWith("honoured", SETTINGS_ROWS)])];
  const keys = names.filter((name) => !names.some((other) => other.startsWith(`${name}.`))).map((name) => {
    const fallback = DEFAULTS[name] ? ` Default: \`${JSON.stringify(DEFAULTS[name])}\`.` : "";
    return { name, comment: (comments.get(name) ?? "") + fallback };
  });
  const isOwn = ({ name }: Member): boolean => !SETTINGS_ROWS[name];
  return [
    formatMembers(keys.filter((key) => !isOwn(key)), "As in Claude Code:"),
    "These keys are not Claude Code's:",
    formatMembers(keys.filter(isOwn)),
  ].join("\n\n");
}
