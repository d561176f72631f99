import assert from "node:assert/strict";
import { comparable } from "./comparable.ts";

const structured = (json) => ({ text: `a\n[deputy: the result's structured content follows.]\n${json}` });
const shown = { text: "[deputy: an image is attached: image/png, 1×1 pixels.]", images: [{ data: "a" }] };

Deno.test("what an engine adds to a result is no difference", () => {
  assert.deepEqual(
    ...comparable({ text: "1\ta\n[truncated: the file goes on; read on with offset 2]" }, { text: "1\ta" }),
  );
  assert.deepEqual(...comparable({ text: "a" }, structured("{}")));
  assert.deepEqual(...comparable({ text: "[image content, which deputy does not pass on]" }, shown));
  assert.deepEqual(...comparable({ fault: "this is a binary file, and Read shows only text" }, shown));
});

Deno.test("other text, other structured content and another image are differences", () => {
  assert.notDeepEqual(...comparable({ text: "a" }, { text: "b" }));
  assert.notDeepEqual(...comparable(structured("1"), structured("2")));
  assert.notDeepEqual(...comparable(shown, { ...shown, images: [{ data: "b" }] }));
  assert.notDeepEqual(...comparable({ fault: "this is a binary file, and Read shows only text" }, { text: "1\ta" }));
});
