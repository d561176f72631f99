import assert from "node:assert/strict";
import { parseYaml } from "./yaml.ts";

Deno.test("keys stay as typed, and values know their lines", () => {
  const { value, lineOf } = parseYaml("0.10:\n  - a\n  - b\n", "f");
  assert.deepEqual([value, lineOf(["0.10", 1]), lineOf(["x"])], [{ "0.10": ["a", "b"] }, 3, 1]);
  assert.deepEqual(parseYaml("a: 1\rb: 2\r\n", "f").value, { a: 1, b: 2 });
});

Deno.test("bad, repeated, endless or exploding YAML is refused", () => {
  const laughs = [..."bcdefgh"].map((name, i) => `${name}: &${name} [${`*${"abcdefg"[i]},`.repeat(9)}]`);
  const rows = [
    ["a: 1\nb: c: d", /f:2: not valid YAML/],
    ["a:\n  b: 1\n  b: 2", /f:3: .*"b" is given twice/],
    ["a: &a [*a]", /nested more than 64/],
    ["[".repeat(65) + "]".repeat(65), /nested more than 64/],
    [["a: &a [1]", ...laughs].join("\n"), /alias count/],
  ];
  for (const [text, wanted] of rows) assert.throws(() => parseYaml(text, "f"), wanted);
});
