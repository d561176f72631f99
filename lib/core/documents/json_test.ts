import assert from "node:assert/strict";
import { parseJson } from "./json.ts";

const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

Deno.test("each value knows its line, or else its parent's", () => {
  const { value, lineOf } = parseJson('{\n"a": [\n1,\n2]}', "f");
  assert.deepEqual([value, lineOf(["a", 1]), lineOf(["a", 7]), lineOf(["b"])], [{ a: [1, 2] }, 4, 2, 1]);
});

Deno.test("only strict JSON, at most 64 deep, is read", () => {
  const rows = [
    ["", /f:1: .*empty/],
    ['{\n"a": 1,\n}', /f:3: .*trailing commas/],
    ['{\n"a": 1 // one\n}', /f:2: .*no comments/],
    ["{\n'a': 1}", /f:2: not valid JSON/],
    ['{"a": 1}\n{"a": 2}', /f:2: .*a second value/],
    ['{"a": [],\n"a": []}', /f:2: "a" is given twice/],
    [`${"\n".repeat(200_000)}x`, /f:200001: /],
    ...[65, 100_000].map((depth) => [nested(depth), /f:1: nested more than 64/]),
  ];
  for (const [text, wanted] of rows) assert.throws(() => parseJson(text, "f"), wanted);
  assert.equal(JSON.stringify(parseJson(nested(64), "f").value), nested(64));
});

Deno.test("a mistake is named in plain words, with no token's name", () => {
  for (
    const [text, wanted] of [
      ...["{", '{"a"', '{"a": 1,\n', "[1", '"a'].map((text) => [text, /it ends too early/]),
      ['{"a": }', /: "}" at column 7 is out of place/],
      ['{"a": 1 "b": 2}', /a comma.* is missing before column 9/],
      ["{a: 1}", /the word at column 2 needs double quotes/],
      ['"C:\\dir"', /a backslash near column 4/],
      ['[\n"a\nb"]', /f:2: .*a line break or a tab is inside quotes/],
    ]
  ) assert.throws(() => parseJson(text, "f"), wanted);
});
