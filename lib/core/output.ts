import { type Fields, isFields } from "./data.ts";

export type JsonSchema = Fields | boolean;

/** Invalid answers and endings in prose that an agent may make before it has failed. */
export const MAX_OUTPUT_ATTEMPTS = 5;

/** The API takes only object schemas as tool input; any other travels as `{"value": …}`. */
export function isWrapped(schema: JsonSchema): boolean {
  return typeof schema === "boolean" || schema.type !== "object";
}

/** The `input_schema` of `StructuredOutput` for a user's schema. */
export function wireSchema(schema: JsonSchema): Fields {
  if (!isWrapped(schema)) return schema as Fields;
  const value = isFields(schema) && schema.$id === undefined ? moveRefs(withoutDraft(schema)) : schema;
  return { type: "object", properties: { value }, required: ["value"], additionalProperties: false };
}

function withoutDraft({ $schema: _, ...rest }: Fields): Fields {
  return rest;
}

function moveRefs(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(moveRefs);
  if (!isFields(node)) return node;
  const moved = (key: string, inner: unknown): unknown =>
    key === "$ref" && typeof inner === "string" ? inner.replace(/^#(?=\/|$)/, "#/properties/value") : moveRefs(inner);
  return Object.fromEntries(Object.entries(node).map(([key, inner]) => [key, moved(key, inner)]));
}
