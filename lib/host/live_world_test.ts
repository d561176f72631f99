import assert from "node:assert/strict";
import { LiveWorld } from "./live_world.ts";

Deno.test("an outcome that is nested too deep arrives as a fault", async () => {
  const deep = "[".repeat(50_000) + "]".repeat(50_000);
  const reply = { content: [{ type: "tool_use", input: JSON.parse(deep) }] };
  for (
    const [kind, outcome] of [["model", { reply }], ["hook", { code: 0, stdout: `{"reason":${deep}}`, stderr: "" }]]
  ) {
    const world = new LiveWorld(() => Promise.resolve(outcome), { redactAll: (value) => value });
    world.start("0:1:1", { kind });
    assert.match((await world.next()).outcome.fault, /nested more than the limit of 256 levels/);
  }
});
