import assert from "node:assert/strict";
import { wireSchema } from "./output.ts";
import { repairInput } from "./repair.ts";

Deno.test("a string is parsed only where that is the one reading", () => {
  const list = {
    type: "array",
    items: { $ref: "#/$defs/row" },
    $defs: { row: { properties: { n: { type: "integer" } } } },
  };
  for (
    const [schema, given, meant] of [
      [{ type: "boolean" }, "false", false],
      [{ anyOf: [{ type: "number" }, { type: "null" }] }, "1.5", 1.5],
      [{ enum: [1, 2] }, "2", 2],
      [list, '[{"n":"3","other":"4"}]', [{ n: 3, other: "4" }]],
      [{ type: ["string", "number"] }, "1", "1"],
      [{ type: "integer" }, "1.5", "1.5"],
      [{ type: "integer" }, "9007199254740993", "9007199254740993"],
      [{ type: "boolean" }, "1", "1"],
      [{ $ref: "#" }, "1", "1"],
    ]
  ) assert.deepEqual(repairInput(schema, given), meant);
});

Deno.test("a property with a name that the API refuses travels under an alias", () => {
  const properties = { "a[b]": { type: "number" }, a_b_: { $ref: "#/properties/a%5Bb%5D" }, free: { type: "object" } };
  const schema = { type: "object", properties, required: ["a[b]"] };
  assert.deepEqual(wireSchema(schema), {
    type: "object",
    properties: { a_b__2: { type: "number" }, a_b_: { $ref: "#/properties/a_b__2" }, free: { type: "object" } },
    required: ["a_b__2"],
  });
  assert.deepEqual(repairInput(schema, { a_b__2: "1", a_b_: 2, free: { a_b__2: 3 } }), {
    "a[b]": 1,
    a_b_: 2,
    free: { a_b__2: 3 },
  });
});

Deno.test("old keywords are translated", () => {
  const properties = {
    id: { type: "number", minimum: 0, exclusiveMinimum: true, required: true },
    pair: { items: [{ type: "any" }], additionalItems: false },
  };
  assert.deepEqual(
    wireSchema({
      $schema: "http://json-schema.org/draft-04/schema#",
      id: "x",
      properties,
      dependencies: { pair: ["id"] },
    }),
    {
      type: "object",
      properties: { id: { type: "number", exclusiveMinimum: 0 }, pair: { prefixItems: [{}], items: false } },
      required: ["id"],
      dependentRequired: { pair: ["id"] },
    },
  );
});

Deno.test("a keyword whose value no draft allows is left out", () => {
  const odd = { type: "string", description: 5, minLength: "1", enum: "a", anyOf: [], maxLength: 9 };
  assert.deepEqual(wireSchema({ type: "object", properties: { enum: odd } }).properties, {
    enum: { type: "string", maxLength: 9 },
  });
});
