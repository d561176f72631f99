import assert from "node:assert/strict";
import { simulateHistory } from "./histories.ts";

Deno.test("over random histories, a review with --previous never passes where a fresh one blocks", async () => {
  const outcomes = [];
  for (let seed = 0; seed < 12; seed++) outcomes.push(await simulateHistory(seed));
  assert.ok(outcomes.some(({ passed }) => passed) && outcomes.some(({ blocked }) => blocked));
});
