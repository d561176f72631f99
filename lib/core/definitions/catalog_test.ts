import assert from "node:assert/strict";
import { BUNDLED } from "./bundled.ts";
import { chooseDefinitions } from "./catalog.ts";
import { blankDefinition } from "./definition.ts";

Deno.test("a later layer shadows, the first path in a layer wins, and each loser is told", () => {
  const { definitions, diagnostics } = chooseDefinitions([
    BUNDLED,
    [blankDefinition("a", "user", "user/a.md")],
    ["z.md", "b.md"].map((path) => blankDefinition("a", "project", path)),
    [blankDefinition("explore", "flag", "--agents")],
  ]);
  assert.deepEqual(definitions.map(({ path }) => path), [
    "b.md",
    "bundled/deputy-guide",
    "bundled/diff-reviewer",
    "--agents",
  ]);
  assert.deepEqual(diagnostics.map(({ path, code }) => [path, code]), [["z.md", "duplicate-name"], [
    "user/a.md",
    "shadowed",
  ]]);
});
