import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { allot, TOKEN_FLOOR } from "./budget.ts";
import { PRICES } from "./prices.ts";
import { addUsage, priceUsage } from "./usage.ts";

Deno.test("a grant covers the worst case, fits what is free, and keeps the floor unless alone", async () => {
  const need = fc.record({
    facts: fc.constantFrom(...Object.values(PRICES)),
    promptTokens: fc.integer({ min: 1, max: 300_000 }),
    maxTokens: fc.constantFrom(100, 64_000),
  });
  await fc.assert(
    fc.property(need, fc.nat(2e9), fc.nat(20), fc.nat(2), (need, free, ready, inFlight) => {
      const grant = allot(need, { free, ready, reserved: inFlight * 1e8 });
      if (typeof grant === "string") return assert.equal(grant, inFlight ? "wait" : "exhausted");
      assert.ok(grant.reserved <= free && grant.maxTokens <= need.maxTokens);
      assert.ok(!inFlight || grant.maxTokens >= Math.min(TOKEN_FLOOR, need.maxTokens));
      for (const kind of ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]) {
        assert.ok(
          priceUsage(addUsage({ [kind]: need.promptTokens, output_tokens: grant.maxTokens }), need.facts) <=
            grant.reserved,
        );
      }
    }),
    { seed: 13, numRuns: 500 },
  );
});

Deno.test("what is free is shared among the agents that are ready", () => {
  const need = { facts: PRICES["claude-sonnet-5-6"], promptTokens: 1000, maxTokens: 64_000 };
  assert.deepEqual([1, 4, 100].map((ready) => allot(need, { free: 3e8, reserved: 0, ready }).maxTokens), [
    29_749,
    7249,
    TOKEN_FLOOR,
  ]);
});

Deno.test("after an answer that was cut off, a request waits for a full one", () => {
  const need = { facts: PRICES["claude-sonnet-5-6"], promptTokens: 1000, maxTokens: 64_000, wasCutOff: true };
  assert.equal(allot(need, { free: 1e9, reserved: 0, ready: 100 }).maxTokens, 32_000);
  assert.equal(allot(need, { free: 1e9, reserved: 0, ready: 1 }).maxTokens, 64_000);
  assert.equal(allot(need, { free: 2e8, reserved: 1e8, ready: 1 }), "wait");
  assert.equal(allot(need, { free: 2e8, reserved: 0, ready: 4 }).maxTokens, 19_749);
});
