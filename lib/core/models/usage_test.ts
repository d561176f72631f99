import assert from "node:assert/strict";
import { makeTestConfig } from "../../testing/core_fixtures.ts";
import { findModelFacts, PRICES } from "./prices.ts";
import { addUsage, NANOS_PER_USD, priceUsage, splitUsageByModel } from "./usage.ts";

const dollars = (id, usage, prices = PRICES) => priceUsage(addUsage(usage), findModelFacts(prices, id)) / NANOS_PER_USD;

Deno.test("each kind of token has its own price", () => {
  const rows = [
    [{ input_tokens: 1e6 }, 2],
    [{ output_tokens: 1e6 }, 10],
    [{ cache_read_input_tokens: 1e6 }, 0.1],
    [{ cache_creation_input_tokens: 2e6, cache_creation: { ephemeral_1h_input_tokens: 1e6 } }, 2.5 + 4],
    [{ server_tool_use: { web_search_requests: 3 }, input_tokens: null, output_tokens: -5 }, 0.03],
  ];
  for (const [usage, wanted] of rows) assert.equal(dollars("Claude-Sonnet-5-6-20260101", usage), wanted);
});

Deno.test("a long prompt is dearer on haiku, and cache reads count towards it", () => {
  assert.equal(dollars("claude-haiku-5-5", { input_tokens: 100_000 }), 0.01);
  assert.equal(dollars("claude-haiku-5-5", { input_tokens: 100_000, cache_read_input_tokens: 20_000 }), 0.051);
});

Deno.test("deputy.prices extends the table, and an unknown model has no price", () => {
  const row = { input: 1, output: 3 };
  const { prices } = makeTestConfig({ deputy: { prices: { "GLM-5": row, "claude-haiku-4-5-20251001": row } } }).models;
  assert.equal(dollars("glm-5", { output_tokens: 1e6, cache_read_input_tokens: 1e6 }, prices), 3.1);
  assert.equal(findModelFacts(prices, "claude-haiku-4-5-20251001").takesEffort, false);
  for (const id of ["glm-6", "claude-opus-5-7", "constructor"]) assert.equal(findModelFacts(prices, id), undefined);
});

Deno.test("iterations, when reported, are the whole bill", () => {
  const bill = splitUsageByModel({
    input_tokens: 1,
    iterations: [{ input_tokens: 5 }, { input_tokens: 7, model: "b" }],
  }, "a");
  assert.deepEqual(bill.map(({ model, usage }) => [model, usage.input_tokens]), [["a", 5], ["b", 7]]);
});
