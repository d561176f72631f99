import assert from "node:assert/strict";
import { basename } from "node:path";
import { Workbench } from "../../testing/workbench.ts";
import { findPropertyFiles } from "./property_files.ts";

Deno.test("a file that was surely meant to hold properties is found, and no other", () => {
  using bench = new Workbench();
  const meant = ["Properties.yaml", "ci.properties.yml", "properites.yaml", "properties.yaml", "property.yaml"];
  const others = ["turns.yaml", "properties.md", "._properties.yaml", "one/case.yaml", "one/properties.yaml"];
  bench.write(
    Object.fromEntries([...meant, ...others].map((name, i) => [`golden/${i < meant.length ? i : ""}/${name}`, ""])),
  );
  const found = findPropertyFiles(`${bench.work}/golden`, bench.work);
  assert.deepEqual(found.map(({ path }) => basename(path)), meant);
});
