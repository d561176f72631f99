import { asFields, type Fields, getOrInsert, isFields, isTooDeep, lookUp } from "../data.ts";
import { findPropertyAliases, nameOfSegment } from "./wire.ts";

/** By schema. Every call of a tool needs them. */
const namesByAlias = new WeakMap<Fields, Map<string, string>>();

/**
 * What a model meant by `input`. Properties that it knows by an alias get their own names back. A number, boolean, array
 * or object that came as a string is parsed, where the schema takes that and takes no string.
 */
export function repairInput(root: unknown, input: unknown): unknown {
  if (isTooDeep(input)) return input;
  const names = isFields(root) ? getOrInsert(namesByAlias, root, () => listNamesByAlias(root)) : undefined;

  /** `schemas` are all that may apply to `given`. */
  const repair = (schemas: unknown[], given: unknown): unknown => {
    if (!schemas.length) return given;
    const takes = (value: unknown): boolean => schemas.some((schema) => acceptsType(value, schema, root));
    const parsed = typeof given === "string" && !takes(given) ? valueInJson(given) : undefined;
    const value = parsed !== undefined && takes(parsed) ? parsed : given;
    if (typeof value !== "object" || value === null) return value;
    const branches = listBranches(schemas, root);
    if (Array.isArray(value)) return value.map((item, i) => repair(branches.flatMap((b) => itemSchema(b, i)), item));
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => {
        const own = names?.get(key);
        const isAlias = own !== undefined && branches.some((b) => Object.hasOwn(asFields(b.properties), own));
        const name = isAlias ? own : key;
        return [name, repair(branches.flatMap((branch) => propertySchema(branch, name)), inner)];
      }),
    );
  };
  return repair([root], input);
}

function listNamesByAlias(schema: Fields): Map<string, string> {
  return new Map([...findPropertyAliases(schema)].map(([name, alias]) => [alias, name]));
}

/** The number, boolean, array or object that `json` spells, if it spells one exactly. */
export function valueInJson(json: string): unknown {
  try {
    const value: unknown = JSON.parse(json);
    const losesDigits = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return value === null || typeof value === "string" || losesDigits || isTooDeep(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

function acceptsType(value: unknown, schema: unknown, root: unknown, path: unknown[] = []): boolean {
  if (!isFields(schema) || path.includes(schema)) return schema !== false;
  const type = nameJsonType(value);
  const takes = (inner: unknown): boolean => acceptsType(value, inner, root, [...path, schema]);
  const isNamed = (name: unknown): boolean => name === type || (name === "integer" && Number.isInteger(value));
  const choices = "const" in schema ? [schema.const] : schema.enum;
  return (schema.type === undefined || [schema.type].flat().some(isNamed)) &&
    (!Array.isArray(choices) || choices.some((choice) => nameJsonType(choice) === type)) &&
    [resolveRef(schema, root), ...asList(schema.allOf)].every(takes) &&
    [schema.anyOf, schema.oneOf].every((options) => !Array.isArray(options) || options.some(takes));
}

/** `schemas`, and all that they refer to or combine. */
function listBranches(schemas: unknown[], root: unknown): Fields[] {
  const found = new Set(schemas.filter(isFields));
  for (const schema of found) {
    const conditional = [schema.if, schema.then, schema.else, ...Object.values(asFields(schema.dependentSchemas))];
    const inner = [resolveRef(schema, root), schema.allOf, schema.anyOf, schema.oneOf, conditional];
    for (const branch of inner.flat().filter(isFields)) found.add(branch);
  }
  return [...found];
}

function propertySchema({ properties, patternProperties, additionalProperties }: Fields, name: string): unknown[] {
  const declared = lookUp(asFields(properties), name);
  if (declared !== undefined) return [declared];
  // Patterns are not run here, so any of them may apply.
  if (isFields(patternProperties)) return [...Object.values(patternProperties), additionalProperties ?? true];
  return isFields(additionalProperties) ? [additionalProperties] : [];
}

function itemSchema({ prefixItems, items, additionalItems }: Fields, index: number): unknown[] {
  const schema = Array.isArray(items) ? items[index] ?? additionalItems : asList(prefixItems)[index] ?? items;
  return schema === undefined ? [] : [schema];
}

function resolveRef({ $ref }: Fields, root: unknown): unknown {
  if (typeof $ref !== "string" || !/^#(\/|$)/.test($ref)) return undefined;
  return $ref.split("/").slice(1).reduce((node, segment) => lookUp(Object(node), nameOfSegment(segment)), root);
}

function nameJsonType(value: unknown): string {
  return Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
}

function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
