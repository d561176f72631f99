import assert from "node:assert/strict";
import { PRICES } from "../../core/models/prices.ts";
import type { Reply } from "../../core/models/provider.ts";
import { NO_USAGE } from "../../core/models/usage.ts";
import { afterReply, openingRequest } from "./round_trip.ts";

const MODELS = { aliases: {}, defaults: {}, prices: PRICES };
const OPENING = openingRequest({ provider: "own", model: "small", maxTokens: 64_000 }, MODELS);

function reply(stop_reason: string | null, tool = "ping"): Reply {
  const content = [{ type: "tool_use", id: "t1", name: tool, input: {} }];
  return { id: "m1", model: "small", content, stop_reason, usage: NO_USAGE };
}

Deno.test("an unfinished reply fails the round trip, at either step", () => {
  for (const sequence of [0, 1]) {
    for (const stop of ["max_tokens", "refusal", "novel", "call_as_text", null]) {
      const step = afterReply({ ...OPENING, sequence }, reply(stop));
      assert.equal("ok" in step && step.ok === false, true, `${stop} at step ${sequence}`);
    }
  }
});

Deno.test("only a call of the offered tool leads to the second request", () => {
  assert.ok("messages" in afterReply(OPENING, reply("tool_use")));
  assert.ok("fix" in afterReply(OPENING, reply("tool_use", "other")));
});

Deno.test("an effort that the model lacks is lowered, as in a run", () => {
  const [model] = Object.entries(PRICES).find(([, facts]) =>
    facts.takesEffort && facts.lacksEfforts?.includes("xhigh")
  )!;
  assert.equal(openingRequest({ provider: "own", model, effort: "xhigh", maxTokens: 100 }, MODELS).effort, "high");
});

Deno.test("the output limit and the capped effort are a run's", () => {
  const route = { provider: "own", model: "claude-sonnet-5-6", maxTokens: 64_000 };
  const { maxTokens, effort } = openingRequest(route, { ...MODELS, effortCaps: [{ all: "low", byModel: {} }] });
  assert.deepEqual([maxTokens, effort], [64_000, "low"]);
});
