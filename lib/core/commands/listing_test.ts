import assert from "node:assert/strict";
import { skillListing } from "./listing.ts";

Deno.test("the listing is bounded, and says how many it leaves out", () => {
  const skills = Array.from(
    { length: 5000 },
    (_, i) => ({ names: [`c${i}`], description: "d".repeat(200), invocable: true }),
  );
  const listing = skillListing(skills);
  const unlisted = Number(/(\d+) more/.exec(listing)[1]);
  assert.ok(listing.length < 25_000);
  assert.equal(listing.match(/^- /gm).length + unlisted, 5000);
});
