import { compileSchema, draft07, draft2020, type JsonError, type SchemaNode } from "npm:json-schema-library@11.6.2";
import { messageOf } from "./bad_input.ts";
import { type Fields, isFields, isTooDeep, type KeyPath, MAX_NESTING, quote } from "./data.ts";
import type { JsonSchema } from "./output.ts";
import type { Problem } from "./shape.ts";

/** One way in which a value misses its schema. */
export interface Violation {
  /** A JSON pointer; empty for the whole value. */
  pointer: string;
  message: string;
}

const DRAFTS = /^https?:\/\/json-schema\.org\/(draft-07|draft\/2020-12)\/schema#?$/;
const TYPES = ["null", "boolean", "object", "array", "number", "string", "integer"];
const HOLDS_DATA = new Set(["const", "enum", "default", "examples"]);
const HOLDS_NAMES = new Set(["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"]);

type Compiled = ReturnType<typeof compileSchema>;

const compiled = new WeakMap<Fields, Compiled>();

function compile(schema: JsonSchema): Compiled {
  const build = (): Compiled => {
    // The library writes into the schema that it is given.
    const copy = structuredClone(schema);
    const isDraft07 = isFields(copy) && String(copy.$schema).includes("draft-07");
    return compileSchema(copy, { drafts: [isDraft07 ? draft07 : draft2020], formatAssertion: false });
  };
  if (typeof schema === "boolean") return build();
  if (!compiled.has(schema)) compiled.set(schema, build());
  return compiled.get(schema)!;
}

/** Why `schema` is not a usable JSON Schema (draft 2020-12 or draft-07, local `$ref` only), if it is not. */
export function schemaProblem(schema: unknown): Problem | undefined {
  if (typeof schema === "boolean") return undefined;
  if (!isFields(schema)) return { at: [], message: `must be a JSON Schema object, not ${quote(schema)}` };
  if (isTooDeep(schema)) return { at: [], message: `is nested more than ${MAX_NESTING} levels deep` };
  if (schema.$schema !== undefined && !DRAFTS.test(String(schema.$schema))) {
    return { at: ["$schema"], message: `must name draft 2020-12 or draft-07, not ${quote(schema.$schema)}` };
  }
  try {
    const root = compile(schema);
    const [error] = root.schemaErrors ?? [];
    if (error) return { at: keysOf(error.data.pointer), message: `is invalid: ${error.message}` };
    return keywordProblem(schema, [], root) ?? loopProblem(root);
  } catch (error) {
    return { at: [], message: `is invalid: ${messageOf(error)}` };
  }
}

/** Every violation of `schema` by `value`; none when it is valid. Never fetches a `$ref`. */
export function validate(schema: JsonSchema, value: unknown): Violation[] {
  if (isTooDeep(value)) return [{ pointer: "", message: `nested more than ${MAX_NESTING} levels deep` }];
  try {
    return compile(schema).validate(value).errors.map(violationOf);
  } catch (error) {
    return [{ pointer: "", message: `the schema could not be applied: ${messageOf(error)}` }];
  }
}

function violationOf({ code, message, data }: JsonError): Violation {
  const pointer = String(data.pointer).replace(/^#/, "");
  const key = code === "required-property-error" ? `/${data.key}` : "";
  return { pointer: pointer + key, message: message.length > 300 ? `${message.slice(0, 300)}…` : message };
}

function keysOf(pointer: string): string[] {
  return pointer.split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Finds what the library only meets while validating: a reference that leads nowhere, or an unknown type. */
function keywordProblem(node: unknown, at: KeyPath, root: SchemaNode): Problem | undefined {
  if (typeof node !== "object" || node === null) return undefined;
  const isSchema = isFields(node) && !(HOLDS_NAMES.has(String(at.at(-1))) && !HOLDS_NAMES.has(String(at.at(-2))));
  for (const [key, inner] of Object.entries(node)) {
    const here = [...at, key];
    if (isSchema && HOLDS_DATA.has(key)) continue;
    if (isSchema && key === "$ref" && !resolves(inner, root)) {
      return { at: here, message: `must point inside this schema, but ${quote(inner)} does not` };
    }
    if (isSchema && key === "type" && ![inner].flat().every((type) => TYPES.includes(type))) {
      return { at: here, message: `must be one of ${TYPES.join(", ")}, not ${quote(inner)}` };
    }
    const problem = keywordProblem(inner, here, root);
    if (problem) return problem;
  }
  return undefined;
}

function resolves(ref: unknown, root: SchemaNode): boolean {
  if (typeof ref !== "string") return false;
  const found = root.getNodeRef(ref);
  return found !== undefined && found.type !== "error";
}

function loopProblem(root: SchemaNode): Problem | undefined {
  try {
    root.validate({});
    return undefined;
  } catch (error) {
    if (error instanceof RangeError) return { at: [], message: "has a $ref that leads back to itself without end" };
    throw error;
  }
}
