import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
// @ts-types="npm:@types/picomatch@4.0.3"
import picomatch from "npm:picomatch@4.0.7";
import { compileGlob } from "./glob.ts";

const joined = (...pieces: string[]): fc.Arbitrary<string> =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((chosen) => chosen.join(""));

Deno.test("a glob matches what picomatch matches", async () => {
  const globs = joined(
    ..."a b . / * ** **/ ? [ab] [^a] {a,b/} {1..3} !(a) +(a|b) *(ab) ?(b) \\* ( ) { [ ! + $ é".split(" "),
  );
  const paths = fc.array(joined(..."a b ab . / 2 * é (".split(" ")), { minLength: 30, maxLength: 30 });
  await fc.assert(
    fc.property(globs, paths, (glob, paths) => {
      const expected = picomatch(glob, { dot: true, nonegate: true });
      assert.deepEqual(paths.filter(compileGlob(glob)), paths.filter((path) => expected(path)));
    }),
    { numRuns: 2000 },
  );
});

Deno.test("a glob of many wildcards is matched without backtracking", () => {
  for (const [piece, name] of [["*a", "a"], ["**/a/", "a/"], ["{a,a}*", "a"], ["!(b)", "a"]] as const) {
    const fits = compileGlob(`${piece.repeat(12)}*b*c`);
    assert.equal(fits(`${name.repeat(120)}c`), false);
    assert.equal(fits(`${name.repeat(120)}abc`), true);
  }
});
