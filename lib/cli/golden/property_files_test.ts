import assert from "node:assert/strict";
import { relative } from "node:path";
import { Workbench } from "../../testing/workbench.ts";
import { findPropertyFiles } from "./property_files.ts";

Deno.test("a file that was surely meant to hold properties is found, and no other", () => {
  using bench = new Workbench();
  const meant = ["a/Properties.yaml", "ci.properties.yml", "properites.yaml", "properties/ci.yaml", "props.yaml"];
  const others = ["turns.yaml", "properties.md", "._properties.yaml", "one/case.yaml", "one/properties.yaml"];
  for (const name of [...meant, ...others]) bench.write({ [name]: "- name: no edits\r\n  never: [Edit]\r\n" });
  bench.write({ "application-properties.yml": "server:\n  port: 80\n", "z/properties.yaml": "" });
  const found = findPropertyFiles(bench.work, bench.work).map(({ path }) => relative(bench.work, path));
  assert.deepEqual(found, [...meant, "z/properties.yaml"]);
});
