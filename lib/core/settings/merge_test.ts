import assert from "node:assert/strict";
import { makeTestLayer } from "../../testing/core_fixtures.ts";
import { mergeLayers } from "./merge.ts";

Deno.test("the defaults", () => {
  const { limits, features, policy } = mergeLayers([], {}).config;
  assert.deepEqual(limits, { depth: 3, concurrent: 20, live: 25, spawns: 500, retries: 6 });
  assert.deepEqual([features.actorContractModels, features.handoffThreshold, policy.hooksFailOpen], [
    ["glm-*"],
    8192,
    false,
  ]);
});

Deno.test("rules and hooks add up; otherwise the last layer wins", () => {
  const layer = (name, on) =>
    makeTestLayer({
      "deputy.childInstructions": on,
      "actor-contract.models": on ? ["*"] : [],
      permissions: { deny: [name] },
      hooks: { Stop: [{ hooks: [{ command: name }] }] },
      enabledPlugins: { kit: on, [name]: true },
    }, name);
  const { config: { policy, features, origins }, enabledPlugins } = mergeLayers([
    layer("Bash", true),
    layer("Edit", false),
    makeTestLayer({}),
  ], {});
  for (
    const list of [
      policy.deny.map(({ tool }) => tool),
      policy.hooks.map(({ command }) => command),
      enabledPlugins,
    ]
  ) {
    assert.deepEqual(list, ["Bash", "Edit"]);
  }
  assert.deepEqual([features.childInstructions, features.actorContractModels, origins["deputy.childInstructions"]], [
    false,
    [],
    "Edit:2",
  ]);
});

Deno.test("limits come from the environment, which settings can set", () => {
  const layers = [makeTestLayer({ env: { CLAUDE_CODE_MAX_RETRIES: 0 } })];
  const env = {
    CLAUDE_CODE_MAX_RETRIES: "9",
    CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH: "1",
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  };
  const { limits, features } = mergeLayers(layers, env).config;
  assert.deepEqual([limits.retries, limits.depth, features.backgroundPins], [0, 1, false]);
  for (const value of ["0", "many", "1.5"]) {
    assert.throws(
      () => mergeLayers([], { CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS: value }),
      /SUBAGENTS must be a whole number/,
    );
  }
});

Deno.test("an alias cannot name a provider that nothing configures", () => {
  const layer = makeTestLayer({ "model-aliases": { a: { provider: "gone", model: "m" } } }, "s");
  assert.throws(() => mergeLayers([layer], {}), /s:3: .*"gone"/);
});

Deno.test("the limit of live children rises with the limit of those at work", () => {
  const readLive = (value) => mergeLayers([], { CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS: value }).config.limits.live;
  assert.deepEqual(["2", "20", "40"].map(readLive), [25, 25, 50]);
});
