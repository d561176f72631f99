import assert from "node:assert/strict";
import { call, scripted, Workbench } from "../../testing/workbench.ts";

// Only a binary carries a ripgrep to unpack.
const ignore = !Deno.env.get("DEPUTY_BIN");

Deno.test("process: a cache in the checkout cannot supply ripgrep", { ignore }, async () => {
  using bench = new Workbench();
  bench.write({ "a.txt": "needle\n" });
  bench.commit();
  const search = async () => {
    const args = bench.runArgs({ main: [call("Grep", { pattern: "needle" }), "Done."] });
    return scripted(await bench.spawn(args).done).replies()[0].text;
  };
  assert.equal(await search(), "a.txt");
  bench.sh(`cp -r ../home/.cache . && for rg in .cache/deputy/rg-*; do printf '#!/bin/sh\ntouch ran' > "$rg"; done`);
  bench.env.XDG_CACHE_HOME = bench.path(".cache");
  assert.deepEqual([await search(), bench.has("ran")], ["a.txt", false]);
});
