import assert from "node:assert/strict";
import { isWrapped, wireSchema } from "./output.ts";

Deno.test("alternatives at the top of an object schema travel in its description", () => {
  const anyOf = [{ required: ["a"] }, { required: ["b"] }];
  assert.deepEqual(wireSchema({ type: "object", description: "A or B.", anyOf }), {
    type: "object",
    description: `A or B.\n${JSON.stringify({ anyOf })}`,
  });
});

Deno.test("a root that describes an object is not wrapped, even without a type", () => {
  const $defs = { a: { type: "object" }, b: { type: "array" } };
  const schemas = [{ properties: {} }, { $ref: "#/$defs/a", $defs }, { $ref: "#/$defs/b", $defs }, { enum: [1] }, true];
  assert.deepEqual(schemas.map(isWrapped), [false, false, true, true, true]);
});
