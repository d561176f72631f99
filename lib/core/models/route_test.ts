import assert from "node:assert/strict";
import { makeTestConfig } from "../../testing/core_fixtures.ts";
import { childRoute, resolveRoute } from "./route.ts";

const { models } = makeTestConfig(
  {
    "model-aliases": {
      Fast: "haiku",
      quick: "FAST",
      opus: { provider: "z", model: "haiku", reasoningEffort: "low" },
      deep: "opus",
      ours: { provider: "anthropic", model: "sonnet" },
      ping: "pong",
      pong: "ping",
      same: "inherit",
    },
    deputy: { providers: { z: { baseURL: "http://z.invalid", apiKeyEnv: "Z_KEY" } } },
  },
  [],
  { ANTHROPIC_DEFAULT_HAIKU_MODEL: "small", ANTHROPIC_DEFAULT_OPUS_MODEL: "unused" },
);
const brief = ({ provider, model, effort }) => [provider, model, effort].filter(Boolean).join(" ");

Deno.test("a name resolves through the setting, the environment, then the defaults", () => {
  const rows = {
    "SONNET": "anthropic claude-sonnet-5-6",
    "sonnet[1m]": "anthropic claude-sonnet-5-6",
    "ours": "anthropic claude-sonnet-5-6",
    "quick": "anthropic small",
    "deep": "z haiku low",
    "ping": "anthropic ping",
    "constructor": "anthropic constructor",
  };
  for (const [name, wanted] of Object.entries(rows)) assert.equal(brief(resolveRoute(name, undefined, models)), wanted);
  assert.equal(resolveRoute("opus", "max", models).effort, "max");
});

Deno.test("a child inherits the route, and the effort only on the same model", () => {
  const [foreign, own] = [resolveRoute("opus", undefined, models), resolveRoute("sonnet", "high", models)];
  for (const name of [undefined, "Inherit", "same"]) {
    assert.deepEqual(childRoute(name, undefined, foreign, models), foreign);
  }
  const efforts = [["sonnet"], ["haiku"], ["inherit", "low"]].map(([name, effort]) =>
    childRoute(name, effort, own, models).effort
  );
  assert.deepEqual(efforts, ["high", undefined, "low"]);
});
