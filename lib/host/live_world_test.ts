import assert from "node:assert/strict";
import { LiveWorld } from "./live_world.ts";

Deno.test("an outcome that is nested too deep arrives as a fault", async () => {
  const input = JSON.parse("[".repeat(50_000) + "]".repeat(50_000));
  const world = new LiveWorld(() => Promise.resolve({ reply: { content: [{ type: "tool_use", input }] } }));
  world.start("0:1:1", { kind: "model" });
  assert.match((await world.next()).outcome.fault, /nested more than the limit of 256 levels/);
});
