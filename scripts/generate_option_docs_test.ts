import assert from "node:assert/strict";
import { fillTables, PAGES } from "./generate_option_docs.ts";

/** The formatter pads cells and wraps lines. */
const unformat = (text: string): string => text.replace(/-{3,}/g, "---").replace(/\s+/g, " ");

Deno.test("the manual's tables of flags and options are those of today's rows", () => {
  for (const path of PAGES) {
    const page = Deno.readTextFileSync(path);
    assert.match(page, /<!-- options: /);
    assert.ok(
      unformat(page) === unformat(fillTables(page)),
      `${path} is stale; run deno run -A scripts/generate_option_docs.ts`,
    );
  }
});
