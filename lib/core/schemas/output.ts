import { asFields, type Fields, isFields } from "../data.ts";
import { modernSchema } from "./wire.ts";

/** A JSON Schema, parsed. */
export type JsonSchema = Fields | boolean;

/**
 * Invalid answers and endings in prose that an agent may make before it has failed.
 *
 * @limit Agents: An agent has {value} attempts at structured output.
 */
export const MAX_OUTPUT_ATTEMPTS = 5;

/** The API takes only object schemas as tool input; any other travels as `{"value": …}`. */
export function isWrapped(schema: JsonSchema): boolean {
  if (typeof schema === "boolean") return true;
  const [, table = "", name = ""] = /^#\/(\$defs|definitions)\/([^/]+)$/.exec(String(schema.$ref)) ?? [];
  const target = asFields(schema[table])[name];
  const { type, properties } = isFields(target) ? { ...target, ...schema } : schema;
  return type === undefined ? !properties : type !== "object";
}

/** The `input_schema` of `StructuredOutput` for a user's schema. */
export function wireSchema(schema: JsonSchema): Fields {
  if (isFields(schema) && !isWrapped(schema)) return toolSchema(schema);
  const modern = isFields(schema) ? modernSchema(schema) : schema;
  const value = isFields(modern) && modern.$id === undefined ? moveRefs(modern) : modern;
  return { type: "object", properties: { value }, required: ["value"], additionalProperties: false };
}

/**
 * An object schema as the API takes it. `oneOf`, `anyOf` or `allOf` at the top would fail the whole request, so the
 * model reads them in the description. Local validation still applies them.
 */
export function toolSchema(schema: Fields): Fields {
  const { oneOf, anyOf, allOf, ...rest } = modernSchema(schema);
  if (!oneOf && !anyOf && !allOf) return { ...rest, type: "object" };
  const description = [rest.description, JSON.stringify({ oneOf, anyOf, allOf })].filter(Boolean).join("\n");
  return { ...rest, type: "object", description };
}

/** Points each `$ref` at its target's new place, below `value`. */
function moveRefs(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(moveRefs);
  if (!isFields(node)) return node;
  const moved = (key: string, inner: unknown): unknown =>
    key === "$ref" && typeof inner === "string" ? inner.replace(/^#(?=\/|$)/, "#/properties/value") : moveRefs(inner);
  return Object.fromEntries(Object.entries(node).map(([key, inner]) => [key, moved(key, inner)]));
}
