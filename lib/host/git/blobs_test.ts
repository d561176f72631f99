import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Workbench } from "../../testing/workbench.ts";
import { parseBatch } from "./blobs.ts";
import { Git } from "./git.ts";

Deno.test("a batch reads the same however it is cut into chunks, and an unfinished answer is left out", async () => {
  const output = Buffer.from("a blob 9\nb blob 1\n\nx y missing\nc tree 2\n..\nd blob 0\n\ne blob 2\nhi\nf blob 5\nhe");
  for (let size = 1; size <= output.length; size++) {
    const chunks = Array.from({ length: output.length }, (_, i) => output.subarray(i * size, (i + 1) * size));
    const answers = await parseBatch(ReadableStream.from(chunks), 4);
    assert.deepEqual(answers.map((answer) => answer?.toString()), ["b bl", undefined, undefined, "", "hi"]);
  }
});

Deno.test("no odd name costs the others their blobs", async () => {
  using w = new Workbench();
  w.write({ a: "plain", "a\r": "return", "b\nc": "break", "dir/z": "last" });
  w.commit();
  const names = ["../outside", "a", "a\r", "b\nc", "no\nsuch", "nul\0", "dir", "../again", "dir/z"];
  const texts = await new Git(w.work, w.env).readTexts(names.map((name) => `HEAD:${name}`));
  assert.deepEqual([...texts.values()], ["plain", "return", "break", "last"]);
});
