/** The API takes JSON Schema 2020-12 with plain property names. This puts other schemas in that form. */
import { asFields, type Fields, isFields } from "../data.ts";

const MAX_NAME_CHARS = 64;
const PLAIN_NAME = new RegExp(`^[\\w.-]{1,${MAX_NAME_CHARS}}$`);
export const TYPES = ["null", "boolean", "object", "array", "number", "string", "integer"];

export function isTypeName(value: unknown): boolean {
  return TYPES.some((type) => type === value);
}
/** Keywords that hold a schema or a list of schemas. */
const HOLDS_SCHEMAS =
  /^(items|prefixItems|(additional|unevaluated)(Items|Properties)|contains|propertyNames|(all|any|one)Of|not|if|then|else)$/;
/** Keywords that hold schemas by name. */
const HOLDS_NAMED_SCHEMAS = /^(properties|patternProperties|\$defs|definitions|dependentSchemas|dependencies)$/;

/** Keywords whose value must be of one kind. The API refuses a whole request over one that is not. */
const VALUE_RULES: [keywords: RegExp, isValid: (value: unknown) => boolean][] = [
  [
    /^(title|description|format|pattern|\$(id|ref|comment|anchor|recursiveAnchor))$/,
    (value) => typeof value === "string",
  ],
  [/^(minimum|maximum|exclusiveM(in|ax)imum)$/, (value) => typeof value === "number"],
  [/^multipleOf$/, (value) => typeof value === "number" && value > 0],
  [/^(min|max)(Length|Items|Properties|Contains)$/, (value) => Number.isInteger(value) && Number(value) >= 0],
  [/^(uniqueItems|deprecated|readOnly|writeOnly)$/, (value) => typeof value === "boolean"],
  [/^(enum|examples)$/, Array.isArray],
  [/^(prefixItems|(all|any|one)Of)$/, (value) => Array.isArray(value) && value.length > 0],
];

/** For each property name in `schema` that the API refuses, the name that the model sees. */
export function findPropertyAliases(schema: unknown): Map<string, string> {
  const taken = new Set(propertyNamesIn(schema));
  const aliases = new Map<string, string>();
  for (const name of [...taken].filter((name) => !PLAIN_NAME.test(name))) {
    const stem = name.replace(/[^\w.-]/g, "_") || "_";
    let alias = stem.slice(0, MAX_NAME_CHARS);
    for (let n = 2; taken.has(alias); n++) alias = `${stem.slice(0, MAX_NAME_CHARS - `_${n}`.length)}_${n}`;
    taken.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}

function propertyNamesIn(schema: unknown): string[] {
  if (!isFields(schema)) return [];
  const inner = Object.entries(schema).flatMap(([keyword, value]) =>
    HOLDS_SCHEMAS.test(keyword) ? value : HOLDS_NAMED_SCHEMAS.test(keyword) ? Object.values(asFields(value)) : []
  );
  return [...Object.keys(asFields(schema.properties)), ...inner.flatMap(propertyNamesIn)];
}

/** `root` in today's keywords, with aliases for names. Input is still checked against `root` itself. */
export function modernSchema(root: Fields): Fields {
  const aliases = findPropertyAliases(root);
  const rename = (name: string): string => aliases.get(name) ?? name;
  const refersByName = /"\$ref":"(?!#[/"])/.test(JSON.stringify(root));
  const convert = (node: unknown): unknown => {
    if (!isFields(node)) return typeof node === "boolean" ? node : {};
    const entries = Object.entries(withoutOldKeywords(refersByName ? withModernId(node) : node)).filter(isWellFormed);
    return Object.fromEntries(entries.map(([keyword, value]) => [keyword, convertValue(keyword, value)]));
  };
  const convertValue = (keyword: string, value: unknown): unknown => {
    if (HOLDS_SCHEMAS.test(keyword)) return Array.isArray(value) ? value.map(convert) : convert(value);
    if (keyword === "required" && Array.isArray(value)) return value.map(rename);
    if (keyword === "$ref") return movedRef(String(value), rename);
    if (!HOLDS_NAMED_SCHEMAS.test(keyword) && keyword !== "dependentRequired") return value;
    const namesProperties = keyword === "properties" || keyword.startsWith("dependent");
    return Object.fromEntries(
      Object.entries(asFields(value)).map(([name, inner]) => [
        namesProperties ? rename(name) : name,
        keyword === "dependentRequired" && Array.isArray(inner) ? inner.map(rename) : convert(inner),
      ]),
    );
  };
  return asFields(convert(root));
}

function isWellFormed([keyword, value]: [string, unknown]): boolean {
  return VALUE_RULES.every(([keywords, isValid]) => !keywords.test(keyword) || isValid(value));
}

/** Draft-04 names a schema with `id`, and until 2019-09 a name such as `#item` stood there and not in `$anchor`. */
function withModernId({ id, $id = id, ...rest }: Fields): Fields {
  if (typeof $id !== "string") return rest;
  return /^#[A-Za-z_][\w.-]*$/.test($id) ? { ...rest, $anchor: $id.slice(1) } : { ...rest, $id };
}

/** One level of a schema, with what earlier drafts said another way translated, and what no draft allows left out. */
function withoutOldKeywords(
  { $schema: _draft, id: _id, additionalItems, dependencies, $recursiveRef, ...rest }: Fields,
): Fields {
  const node = Object.fromEntries(
    Object.entries(rest).filter(([keyword, value]) => value !== null || keyword === "const" || keyword === "default"),
  );
  if ($recursiveRef) node.$ref ??= $recursiveRef;
  if (Array.isArray(node.items)) [node.prefixItems, node.items] = [node.items, additionalItems ?? true];
  for (const [bound, exclusive] of [["minimum", "exclusiveMinimum"], ["maximum", "exclusiveMaximum"]] as const) {
    if (typeof node[exclusive] !== "boolean") continue;
    if (node[exclusive] && bound in node) {
      node[exclusive] = node[bound];
      delete node[bound];
    } else delete node[exclusive];
  }
  for (const [name, needs] of Object.entries(asFields(dependencies))) {
    const keyword = Array.isArray(needs) ? "dependentRequired" : "dependentSchemas";
    node[keyword] = { ...asFields(node[keyword]), [name]: needs };
  }
  const flagged = Object.entries(asFields(node.properties)).filter(([, inner]) => asFields(inner).required === true);
  const listed: unknown[] | undefined = Array.isArray(node.required) ? node.required.map(String) : undefined;
  if (listed || flagged.length) node.required = [...new Set([...listed ?? [], ...flagged.map(([name]) => name)])];
  else delete node.required;
  if (![node.type].flat().every(isTypeName)) delete node.type;
  if (/#./.test(String(node.$id))) delete node.$id;
  return node;
}

/** A reference follows the property or tuple item that it points to. */
function movedRef(ref: string, rename: (name: string) => string): string {
  return ref.replace(/\/items(?=\/\d+(\/|$))/g, "/prefixItems").replace(/(?<=\/properties\/)[^/]+/g, (segment) => {
    const name = nameOfSegment(segment);
    return rename(name) === name ? segment : rename(name);
  });
}

/** The key that one segment of a `$ref` stands for. */
export function nameOfSegment(segment: string): string {
  let decoded = segment;
  try {
    decoded = decodeURIComponent(segment);
  } catch { /* A bare percent sign stands for itself. */ }
  return decoded.replaceAll("~1", "/").replaceAll("~0", "~");
}
