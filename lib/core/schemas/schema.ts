/** This folder checks JSON Schemas, validates values against them, and converts them to the form that the API takes. */
import {
  compileSchema,
  type Draft,
  draft04,
  draft06,
  draft07,
  draft2019,
  draft2020,
  type JsonError,
  type Keyword,
  type SchemaNode,
  settings,
} from "npm:json-schema-library@11.6.2";
import { getErrorMessage } from "../bad_input.ts";
import { type Fields, getOrInsert, isFields, isTooDeep, type KeyPath, lookUp, MAX_NESTING, quote } from "../data.ts";
import type { Problem } from "../documents/shape.ts";
import type { JsonSchema } from "./output.ts";
import { isTypeName, TYPES } from "./wire.ts";

/** One way in which a value misses its schema. */
export interface Violation {
  /** A JSON pointer; empty for the whole value. */
  pointer: string;
  message: string;
}

/** By the path of their `$schema`. One with no version means the latest. */
const DRAFTS: Record<string, Draft> = {
  "draft-04/": draft04,
  "draft-06/": draft06,
  "draft-07/": draft07,
  "draft/2019-09/": draft2019,
  "draft/2020-12/": draft2020,
  "": draft2020,
};
const MAX_MESSAGE_CHARS = 300;
/** Keywords whose value is data, not a schema. */
const DATA_KEYWORDS = /^(const|enum|default|examples?|x-.*)$/;
/** Keywords whose value has the user's own names as keys. */
const NAME_MAP_KEYWORDS =
  /^(properties|patternProperties|\$defs|definitions|dependent(Schemas|Required)|dependencies)$/;

/** Mistakes in a schema that the library accepts, or reports only once it validates a value. */
const KEYWORD_CHECKS: [keyword: RegExp, wanted: string, fits: (value: unknown) => boolean][] = [
  [
    /^type$/,
    `one of ${TYPES.join(", ")}`,
    (value) => isNonEmptyListOf([value].flat(), isTypeName),
  ],
  [/^m(in|ax)(Length|Items|Properties|Contains)$/, "a whole number", (n) => Number.isInteger(n) && Number(n) >= 0],
  [
    /^(m(in|ax)imum|exclusiveM(in|ax)imum|required|properties|additionalProperties|items|pattern)$/,
    "given a value",
    (value) => value !== null,
  ],
  [/^multipleOf$/, "above 0", (n) => Number(n) > 0],
  [/^(allOf|anyOf|oneOf|prefixItems)$/, "a list of schemas", (value) => isNonEmptyListOf(value, () => true)],
];

// The library would exempt `_id` from `additionalProperties`.
settings.propertyBlacklist = [];

function isNonEmptyListOf(list: unknown, fits: (item: unknown) => boolean): boolean {
  return Array.isArray(list) && list.length > 0 && list.every(fits);
}

type Compiled = ReturnType<typeof compileSchema>;

const compiled = new WeakMap<Fields, Compiled>();

/** Stops a key such as `constructor` from being found in a schema's `properties` through the prototype. */
function withoutPrototypes(draft: Draft): Draft {
  const keywords = draft.keywords.map((keyword): Keyword =>
    keyword.keyword !== "properties" ? keyword : {
      ...keyword,
      parse(node): ReturnType<NonNullable<Keyword["parse"]>> {
        const problems = keyword.parse?.(node);
        if (node.properties) Object.setPrototypeOf(node.properties, null);
        return problems;
      },
    }
  );
  return { ...draft, keywords };
}

/** Undefined if the schema names a draft that the library lacks. */
function findDraft(schema: JsonSchema): Draft | undefined {
  if (typeof schema === "boolean" || schema.$schema === undefined) return draft2020;
  const path = /^https?:\/\/json-schema\.org\/(.*)schema#?$/.exec(String(schema.$schema))?.[1];
  return path === undefined ? undefined : lookUp(DRAFTS, path);
}

function compile(schema: JsonSchema): Compiled {
  const build = (): Compiled => {
    // The library writes into the schema that it is given.
    const copy = structuredClone(schema);
    return compileSchema(copy, {
      drafts: [withoutPrototypes(findDraft(schema) ?? draft2020)],
      formatAssertion: false,
    });
  };
  if (typeof schema === "boolean") return build();
  return getOrInsert(compiled, schema, build);
}

/** Why `schema` is not a usable JSON Schema (draft-04 or later, local `$ref` only), if it is not. */
export function schemaProblem(schema: unknown): Problem | undefined {
  if (typeof schema === "boolean") return undefined;
  if (!isFields(schema)) return { at: [], message: `must be a JSON Schema object, not ${quote(schema)}` };
  if (isTooDeep(schema)) return { at: [], message: `is nested more than ${MAX_NESTING} levels deep` };
  if (!findDraft(schema)) {
    return {
      at: ["$schema"],
      message: `must name draft-04, draft-06, draft-07, 2019-09 or 2020-12, not ${quote(schema.$schema)}`,
    };
  }
  try {
    const root = compile(schema);
    const [error] = root.schemaErrors ?? [];
    if (error) {
      return {
        at: parsePointer(error.data.pointer),
        message: `is invalid: ${
          error.message.replace(/^Invalid schema found at \S*: /, "").replace(/ - re[cv]eived:? /, ", not ")
        }`,
      };
    }
    return keywordProblem(schema, [], root, true) ?? refCycleProblem(root);
  } catch (error) {
    return { at: [], message: `is invalid: ${getErrorMessage(error)}` };
  }
}

/** Every violation of `schema` by `value`; none when it is valid. Never fetches a `$ref`. */
export function validate(schema: JsonSchema, value: unknown): Violation[] {
  if (isTooDeep(value)) return [{ pointer: "", message: `nested more than ${MAX_NESTING} levels deep` }];
  try {
    return compile(schema).validate(value).errors.map((error) => toViolation(error, value));
  } catch (error) {
    return [{ pointer: "", message: `the schema could not be applied: ${getErrorMessage(error)}` }];
  }
}

function toViolation({ code, message, data }: JsonError, value: unknown): Violation {
  const keys = [
    ...keysInto(value, String(data.pointer)),
    ...code === "required-property-error" ? [String(data.key)] : [],
  ];
  return {
    pointer: keys.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join(""),
    message: message.length > MAX_MESSAGE_CHARS ? `${message.slice(0, MAX_MESSAGE_CHARS)}…` : message,
  };
}

/** The library joins keys without escaping them, so only the value can tell which slashes belong to a key. */
function keysInto(value: unknown, pointer: string): string[] {
  const keys: string[] = [];
  for (const pieces = pointer.split("/").slice(1); pieces.length;) {
    const table: Fields = Object(value);
    const last = pieces.findIndex((_, i) => Object.hasOwn(table, pieces.slice(0, i + 1).join("/")));
    const key = pieces.splice(0, Math.max(1, last + 1)).join("/");
    keys.push(key);
    value = table[key];
  }
  return keys;
}

function parsePointer(pointer: string): string[] {
  return pointer.split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** `hasKeywords` is false for a table whose keys are the user's own names. */
function keywordProblem(node: unknown, at: KeyPath, root: SchemaNode, hasKeywords: boolean): Problem | undefined {
  if (typeof node !== "object" || node === null) return undefined;
  for (const [key, inner] of Object.entries(node)) {
    const here = [...at, key];
    const keyword = hasKeywords ? key : "";
    if (DATA_KEYWORDS.test(keyword)) continue;
    if (/^\$(ref|dynamicRef|recursiveRef)$/.test(keyword) && !resolves(inner, root)) {
      return { at: here, message: `must point inside this schema, but ${quote(inner)} does not` };
    }
    const [, wanted] = KEYWORD_CHECKS.find(([names, , fits]) => names.test(keyword) && !fits(inner)) ?? [];
    if (wanted) return { at: here, message: `must be ${wanted}, not ${quote(inner)}` };
    const problem = keywordProblem(inner, here, root, !NAME_MAP_KEYWORDS.test(keyword));
    if (problem) return problem;
  }
  return undefined;
}

function resolves(ref: unknown, root: SchemaNode): boolean {
  if (typeof ref !== "string") return false;
  const found = root.getNodeRef(ref);
  return found !== undefined && found.type !== "error";
}

function refCycleProblem(root: SchemaNode): Problem | undefined {
  try {
    for (const node of root.toSchemaNodes().filter(({ schema }) => schema.$ref)) node.validate({});
    return undefined;
  } catch (error) {
    if (error instanceof RangeError) return { at: [], message: "has a $ref that leads back to itself without end" };
    throw error;
  }
}
