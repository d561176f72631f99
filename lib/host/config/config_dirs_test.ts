import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";

Deno.test("a link to agents or rules that leads nowhere stops the run, until it is mended", async () => {
  for (const name of ["agents", "rules"]) {
    using bench = new Workbench();
    bench.sh(`mkdir -p .claude; ln -s ../shared .claude/${name}`);
    const { code, stderr } = await bench.run({ main: ["Done."] });
    assert.equal(code, 2);
    assert.match(stderr, new RegExp(`\\.claude/${name}: cannot be read: no such file`));
    bench.sh("mkdir shared");
    assert.equal((await bench.run({ main: ["Done."] })).code, 0);
  }
});
