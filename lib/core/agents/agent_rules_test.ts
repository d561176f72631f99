import assert from "node:assert/strict";
import { ruleForChild } from "../permissions/child_rules.ts";
import { mergeLayers } from "../settings/merge.ts";
import { listModelNames } from "./agent_rules.ts";
import { parseRule, readRules } from "../permissions/rule.ts";
import { decidePermission } from "./standalone.ts";

const models = { ...mergeLayers([], {}).config.models, aliases: { big: { model: "opus", origin: "settings" } } };

Deno.test("a model rule matches the id, the family and the aliases of the child's model", () => {
  const opus = models.defaults.opus.model;
  for (
    const [rule, id, wanted] of [
      ["Agent(model:opus)", opus, true],
      ["Agent(model: Opus[1m])", opus, true],
      ["Agent(model:big)", opus, true],
      ["Task(other, model:claude-opus-*)", opus, true],
      ["Agent(model:opus)", "claude-opus-4-1", true],
      ["Agent(model:claude-opus-4-1)", "us.anthropic.claude-opus-4-1-20250805-v1:0", true],
      ["Agent(model:claude-opus-4)", "claude-opus-4-1", false],
      ["Agent(model:sonnet)", opus, false],
      ["Agent(opus)", opus, false],
      ["Agent(m*)", opus, false],
    ]
  ) {
    assert.equal(
      !!ruleForChild(readRules([rule], "deny"), "scout", listModelNames(id, models)),
      wanted,
      `${rule} ${id}`,
    );
  }
  assert.deepEqual(parseRule("Agent(model:)"), { error: "names no model after model:" });
});

Deno.test("decidePermission judges the model that a call names", () => {
  const spawn = (model) => decidePermission({ tool: "Agent", input: { model } }, { deny: ["Agent(model:opus)"] });
  assert.deepEqual(["opus", "best", "haiku"].map((model) => spawn(model).behavior), ["deny", "deny", "allow"]);
});
