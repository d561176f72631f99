import assert from "node:assert/strict";
import { Workbench } from "../testing/workbench.ts";

Deno.test("--out refuses a file that the same command reads, and leaves it whole", async () => {
  using bench = new Workbench();
  bench.write({ "input.md": "KEPT" });
  const lines = [
    ...["--script", "--reuse", "--settings", "--agents", "--append-system-prompt-file"].map((flag) => ["review", flag]),
    ["eval"],
    ["lint"],
    ["lint", "--settings"],
  ];
  for (const words of lines) {
    const { code, stderr } = await bench.cli([...words, "input.md", "--out", "json=./input.md"]);
    assert.deepEqual([code, /already uses/.test(stderr), bench.read("input.md")], [2, true, "KEPT"], stderr);
  }
});
