/** Compares the parts of two configurations that no call shows, such as servers, endpoints and the sandbox. */
import { createHash } from "node:crypto";
import { distinct } from "../../core/data.ts";
import { parsePlace, type RulesRow } from "./answer.ts";

/** One thing that a configuration opens or restricts. */
export interface Trait {
  /** Such as `MCP server db` or `sandbox.network.allowedDomains`. */
  subject: string;
  /** What is printed after the subject. It holds no secret. */
  shown?: string;
  /** Equal for two of one subject that mean the same. Without one, `shown` serves. */
  key?: string;
  /** Whether it includes the trait of its subject with that key, as `*.example.com` includes `a.example.com`. */
  includes?(key: string): boolean;
  /** To lose it is wider. Otherwise, to gain it is. */
  restricts?: boolean;
  /** What it restricts, such as `agent fixer`. It is compared only if both sides have that. */
  owner?: string;
  /** Its subject has one value, so another value is a change of it. */
  isSingle?: boolean;
  origin: string;
}

/** A difference between the two sides. */
export interface Difference {
  isWider: boolean;
  subject: string;
  reason: string;
  origin: string;
  /** `origin` is a line of the earlier side. */
  isGone?: boolean;
  /** What the subject has become, where `subject` and `reason` do not say it all. */
  key?: string;
}

/** `owners` are those that both sides have. */
export function diffTraits(before: Trait[], after: Trait[], owners: ReadonlySet<string>): Difference[] {
  const [lost, gained] = [listUnmatched(before, after, owners), listUnmatched(after, before, owners)];
  const isReplaced = ({ subject, isSingle }: Trait): boolean =>
    !!isSingle && gained.some((one) => one.subject === subject);
  const describeGain = ({ subject, shown }: Trait): string => {
    const old = lost.find((one) => one.subject === subject && one.isSingle);
    return !old ? "added" : old.shown && old.shown !== shown ? `replaces ${old.shown}` : "changed";
  };
  return [
    ...joinBySubject(gained, describeGain, false),
    ...joinBySubject(lost.filter((trait) => !isReplaced(trait)), () => "removed", true),
  ];
}

function getKey({ key, shown }: Trait): string {
  return key ?? shown ?? "";
}

function listUnmatched(traits: Trait[], others: Trait[], owners: ReadonlySet<string>): Trait[] {
  const bySubject = Map.groupBy(others, ({ subject }) => subject);
  return distinct(traits, (trait) => `${trait.subject}\0${getKey(trait)}`).filter((trait) =>
    (!trait.owner || owners.has(trait.owner)) &&
    !bySubject.get(trait.subject)?.some((other) => getKey(other) === getKey(trait) || other.includes?.(getKey(trait)))
  );
}

function joinBySubject(traits: Trait[], describe: (trait: Trait) => string, isGone: boolean): Difference[] {
  return [...Map.groupBy(traits, ({ subject }) => subject).values()].flatMap((group) =>
    group.slice(0, 1).map((first) => ({
      isWider: !!first.restricts === isGone,
      subject: [first.subject, group.flatMap(({ shown }) => shown || []).join(", ")].filter(Boolean).join(": "),
      reason: describe(first),
      origin: first.origin,
      isGone,
      key: group.map(getKey).join("\0"),
    }))
  );
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** `base` names the earlier side. */
export function toRow(difference: Difference, root: string, base: string, redact: (text: string) => string): RulesRow {
  const { isWider, subject, reason, origin, isGone, key } = difference;
  return {
    kind: isWider ? "wider" : "narrower",
    call: redact(subject),
    reason: redact(`${reason} (${origin}${isGone ? ` at ${base}` : ""})`),
    place: parsePlace(origin, root),
    fails: isWider,
    details: { ...isGone && { place_at_base: true }, ...key && { digest: digest(redact(key).replaceAll(root, "")) } },
  };
}
