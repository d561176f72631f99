import assert from "node:assert/strict";
import { arbitraries, fc } from "../../testing/mod.ts";
import { blankDefinition } from "../definitions/definition.ts";
import { chooseLane, resolveDispatch } from "./dispatch.ts";

const named = (name, fields) => ({
  ...blankDefinition(name, name.includes(":") ? "plugin" : "project", ""),
  ...fields,
});
const DEFINITIONS = ["scout", "Twin", "twin", "fork", "kit:helper"].map((name) => named(name));

Deno.test("the five cases", () => {
  const rows = [
    ...[undefined, "", " ", "general-purpose"].map((type) => [type, "general-purpose", "general-purpose"]),
    ["fork", "fork", "fork"],
    ["SCOUT", "definition", "scout"],
    ["Twin", "definition", "Twin"],
    ["kit:helper", "plugin", "kit:helper"],
    ...["TWIN", "helper", "other:scout", "constructor"].map((type) => [type, "unknown", undefined]),
  ];
  for (const [requested, ...wanted] of rows) {
    const { kind, type } = resolveDispatch(requested, DEFINITIONS);
    assert.deepEqual([kind, type], wanted, requested);
  }
});

Deno.test("a miss names every type, and hints at scoped ids only where that helps", () => {
  const miss = (type) => resolveDispatch(type, DEFINITIONS);
  assert.deepEqual(miss("x").available, ["general-purpose", "fork", "scout", "Twin", "twin", "kit:helper"]);
  assert.deepEqual(["x", "helper", "a:b"].map((type) => miss(type).wantsScope), [false, true, true]);
  assert.deepEqual(miss("helper").scopedIds, ["kit:helper"]);
});

Deno.test("dispatch is total, ignores order, and every type on offer resolves to itself", async () => {
  await fc.assert(
    fc.property(arbitraries.requestedType, arbitraries.definitions, (requested, definitions) => {
      const dispatch = resolveDispatch(requested, definitions);
      assert.equal(resolveDispatch(requested, definitions.toReversed()).type, dispatch.type);
      for (const type of dispatch.available ?? [dispatch.type]) {
        assert.equal(resolveDispatch(type, definitions).type, type);
      }
      if (dispatch.kind === "plugin") assert.ok(requested.includes(":"));
    }),
    { seed: 8, numRuns: 300 },
  );
});

Deno.test("the first row that fits chooses the lane", () => {
  const usual = { backgroundByDefault: false, backgroundPins: true };
  const pinned = named("a", { background: true });
  const rows = [
    [named("a", { ephemeral: true, background: true }), {}, {}, "ephemeral"],
    ...["explore", "deputy-guide", "kit:shunt-reader"].map((
      name,
    ) => [named(name), { background: false }, {}, "ephemeral"]),
    [named("explore"), { background: true }, {}, "refused background"],
    [named("explore"), { isolated: true }, {}, "refused worktree"],
    [named("explore", { isolation: "worktree" }), {}, {}, "refused worktree"],
    [named("explore", { ephemeral: false }), { background: true }, {}, "background"],
    ...["shunt-reader", "kit:explore"].map((name) => [named(name), {}, {}, "foreground"]),
    [pinned, { background: false }, {}, "foreground"],
    [pinned, {}, {}, "background"],
    [undefined, {}, { backgroundByDefault: true }, "background"],
    [pinned, {}, { backgroundByDefault: true, backgroundPins: false }, "foreground"],
    [undefined, { background: true }, { backgroundPins: false }, "background"],
    [undefined, {}, {}, "foreground"],
  ];
  for (const [i, [definition, call, features, wanted]] of rows.entries()) {
    const { lane, refused } = chooseLane(definition, call, { ...usual, ...features });
    assert.equal(lane ?? `refused ${refused}`, wanted, `row ${i}`);
  }
});
