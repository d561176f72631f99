import assert from "node:assert/strict";
import { generateShapes, SHAPES_FILE } from "./generate_shapes.ts";

Deno.test("the stored shapes are those of today's types", () => {
  const isCurrent = JSON.stringify(JSON.parse(Deno.readTextFileSync(SHAPES_FILE))) === JSON.stringify(generateShapes());
  assert.ok(isCurrent, "a type that journals hold has changed; run deno run -A scripts/generate_shapes.ts");
});
