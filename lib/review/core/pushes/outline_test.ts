import assert from "node:assert/strict";
import { linesOfText } from "../findings/ids.ts";
import { makeOutline, mapLines } from "./outline.ts";

const toOutline = (letters) => makeOutline(linesOfText([...letters].join("\n")));

Deno.test("a line follows the diff, not the first line with its text", () => {
  for (
    const [before, after, line, expected] of [
      ["axbxc", "xyaxbxc", 4, { line: 6, isIntact: true }],
      ["axbxc", "abxc", 4, { line: 3, isIntact: true }],
      ["axbxc", "axbyc", 4, { line: 4, isIntact: false }],
      ["abx", "a", 3, { line: 1, isIntact: false }],
    ]
  ) assert.deepEqual(mapLines(toOutline(before), toOutline(after))(line), expected, `${before} to ${after}`);
});
