import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { withDefault } from "./json_edit.ts";

Deno.test("a default is added in the file's own layout, and only where nothing is", () => {
  const rows = [
    ["{}\n", '{\n  "a": {\n    "b": 1\n  }\n}\n'],
    [
      '{\r\n\t"9": 1e400,\r\n\t"a": {}\r\n}',
      '{\r\n\t"9": 1e400,\r\n\t"a": {\r\n\t\t"b": 1\r\n\t}\r\n}',
    ],
    ['{"a": {"b": null}}', '{"a": {"b": null}}'],
  ];
  for (const [text, wanted] of rows) assert.equal(withDefault(text, "f", ["a", "b"], 1), wanted);
  assert.throws(() => withDefault('{\n"a": []}', "f", ["a", "b"], 1), /f:2: a must be an object/);
  assert.throws(() => withDefault("[]", "f", ["a"], 1), /f:1: the file must be an object/);
});

Deno.test("adding a default loses nothing", async () => {
  const others = fc.dictionary(fc.string({ unit: "grapheme" }), fc.jsonValue({ maxDepth: 3 }));
  await fc.assert(fc.property(others, others, fc.constantFrom("", "  ", "\t"), (outer, inner, indent) => {
    const text = JSON.stringify({ ...outer, a: inner }, null, indent);
    const before = JSON.parse(text);
    assert.deepEqual(JSON.parse(withDefault(text, "f", ["a", "b"], 1)), { ...before, a: { b: 1, ...before.a } });
  }));
});
