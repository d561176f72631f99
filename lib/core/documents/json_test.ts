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
    ['{"a": [],\n"a": []}', /f:2: "a" is given twice/],
    [`${"\n".repeat(200_000)}x`, /f:200001: /],
    ...[65, 100_000].map((depth) => [nested(depth), /f:1: nested more than 64/]),
  ];
  for (const [text, wanted] of rows) assert.throws(() => parseJson(text, "f"), wanted);
  assert.equal(JSON.stringify(parseJson(nested(64), "f").value), nested(64));
});
