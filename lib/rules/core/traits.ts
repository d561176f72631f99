/** Compares the parts of two configurations that no call shows, such as servers, endpoints and the sandbox. */
import { compareText, distinct, type Fields, isFields } from "../../core/data.ts";
import { parsePlace, type RulesRow } from "./answer.ts";
import { digestText } from "../../core/text/digest.ts";

/** One thing that a configuration opens or restricts. */
export interface Trait {
  /** Such as `MCP server db` or `sandbox.network.allowedDomains`. */
  subject: string;
  /** What is printed after the subject. It holds no secret. */
  shown?: string;
  /** Equal for two of one subject that mean the same. Without one, `fields` or `shown` serves. */
  key?: string;
  /** The fields of a table, so that a change can be named without their values. */
  fields?: Fields;
  /** Whether it includes the trait of its subject with that key, as `*.example.com` includes `a.example.com`. */
  includes?(key: string): boolean;
  /** To lose it is wider. Otherwise, to gain it is. */
  restricts?: boolean;
  /** What it does cannot be told, so to lose it is wider too. */
  isOpaque?: boolean;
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
  const describeGain = ({ subject, shown, fields = {} }: Trait): string => {
    const old = lost.find((one) => one.subject === subject && one.isSingle);
    if (!old) return "added";
    if (old.shown && old.shown !== shown) return `replaces ${old.shown}`;
    const names = Object.keys({ ...old.fields, ...fields })
      .filter((name) => writeSorted(old.fields?.[name]) !== writeSorted(fields[name]));
    return names.length ? `changed in ${names.join(", ")}` : "changed";
  };
  return [
    ...joinBySubject(gained, describeGain, false),
    ...joinBySubject(lost.filter((trait) => !isReplaced(trait)), () => "removed", true),
  ];
}

/** Equal for two values that differ only in the order of their keys. */
function writeSorted(value: unknown): string {
  return JSON.stringify(
    value,
    (_, inner) =>
      isFields(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => compareText(a, b))) : inner,
  );
}

function getKey({ key, fields, shown = "" }: Trait): string {
  return key ?? (fields ? writeSorted(fields) : shown);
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
      isWider: !!first.isOpaque || !!first.restricts === isGone,
      subject: [first.subject, group.flatMap(({ shown }) => shown || []).join(", ")].filter(Boolean).join(": "),
      reason: describe(first),
      origin: first.origin,
      isGone,
      key: group.map(getKey).join("\0"),
    }))
  );
}

export function digest(text: string): string {
  return digestText(text, 16);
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
