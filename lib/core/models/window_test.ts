import assert from "node:assert/strict";
import { fitOutput } from "./window.ts";

Deno.test("the output limit is lowered to the room that the prompt leaves", () => {
  assert.equal(fitOutput(32_000, 200_000, { most: 20_000, likely: 6000 }), 32_000);
  assert.equal(fitOutput(32_000, 16_000, { most: 6000, likely: 5500 }), 10_000);
  assert.equal(fitOutput(32_000, 16_000, { most: 21_000, likely: 6000 }), 5000);
});

Deno.test("a prompt that seems larger than the window leaves the limit to the provider", () => {
  assert.equal(fitOutput(32_000, 200_000, { most: 900_000, likely: 250_000 }), 32_000);
});
