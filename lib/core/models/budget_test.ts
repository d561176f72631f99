import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { allot, TOKEN_FLOOR } from "./budget.ts";
import { PRICES } from "./prices.ts";
import { addUsage, costOf } from "./usage.ts";

Deno.test("a grant covers the worst case, fits what is free, and keeps the floor unless alone", async () => {
  const need = fc.record({
    facts: fc.constantFrom(...Object.values(PRICES)),
    promptTokens: fc.integer({ min: 1, max: 300_000 }),
    maxTokens: fc.constantFrom(100, 64_000),
  });
  await fc.assert(
    fc.property(need, fc.nat(2e9), fc.nat(20), fc.nat(2), (need, free, ready, inFlight) => {
      const grant = allot(need, free, ready, inFlight);
      if (typeof grant === "string") return assert.equal(grant, inFlight ? "wait" : "exhausted");
      assert.ok(grant.reserved <= free && grant.maxTokens <= need.maxTokens);
      assert.ok(!inFlight || grant.maxTokens >= Math.min(TOKEN_FLOOR, need.maxTokens));
      for (const kind of ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]) {
        assert.ok(
          costOf(addUsage({ [kind]: need.promptTokens, output_tokens: grant.maxTokens }), need.facts) <= grant.reserved,
        );
      }
    }),
    { seed: 13, numRuns: 500 },
  );
});

Deno.test("what is free is shared among the agents that are ready", () => {
  const need = { facts: PRICES["claude-sonnet-5-6"], promptTokens: 1000, maxTokens: 64_000 };
  assert.deepEqual([1, 4, 100].map((ready) => allot(need, 1e9, ready, 0).maxTokens), [64_000, 24_749, TOKEN_FLOOR]);
});
