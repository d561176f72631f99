import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { countLines } from "./lines.ts";

Deno.test("a file has the lines of its longer side, and nothing outside the repository has any", async () => {
  using bench = new Workbench();
  bench.write({ shrunk: "1\n2\n\n", grown: "1\n", gone: "1\n2", "dir/x": "" });
  bench.commit();
  bench.write({ shrunk: "1\n", grown: "1\r\n2", empty: "", "../outside": "1\n" });
  bench.sh("rm gone; ln -s ../outside link");
  const counts = {
    shrunk: 3,
    grown: 2,
    gone: 2,
    empty: 0,
    dir: null,
    no: null,
    "../outside": null,
    link: null,
    "a\0": null,
  };
  const count = (files, base) => countLines({ files, base }, bench.work, bench.env);
  assert.deepEqual(await count(Object.keys(counts), "main"), Object.values(counts));
  assert.deepEqual(await count(["shrunk", "gone"]), [1, null]);
});
