import assert from "node:assert/strict";
import { BUNDLED } from "./bundled.ts";

Deno.test("the bundled reviewer is told what matters, and what counts as evidence", () => {
  const { body } = BUNDLED.find(({ name }) => name === "diff-reviewer");
  for (
    const wanted of [
      /important\W+.*a maintainer would want it fixed before merging/,
      /crash/,
      /\bhang/,
      /leak/,
      /Removed lines.*handles that now/,
      /keep it as minor/,
      /well-known.*library.*evidence/i,
      /old code failed too.*preexisting/,
    ]
  ) assert.match(body, wanted);
});
