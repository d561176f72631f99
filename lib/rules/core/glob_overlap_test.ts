import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { covers } from "../../core/permissions/paths.ts";
import { expandSets, findCommonPath } from "./glob_overlap.ts";

const at = (glob) => ({ base: "/p", glob, forbids: false });

Deno.test("two globs meet in a plain path, or in none", () => {
  const rows = [
    ["/src/**/*.ts", "**/generated/**", "/p/src/generated/x.ts"],
    ["/src/**/*.ts", "**/*.test.*", "/p/src/x.test.ts"],
    ["/src", "**/*.pem", "/p/src/x.pem"],
    ["/a\\*/?", "/*/b", "/p/a*/b"],
    ["/src/**", "/lib/**", undefined],
  ];
  for (const [a, b, path] of rows) assert.equal(findCommonPath(at(a), at(b)), path);
  assert.deepEqual(expandSets(at("*.[ch]\\[[!x]")).map(({ glob }) => glob), ["*.c\\[_", "*.h\\[_"]);
});

Deno.test("globs that cover one path have a common path, which both cover", async () => {
  const name = fc.stringMatching(/^[abc]{1,3}$/);
  const blur = (text) => fc.constantFrom(text, "*", `${text[0]}*`, `*${text.at(-1)}`, `?${text.slice(1)}`, "**");
  const glob = (names) => fc.tuple(...names.map(blur)).map((parts) => at(`/${parts.join("/")}`));
  const pair = fc.array(name, { minLength: 1, maxLength: 4 }).chain((names) => fc.tuple(glob(names), glob(names)));
  await fc.assert(
    fc.property(pair, ([a, b]) => {
      const path = findCommonPath(a, b);
      return !!path && covers([a], path) && covers([b], path);
    }),
    { seed: 1, numRuns: 500 },
  );
});
