// This folder holds the pure side of `deputy eval`. suite.ts reads a suite, score.ts turns reviews into figures,
// baseline.ts compares two results, result.ts builds and reads them, and shards.ts joins them.

import { posix } from "node:path";
import * as v from "npm:valibot@1.6.0";
import type { BadInput } from "../../core/bad_input.ts";
import { type Document, type KeyPath, quote } from "../../core/data.ts";
import { fields, FILLED_TEXT, problemIn, readShape, wholeNumber } from "../../core/documents/shape.ts";

/** The first and last of some lines in a changed file. */
export interface Place {
  file: string;
  lines: [number, number];
}

/** A fault that a change is known to bring in. */
export interface Defect extends Place {
  note: string;
  /** Other places where the same fault shows. A finding at any of them catches it. */
  also?: Place[];
}

export function listDefectPlaces({ file, lines, also = [] }: Defect): Place[] {
  return [{ file, lines }, ...also];
}

/** Two refs of a repository, or two folders and a commit message. Paths are as the suite gives them. */
export type ChangeSource =
  | { kind: "commits"; base: string; head: string; repo?: string }
  | { kind: "folders"; before: string; after: string; message?: string };

export interface Case {
  name: string;
  source: ChangeSource;
  /** Empty for a clean change. */
  expect: Defect[];
  /** The error for a fault in this case, with the line of the key `at`. */
  problem(at: KeyPath, message: string): BadInput;
}

const LINE = v.pipe(
  v.unknown(),
  v.transform((text) => typeof text === "string" && /^\s*\d+\s*$/.test(text) ? Number(text) : text),
  wholeNumber(1),
);
const LINES = v.pipe(
  v.unknown(),
  v.transform((value) => Array.isArray(value) ? value : [value]),
  v.array(LINE),
  v.check((lines) => lines.length === 1 || lines.length === 2, "must be [FIRST, LAST], or one line"),
  v.transform((lines) => [lines[0], lines.at(-1)]),
  v.tuple([v.number(), v.number()]),
  v.check(([first, last]) => first <= last, "must not end before it starts"),
);
const FILE = v.pipe(
  v.string(),
  v.check((file) => !!file.trim(), "must not be empty"),
  v.transform((file) => posix.normalize(file)),
  v.check((file) => !/^(\/|\.\.(\/|$))/.test(file), "must be a path from the repository's root"),
);
const PLACE = { file: FILE, lines: LINES };
const DEFECT = fields(v.strictObject({
  ...PLACE,
  note: v.optional(v.pipe(v.string(), v.trim()), ""),
  also: v.optional(v.array(fields(v.strictObject(PLACE)), "must be a list of places, each with file and lines")),
}));
const CASE = fields(v.strictObject({
  name: FILLED_TEXT,
  repo: v.optional(FILLED_TEXT),
  base: v.optional(FILLED_TEXT),
  head: v.optional(FILLED_TEXT),
  before: v.optional(FILLED_TEXT),
  after: v.optional(FILLED_TEXT),
  message: v.optional(FILLED_TEXT),
  expect: v.optional(v.array(DEFECT, "must be a list of defects; leave it out for a clean change"), []),
}));
const SUITE = fields(v.strictObject({
  repo: v.optional(FILLED_TEXT),
  cases: v.pipe(v.array(CASE, "must be a list of cases"), v.nonEmpty("must hold at least one case")),
}));

/** The cases of a suite. All scalars of `document` must be text, so that the commit 1234e56 is not taken for a number. */
export function readSuite(document: Document): Case[] {
  const suite = readShape(SUITE, document);
  const names = new Set<string>();
  return suite.cases.map((given, index) => {
    const problem: Case["problem"] = (at, message) => problemIn(document, { at: ["cases", index, ...at], message });
    if (names.has(given.name)) throw problem(["name"], `is ${quote(given.name)}, as an earlier case's is`);
    names.add(given.name);
    return { name: given.name, source: readChangeSource(given, suite.repo, problem), expect: given.expect, problem };
  });
}

function readChangeSource(
  given: v.InferOutput<typeof CASE>,
  repo: string | undefined,
  problem: Case["problem"],
): ChangeSource {
  const required = (key: "base" | "head" | "before" | "after"): string => {
    const value = given[key];
    if (value === undefined) throw problem([key], "is missing; a case has base and head, or before and after");
    return value;
  };
  const hasFolders = given.before !== undefined || given.after !== undefined;
  const stray = (hasFolders ? ["base", "head", "repo"] as const : ["message"] as const).find((key) => given[key]);
  if (stray) throw problem([stray], `does not go with ${hasFolders ? "before and after" : "base and head"}`);
  return hasFolders
    ? { kind: "folders", before: required("before"), after: required("after"), message: given.message }
    : { kind: "commits", base: required("base"), head: required("head"), repo: given.repo ?? repo };
}
