/** This folder parses a user's JSON and YAML, and names the place of each problem. This file checks their shape. */
import * as v from "npm:valibot@1.6.0";
import { BadInput } from "../bad_input.ts";
import { type Document, isFields, type KeyPath, quote } from "../data.ts";

/** What is wrong with a value, and where inside it. */
export interface Problem {
  at: KeyPath;
  message: string;
}

/** A JSON object. Valibot's own object schemas also accept arrays. */
export function fields<S extends v.GenericSchema>(schema: S): v.GenericSchema<unknown, v.InferOutput<S>> {
  return v.pipe(v.unknown(), v.check(isFields, (issue) => `must be an object, not ${quote(issue.input)}`), schema);
}

/** Text that is not blank, without the white space around it. */
export const FILLED_TEXT = v.pipe(v.string(), v.trim(), v.nonEmpty("must not be empty"));

export function wholeNumber(min: number): v.GenericSchema<unknown, number> {
  const fits = (value: unknown): boolean => typeof value === "number" && Number.isSafeInteger(value) && value >= min;
  return v.custom<number>(fits, (issue) => `must be a whole number of at least ${min}, not ${quote(issue.input)}`);
}

/** The value as `schema` reads it, or the first mismatch. */
export function matchShape<T>(schema: v.GenericSchema<unknown, T>, value: unknown): { value: T } | Problem {
  const result = v.safeParse(schema, value, { abortEarly: true, message: describe });
  if (result.success) return { value: result.output };
  const [issue] = result.issues;
  return {
    at: issue.path?.map(({ key }) => typeof key === "number" ? key : String(key)) ?? [],
    message: issue.message,
  };
}

/** The document's value as `schema` reads it. Throws `BadInput` with the line of the first mismatch. */
export function readShape<T>(schema: v.GenericSchema<unknown, T>, document: Document): T {
  const result = matchShape(schema, document.value);
  if ("value" in result) return result.value;
  throw problemIn(document, result);
}

/** Throws `BadInput` unless the argument or option called `name` fits `schema`. */
export function requireShape(name: string, schema: v.GenericSchema, value: unknown): void {
  const checked = matchShape(schema, value);
  if (!("value" in checked)) throw problemInArgument(name, checked);
}

/** The error to throw for a problem in a value that a program gave, which has no file or line. */
export function problemInArgument(name: string, { at, message }: Problem): BadInput {
  return new BadInput(`${[name, ...at].join(".")} ${message}`);
}

/** The error to throw for a problem, with its file and line. */
export function problemIn(document: Document, { at, message }: Problem): BadInput {
  return new BadInput(`${document.path}:${document.lineOf(at)}: ${at.length ? at.join(".") : "the file"} ${message}`);
}

function describe(issue: v.BaseIssue<unknown>): string {
  if (issue.expected === "never") return "is not a known key";
  if (issue.input === undefined) return "is missing";
  return `must be ${issue.expected ?? issue.type}, not ${quote(issue.input)}`;
}
