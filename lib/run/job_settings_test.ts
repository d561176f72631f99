import assert from "node:assert/strict";
import { Workbench } from "../testing/workbench.ts";

Deno.test("a key under deputy that is neither the engine's nor a job kind's stops the run", async () => {
  using bench = new Workbench();
  bench.write({ ".claude/settings.json": { deputy: { maxSpawn: 1 } } });
  const { code, stderr } = await bench.run({ main: ["Done."] });
  assert.equal(code, 2);
  assert.match(stderr, /settings\.json:\d+: deputy\.maxSpawn is not a known key/);
});
