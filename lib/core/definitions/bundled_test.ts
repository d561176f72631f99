import assert from "node:assert/strict";
import { BUNDLED } from "./bundled.ts";

Deno.test("the bundled reviewer is told what matters, and what counts as evidence", () => {
  const { body } = BUNDLED.find(({ name }) => name === "diff-reviewer");
  for (
    const wanted of [
      /important\W+.*a maintainer would want it fixed before merging/,
      /crash/,
      /\bhang/,
      /memory error/,
      /leak/,
      /removed line.*handled/,
      /new return.*still holds/,
      /well-known.*library.*evidence/i,
      /brief.*blocking severity|blocking severity.*brief/,
    ]
  ) assert.match(body, wanted);
});
