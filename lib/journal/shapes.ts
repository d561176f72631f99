/**
 * Checks a journal's values against the types that they were written from. `scripts/generate_shapes.ts` turns those
 * into the table in `stored_shapes.json`, so no second description of those types is kept by hand.
 */
import { isFields, type KeyPath, lookUp } from "../core/data.ts";
import type { Line } from "../core/runs/history.ts";
import type { Start } from "../core/runs/start.ts";
import TABLE from "./stored_shapes.json" with { type: "json" };

/** The parts of a journal that have a shape. */
export type StoredPart = "start" | "line" | "state" | "outcome";

/** A primitive's name, or the place of a `Compound` in the table. The first there is that of `Stored`. */
export type Shape = "unknown" | "null" | "string" | "number" | "boolean" | number;

export interface Compound {
  /** A list, with the shape of its items. */
  items?: Shape;
  tuple?: Shape[];
  /** An object. `others` is the shape of the values whose keys are in neither table. */
  required?: Record<string, Shape>;
  optional?: Record<string, Shape>;
  others?: Shape;
  /** A union whose members are told apart by the key `tag`. A tag that is not listed passes. */
  tag?: string;
  cases?: Record<string, Shape>;
  /** Any other union. */
  anyOf?: Shape[];
}

/** The path to the first value that does not fit, if there is one. */
type Check = (value: unknown) => KeyPath | undefined;

const HERE: KeyPath = [];

const PRIMITIVES: Record<Exclude<Shape, number>, Check> = {
  unknown: () => undefined,
  null: (value) => value === null ? undefined : HERE,
  string: (value) => typeof value === "string" ? undefined : HERE,
  // JSON stores Infinity as null.
  number: (value) => typeof value === "number" || value === null ? undefined : HERE,
  boolean: (value) => typeof value === "boolean" ? undefined : HERE,
};

const compounds = TABLE as Compound[];
const PARTS = compounds[0]?.required ?? {};
const OUTCOMES = compounds[Number(PARTS.outcome)]?.optional ?? {};
const checks: Check[] = [];

/** The path to the first value in `value` that is missing or of the wrong type. Keys that no type has are ignored. */
export function findMisfit(part: StoredPart, value: unknown): KeyPath | undefined {
  return checkFor(PARTS[part] ?? "unknown")(value);
}

/** `findMisfit` for the lines of one journal, in their order. */
export class LineChecker {
  /** The kind of each request that has no outcome yet. */
  private readonly asked = new Map<string, string>();
  private readonly agents: Set<string>;

  constructor({ earlier }: Start) {
    this.agents = new Set(earlier.map(({ id }) => id));
  }

  findMisfit(line: Line): KeyPath | undefined {
    const misfit = findMisfit("line", line);
    if (misfit) return misfit;
    if (line.type === "agent" && !this.agents.has(line.agent)) {
      // Only an agent's first line holds all of its state.
      this.agents.add(line.agent);
      return findMisfit("state", line.state)?.toSpliced(0, 0, "state");
    }
    if (line.type === "ask") this.asked.set(line.key, String(line.request.kind));
    if (line.type !== "got") return undefined;
    const kind = this.asked.get(line.key) ?? "";
    this.asked.delete(line.key);
    return checkFor(lookUp(OUTCOMES, kind) ?? "unknown")(line.outcome)?.toSpliced(0, 0, "outcome");
  }
}

/** A compound is compiled at its first use, since types may be recursive and most never occur in a journal. */
function checkFor(shape: Shape): Check {
  if (typeof shape === "string") return PRIMITIVES[shape];
  return checks[shape] ?? ((value) => (checks[shape] ??= compile(compounds[shape] ?? {}))(value));
}

function compile({ items, tuple, tag, cases = {}, anyOf, ...fields }: Compound): Check {
  if (items !== undefined) return compileList([], checkFor(items));
  if (tuple) return compileList(tuple.map(checkFor), PRIMITIVES.unknown);
  if (anyOf) return compileUnion(anyOf.map(checkFor));
  if (!tag) return compileObject(fields);
  const byTag = Object.fromEntries(Object.entries(cases).map(([name, shape]) => [name, checkFor(shape)]));
  return (value) => {
    if (!isFields(value)) return HERE;
    const name = value[tag];
    return typeof name === "string" ? lookUp(byTag, name)?.(value) : [tag];
  };
}

function compileList(first: Check[], rest: Check): Check {
  return (value) => {
    if (!Array.isArray(value)) return HERE;
    for (let i = 0; i < Math.max(first.length, value.length); i++) {
      const misfit = (first[i] ?? rest)(value[i]);
      if (misfit) return [i, ...misfit];
    }
  };
}

/** If no member fits, the one that got furthest was probably meant. */
function compileUnion(members: Check[]): Check {
  let [likely] = members;
  return (value) => {
    // The member that fitted last time usually does again.
    if (!likely?.(value)) return undefined;
    let furthest = HERE;
    for (const check of members) {
      const misfit = check(value);
      if (!misfit) return void (likely = check);
      if (misfit.length > furthest.length) furthest = misfit;
    }
    return furthest;
  };
}

function compileObject({ required = {}, optional = {}, others }: Compound): Check {
  const named = { ...required, ...optional };
  const fields = Object.entries(named).map(([key, shape]) => ({
    key,
    check: checkFor(shape),
    isOptional: key in optional,
  }));
  const checkOther = others === undefined ? undefined : checkFor(others);
  return (value) => {
    if (!isFields(value)) return HERE;
    for (const { key, check, isOptional } of fields) {
      const inner = value[key];
      const misfit = isOptional && inner === undefined ? undefined : check(inner);
      if (misfit) return [key, ...misfit];
    }
    if (!checkOther) return undefined;
    for (const key in value) {
      const misfit = Object.hasOwn(named, key) ? undefined : checkOther(value[key]);
      if (misfit) return [key, ...misfit];
    }
  };
}
