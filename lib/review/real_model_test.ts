// A journal in which a real model reviewed a change. Its folder's README names the model.
import assert from "node:assert/strict";
import { Workbench } from "../testing/workbench.ts";

const read = (name) => Deno.readTextFileSync(new URL(`../../testdata/smollm2/${name}`, import.meta.url));

/** The session may decide differently by now, so the copy is marked as another engine's. */
function copyJournal(w) {
  w.write({ "review.jsonl": read("review.jsonl").replace(/"engine":\d+/, '"engine":9999') });
}

Deno.test("a real model's review replays with its output and exit code", async () => {
  using w = new Workbench();
  copyJournal(w);
  const { code, stdout, stderr } = await w.cli(["replay", "review.jsonl"]);
  assert.deepEqual([code, stdout], [1, read("review.stdout")], stderr);
});

Deno.test("the report of a real model's review names the model and the finding", async () => {
  using w = new Workbench();
  copyJournal(w);
  const { code, stderr } = await w.cli(["report", "review.jsonl", "-o", "report.html"]);
  assert.equal(code, 0, stderr);
  for (const text of ["SmolLM2-135M-Instruct", "did not approve"]) {
    assert.ok(w.read("report.html").includes(text), text);
  }
});
