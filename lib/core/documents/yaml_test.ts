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
    [["a: &a [1]", ...laughs].join("\n"), /aliases repeat too much/],
  ];
  for (const [text, wanted] of rows) assert.throws(() => parseYaml(text, "f"), wanted);
});

Deno.test("a mistake is named in plain words, with no token's name", () => {
  for (
    const [text, wanted] of [
      ["a: {b", /a \{ is never closed/],
      ["a: [b,,c]", /a comma too many/],
      ["a: b: c", /a value holds a colon/],
      ["a: 1\nb:2", /f:2: .*a line has no key/],
      ["a:\n  - b\n - c", /f:3: .*does not line up/],
      ["a: > b", /text follows a \| or a >/],
      ["a: ]", /YAML: something here is out of place/],
    ]
  ) assert.throws(() => parseYaml(text, "f"), wanted);
});
