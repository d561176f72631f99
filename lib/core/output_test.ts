import assert from "node:assert/strict";
import { wireSchema } from "./output.ts";

Deno.test("alternatives at the top of an object schema travel in its description", () => {
  const anyOf = [{ required: ["a"] }, { required: ["b"] }];
  assert.deepEqual(wireSchema({ type: "object", description: "A or B.", anyOf }), {
    type: "object",
    description: `A or B.\n${JSON.stringify({ anyOf })}`,
  });
});
