import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { isWrapped, wireSchema } from "./output.ts";
import { schemaProblem, validate } from "./schema.ts";

const DRAFT_07 = "http://json-schema.org/draft-07/schema#";
const TREE = {
  type: "array",
  items: { anyOf: [{ $ref: "#" }, { $ref: "#/$defs/leaf" }] },
  $defs: { leaf: { type: "string" } },
};
const pointers = (schema, value) => validate(schema, value).map(({ pointer }) => pointer).sort();

Deno.test("an unusable schema is found before any value is", () => {
  const schemas = [
    ...[[], "x", null, { type: "strnig" }, { type: [] }, { required: "a" }, { properties: { a: "string" } }],
    ...[{ minimum: "1" }, { minLength: -1 }, { maxItems: 1.5 }, { multipleOf: 0 }, { pattern: "(" }, { anyOf: [] }],
    ...[{ prefixItems: {} }, { minimum: null }, { $schema: "http://json-schema.org/draft-03/schema#" }],
    ...["#", "#/nope", "other.json", "https://example.invalid/s"].map(($ref) => ({ $ref })),
    ...[{ items: { $dynamicRef: "https://example.invalid/s#a" } }, { properties: { a: { $ref: "#/properties/a" } } }],
  ];
  assert.deepEqual(schemas.filter((schema) => !schemaProblem(schema)), []);
  assert.deepEqual(schemaProblem({ properties: { a: { minimum: "1" } } }).at, ["properties", "a", "minimum"]);
});

Deno.test("names and data are not mistaken for keywords", () => {
  const schemas = [
    ...[true, {}, TREE, { properties: { type: {}, $ref: {}, properties: { properties: { type: {} } } } }],
    ...[{ const: { $ref: "x" } }, { "x-meta": { type: "x" } }, { dependentRequired: { type: ["a"] } }],
    { $defs: { a: { $anchor: "k" } }, $ref: "#k" },
    { $defs: { a: { $dynamicAnchor: "k" } }, items: { $dynamicRef: "#k" } },
  ];
  assert.deepEqual(schemas.filter(schemaProblem), []);
});

Deno.test("each draft has its own meaning", () => {
  assert.deepEqual(pointers({ $schema: DRAFT_07, items: [{ type: "string" }], additionalItems: false }, [1]), ["/0"]);
  assert.deepEqual(pointers({ prefixItems: [{ type: "string" }], items: { type: "null" } }, ["a", 1]), ["/1"]);
  assert.deepEqual(pointers({ format: "email" }, "x"), []);
});

Deno.test("every draft validates by its own rules, and the model's form accepts the same values", () => {
  const list = { type: "array", items: [{ type: "string" }], additionalItems: false };
  const cases = [
    ["draft-04/", { maximum: 3, exclusiveMaximum: true, minimum: 1, exclusiveMinimum: true }, [2], [1, 3, 4]],
    ["draft-04/", { maximum: 3, exclusiveMaximum: false, minimum: 0, exclusiveMinimum: false }, [0, 3], [-1, 4]],
    ["draft-04/", { minimum: 0, exclusiveMinimum: true }, [1], [0]],
    ["draft-04/", { items: { $ref: "#n" }, definitions: { n: { id: "#n", type: "null" } } }, [[null]], [[1]]],
    ["draft-04/", { items: { $ref: "#/definitions/l" }, definitions: { l: list } }, [[["a"]]], [[[1]], [["a", 1]]]],
    ["draft-06/", { exclusiveMaximum: 3, not: { const: 1 } }, [2], [1, 3]],
    ["draft-06/", { items: { $ref: "#n" }, definitions: { n: { $id: "#n", type: "null" } } }, [[null]], [[1]]],
    ["draft-07/", { if: { type: "string" }, then: { minLength: 2 } }, ["ab", 1], ["a"]],
    ["draft/2019-09/", list, [["a"]], [[1], ["a", "b"]]],
    ["draft/2019-09/", { $recursiveAnchor: true, type: "array", items: { $recursiveRef: "#" } }, [[[]]], [[[1]]]],
    ["draft/2019-09/", { dependentRequired: { a: ["b"] } }, [{ a: 1, b: 1 }], [{ a: 1 }]],
    ["draft/2020-12/", { prefixItems: [{ type: "string" }], items: false }, [["a"]], [["a", 1]]],
    ["", { type: "string" }, ["a"], [1]],
  ];
  for (const [draft, keywords, good, bad] of cases) {
    for (const $schema of [`http://json-schema.org/${draft}schema#`, `https://json-schema.org/${draft}schema`]) {
      const schema = { $schema, ...keywords };
      const wire = wireSchema(schema);
      assert.deepEqual([schemaProblem(schema), schemaProblem(wire)], [undefined, undefined], JSON.stringify(schema));
      const accepted = (isValid) => [...good, ...bad].filter(isValid);
      assert.deepEqual(accepted((value) => !validate(schema, value).length), good, JSON.stringify(schema));
      assert.deepEqual(accepted((value) => !validate(wire, { value }).length), good, JSON.stringify(wire));
    }
  }
  assert.deepEqual(pointers({ $schema: "http://json-schema.org/draft-06/schema#", if: true, then: false }, 1), []);
});

Deno.test("every violation is reported by its JSON pointer", () => {
  const schema = { properties: { "a/b": { items: { minimum: 1 } } }, required: ["c~"], additionalProperties: false };
  assert.deepEqual(pointers(schema, { "a/b": [0, 1, 0], d: 1 }), ["/a~1b/0", "/a~1b/2", "/c~0", "/d"]);
});

Deno.test("no key is special", async () => {
  const key = fc.oneof(
    fc.constantFrom("_id", "constructor", "toString", "__proto__"),
    fc.stringMatching(/^[b-z]{1,5}$/),
  );
  await fc.assert(
    fc.property(key, fc.jsonValue({ maxDepth: 2 }), (key, inner) => {
      const value = { [key]: inner };
      const open = { properties: { a: {} }, dependentRequired: { a: ["a"] } };
      assert.deepEqual(pointers(open, value), []);
      assert.deepEqual(pointers({ $defs: { open }, items: { $ref: "#/$defs/open" } }, [value]), []);
      assert.deepEqual(pointers({ ...open, additionalProperties: false }, value), [`/${key}`]);
      assert.deepEqual(pointers({ required: [key] }, {}), [`/${key}`]);
    }),
    { seed: 11 },
  );
});

Deno.test("a wrapped schema accepts the same values, and the original is left alone", async () => {
  const schemas = [TREE, true, { type: ["string", "null"] }, { $schema: DRAFT_07, enum: [1, "a"] }];
  const before = structuredClone(schemas);
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(["a", ["b"]], [[1]], "a"));
  await fc.assert(
    fc.property(fc.constantFrom(...schemas), value, (schema, value) => {
      assert.ok(isWrapped(schema));
      assert.equal(validate(wireSchema(schema), { value }).length > 0, validate(schema, value).length > 0);
    }),
    { seed: 12, numRuns: 200 },
  );
  assert.deepEqual(schemas, before);
  assert.deepEqual(wireSchema({ type: "object", required: ["a"] }), { type: "object", required: ["a"] });
});
