import assert from "node:assert/strict";
import { readRules } from "../../core/permissions/rule.ts";
import { isPinnedUnder, pinnedTools } from "./tools.ts";

Deno.test("a web tool is pinned only where an allow rule names it, under either of its names", () => {
  const pin = (offered, ...allow) =>
    pinnedTools(offered).filter((name) => isPinnedUnder({ allow: readRules(allow, "a test"), ask: [] }, name));
  assert.deepEqual(pin(["Read", "WebSearch", "WebFetch"], "*"), ["Read"]);
  for (const name of ["WebFetch", "web_fetch"]) assert.deepEqual(pin([name], "WebFetch(domain:a.test)"), ["WebFetch"]);
});
