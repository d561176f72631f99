import assert from "node:assert/strict";
import { findModelFacts, PRICES } from "../core/models/prices.ts";
import { mergeLayers } from "../core/settings/merge.ts";
import { quietScenario } from "../testing/simulation/scenario.ts";
import { play } from "../testing/simulation/simulate.ts";
import { call } from "../testing/workbench.ts";

/** The first request of the main agent and of its child, each as `MODEL EFFORT MAX_TOKENS`. */
async function sent({ env = {}, settings = {}, options = {}, input = {} }) {
  const delegation = call("Agent", { prompt: "A task.", subagent_type: "general-purpose", ...input });
  const scenario = quietScenario({ main: [delegation, "Done."], "0.1": ["Yes."] });
  const layer = { settings, rules: { allow: [], ask: [], deny: [] }, hooks: [], origin: () => "settings.json" };
  const config = { ...scenario.start.config, models: mergeLayers([layer], env).config.models };
  const start = { ...scenario.start, config, options: { ...scenario.start.options, ...options } };
  const { performed } = await play({ ...scenario, start });
  return performed.filter(({ request }) => request.kind === "model" && request.sequence === 0)
    .map(({ request }) => `${request.model.replace("claude-", "")} ${request.effort ?? "-"} ${request.maxTokens}`);
}

Deno.test("default is sonnet, and opusplan is opus only in plan mode", async () => {
  const [sonnet, opus] = ["sonnet-5-6 - 64000", "opus-5-6 - 64000"];
  assert.deepEqual(await sent({ options: { model: "default" }, input: { model: "opusplan" } }), [sonnet, sonnet]);
  const planning = { model: "opusplan", permissionMode: "plan" };
  assert.deepEqual(await sent({ options: planning, input: { model: "opusplan" } }), [opus, opus]);
});

Deno.test("the variable's effort beats the flag's, which beats the setting's", async () => {
  const [settings, options] = [{ effortLevel: "low" }, { effort: "high" }];
  const env = { CLAUDE_CODE_EFFORT_LEVEL: "Max" };
  assert.deepEqual(await sent({ settings }), Array(2).fill("sonnet-5-6 low 64000"));
  assert.deepEqual(await sent({ settings, options }), Array(2).fill("sonnet-5-6 high 64000"));
  assert.deepEqual(await sent({ options, env, input: { model: "opus" } }), [
    "sonnet-5-6 max 64000",
    "opus-5-6 max 64000",
  ]);
  assert.throws(() => mergeLayers([], { CLAUDE_CODE_EFFORT_LEVEL: "huge" }), /CLAUDE_CODE_EFFORT_LEVEL must be/);
});

Deno.test("the subagent model is for a child that names none and is no fork", async () => {
  const env = { CLAUDE_CODE_SUBAGENT_MODEL: "haiku" };
  assert.deepEqual(await sent({ env }), ["sonnet-5-6 - 64000", "haiku-5-5 - 64000"]);
  assert.equal((await sent({ env, input: { model: "opus" } }))[1], "opus-5-6 - 64000");
  assert.equal((await sent({ env, input: { subagent_type: "fork" } }))[1], "sonnet-5-6 - 64000");
});

Deno.test("an effort or max_tokens that a model lacks is lowered, unless the model is unknown", async () => {
  const env = { CLAUDE_CODE_MAX_OUTPUT_TOKENS: "100000", CLAUDE_CODE_EFFORT_LEVEL: "xhigh" };
  const models = { options: { model: "claude-opus-4-5" }, input: { model: "other" } };
  assert.deepEqual(await sent({ env, ...models }), ["opus-4-5 high 64000", "other xhigh 100000"]);
});

Deno.test("a cloud's id gets its model's facts", () => {
  const ids = [
    "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "global.anthropic.claude-sonnet-4-5",
    "anthropic.claude-sonnet-4-5-v1",
    "arn:aws-us-gov:bedrock:us-gov-west-1:1:inference-profile/us-gov.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "claude-sonnet-4-5@20250929",
  ];
  for (const id of ids) assert.equal(findModelFacts(PRICES, id), PRICES["claude-sonnet-4-5"], id);
  assert.equal(findModelFacts({ other: PRICES["claude-sonnet-4-5"] }, "other-v3"), undefined);
});

/** What a run of one turn cost, and the `max_tokens` that its budget allowed. */
async function billed(model, env = {}, settings = {}) {
  const scenario = quietScenario({ main: ["Done."] });
  const layer = { settings, rules: { allow: [], ask: [], deny: [] }, hooks: [], origin: () => "settings.json" };
  const config = { ...scenario.start.config, models: mergeLayers([layer], env).config.models };
  const start = { ...scenario.start, config, options: { ...scenario.start.options, model, maxBudgetUsd: 0.3 } };
  const { performed, result } = await play({ ...scenario, start });
  const { maxTokens } = performed.find(({ request }) => request.kind === "model").request;
  return { cost: result.total_cost_usd, maxTokens };
}

Deno.test("a regional endpoint is charged and reserved at 10% more, unless the settings give the price", async () => {
  const vertex = { CLAUDE_CODE_USE_VERTEX: "1" };
  const inEurope = { ...vertex, CLOUD_ML_REGION: "eu" };
  const named = (region) => ({
    "model-aliases": { mine: { provider: "google", model: "sonnet" } },
    deputy: { providers: { google: { kind: "vertex", region } } },
  });
  const list = await billed("sonnet");
  const ownPrice = { deputy: { prices: { "claude-sonnet-5-6": PRICES["claude-sonnet-5-6"] } } };
  for (
    const same of [
      ["sonnet", vertex],
      ["sonnet", { CLAUDE_CODE_USE_BEDROCK: "1", AWS_REGION: "eu-west-1" }],
      ["mine", inEurope, named("global")],
      ["sonnet", inEurope, ownPrice],
    ]
  ) assert.deepEqual(await billed(...same), list);
  for (
    const regional of [
      ["sonnet", inEurope],
      ["mine", {}, named("us-east5")],
      ["eu.anthropic.claude-sonnet-5-6"],
      ["anthropic.claude-sonnet-5-6"],
    ]
  ) {
    const { cost, maxTokens } = await billed(...regional);
    assert.equal((cost / list.cost).toFixed(4), "1.1000");
    assert.ok(maxTokens <= list.maxTokens / 1.1);
  }
});
